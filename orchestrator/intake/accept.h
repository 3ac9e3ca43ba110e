#pragma once

#include "board/board.h"
#include "formats/spec_file.h"
#include "model/config.h"
#include "model/home.h"

namespace loops::intake {

/// Parses and validates a spec against the roles and settings, and makes a relative `repo` path
/// absolute against `folder`. Changes nothing.
Result<Spec> check_spec(std::string_view text, const Config& config, const fs::path& folder,
                        std::optional<formats::SpecFormat> format = std::nullopt);

/// Puts a checked spec on the board as the job `id`, whole or not at all. Success if that job
/// exists. Fails with `bad_input` if its `name` is in use or a job in `after` is unknown.
Result<void> accept_spec(board::Board& board, const Home& home, const Config& config, const Spec& spec,
                         const JobId& id, Time now);

/// Whether a new job could take this word as its name, and so change what it means in `after`.
bool is_free_name(board::Board& board, const std::string& word);

/// The jobs that a word in `after` can mean: by id, else by name, else by the start of an id.
std::vector<JobId> jobs_called(board::Board& board, const std::string& word);

struct CheckedSpec {
    Spec spec;
    Strings warnings;   // About the settings.
    JobOptions options; // With those of its entry in `repos`.
};

} // namespace loops::intake
