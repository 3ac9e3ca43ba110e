#pragma once

// The settings and roles as text, for someone who is not on the server. These throw on failure.

#include "store/store.h"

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

} // namespace loops::commands
