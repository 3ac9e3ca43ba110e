#pragma once

// Edits to the settings and roles: as text, by someone who is not on the server, by a trial, or by
// `loops init`. These throw on failure.

#include "base/json_fwd.h"
#include "store/store.h"
#include "trial/trial.h"

namespace loops::commands {

struct EditableFile {
    std::string path; // Relative to the home.
    std::string text; // With what may be secret hidden.
    std::string version;
    bool read_only = false;
    Strings locked;
    Strings warnings;
};

struct FileEdit {
    std::string text;
    std::optional<std::string> version; // Of the file that was edited, or "" for a new one.
};

// An empty `role` stands for config/loops.yaml.

EditableFile read_editable(const Home& home, const std::string& role);

/// Saves only if all of the settings then load, and policy/access/remote_access.h allows the change.
void save_editable(const Home& home, const std::string& role, const FileEdit& edit);

/// Lays a trial's entry over the repository's own in config/loops.yaml, under whichever spelling that has,
/// and writes its Dockerfile if it has one. Leaves the file as it was unless all of the settings then load.
void save_entry(const Home& home, const trial::TrialReport& report);

// These two lay an object over config/loops.yaml, or over a repository's entry, in the same way.
void save_settings(const Home& home, const Json& changes);
void save_repo_keys(const Home& home, const std::string& repo, const Json& keys);

/// Throws if config/.env is another user's, whom a change by this one would shut out. Root keeps the owner.
void require_own_secrets(const Home& home);

/// Sets one variable in config/.env, and closes that file to all but its owner. Its other lines stay.
void save_variable(const Home& home, const std::string& name, const std::string& value);

} // namespace loops::commands
