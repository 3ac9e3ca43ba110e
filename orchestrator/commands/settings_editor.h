#pragma once

// Edits to the settings and roles: as text, by someone who is not on the server, or by a trial. These throw
// on failure.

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

} // namespace loops::commands
