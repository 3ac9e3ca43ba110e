#pragma once

#include "base/process.h"
#include "llm/chat.h"
#include "model/role.h"
#include "model/settings.h"

namespace loops::guest::agent {

/// All that one run of the agent is given.
struct Assignment {
    std::string prompt;
    fs::path workspace;
    fs::path task_folder;
    fs::path result_file;
    fs::path run_folder; // Holds the record of what `verify` writes. If empty, none is kept.
    RoleKind kind = RoleKind::maker;
    Questions questions = Questions::ask;
    std::string verify;         // "" for none.
    bool guards_checks = false; // The old checks are run on its code, so it may have to declare a change.
    std::optional<Time> deadline;
    Strings roles;             // The roles that the agent may hand tasks to.
    std::string screening_url; // "" unless in safe mode.

    Strings files; // The files that the task is expected to touch.
    llm::ChatModel model;
    std::string base_url;
    std::string token;

    /// The most text that one tool call, or one file of instructions, puts into the window.
    [[nodiscard]] std::size_t text_limit() const {
        return static_cast<std::size_t>(std::clamp(model.context_window / 2, 2000, 30'000));
    }
};

/// Where the gateway screens commands, or "" unless in safe mode.
std::string screening_url_in(const Environment& env);

/// Reads the sandbox's environment and its context.json. Throws an error that names the variable.
Assignment read_assignment(const Environment& env, const fs::path& workspace, std::string prompt);

} // namespace loops::guest::agent
