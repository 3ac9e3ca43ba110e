#pragma once

#include "base/json_fwd.h"
#include "commands/desk.h"
#include "formats/spec_file.h"

namespace loops::commands {

/// A spec's text, and the folder from which a relative `repo` path starts.
struct SpecText {
    std::string text;
    fs::path folder;
    std::optional<formats::SpecFormat> format; // If its file's name tells.
};

struct Checked {
    Spec spec;
    Strings warnings; // About the settings.
};

/// Validates without opening the board.
Result<Checked> check(const Home& home, const SpecText& spec);

/// Puts the spec straight on the board.
Result<JobId> submit(Desk& desk, const SpecText& spec);

/// Takes the inputs of the operation `add`, and submits the spec that says the same, so that both pass
/// one validation. An empty field is left out.
Result<JobId> add(Desk& desk, const Json& fields, const fs::path& folder);

} // namespace loops::commands
