#pragma once

#include "guest/agent/assignment.h"

#include <set>

namespace loops::guest::agent {

/// A project's instructions for agents: the AGENTS.md (or else CLAUDE.md) of each folder, with the files that
/// it imports as @path. Each is given once.
class Instructions {
public:
    explicit Instructions(const Assignment& given) : given_(given) {}

    /// The top folder's instructions, and where the project tells people how to contribute.
    std::string at_the_top();

    /// The instructions of the folders from the top down to `path` that have not been given yet.
    std::string on_the_way_to(const std::string& path);

    /// The same for each word of a shell command that is a path in the workspace.
    std::string named_in(const std::string& command);

    /// Call this for a fresh context, which keeps only the top folder's instructions.
    void forget_folders() { given_files_ = top_files_; }

private:
    std::string of_folder(const fs::path& folder);
    std::string with_imports(const fs::path& file, int depth, std::size_t& room);
    /// Empty if it leads out of the workspace.
    [[nodiscard]] fs::path inside(const fs::path& path) const;

    const Assignment& given_;
    std::set<fs::path> given_files_;
    std::set<fs::path> top_files_;
};

} // namespace loops::guest::agent
