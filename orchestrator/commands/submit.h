#pragma once

#include "commands/desk.h"

namespace loops::commands {

/// A spec's text, and the folder from which a relative `repo` path starts.
struct SpecText {
    std::string text;
    fs::path folder;
};

struct Checked {
    Spec spec;
    Strings warnings; // About the settings.
};

/// Validates without opening the board.
Result<Checked> check(const Home& home, const SpecText& spec);

/// Puts the spec straight on the board.
Result<JobId> submit(Desk& desk, const SpecText& spec);

/// What `loops add` takes. An empty field is left out.
struct Request {
    std::string title;
    std::string body;
    std::string repo;
    std::string base_branch;
    std::string role; // Makes it one task for that role, with no planning.
    std::string name;
    std::string priority;
    std::string setup;
    std::string verify;
    std::string until;
    Strings after;
};

/// Submits the spec that says the same, so that both pass one validation.
Result<JobId> add(Desk& desk, const Request& request, const fs::path& folder);

} // namespace loops::commands
