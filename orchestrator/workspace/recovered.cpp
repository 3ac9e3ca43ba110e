#include "workspace/recovered.h"

#include "base/patterns.h"

namespace loops::workspace {
namespace {

/// Whether the tree's .gitignore files name `path`, or a folder above it. A folder's path ends in a slash.
bool is_ignored_by(const git::Repository& repository, const TreeId& tree, const std::string& path) {
    IgnoreRules rules;
    for (std::size_t start = 0; start < path.size();) {
        const std::string folder = path.substr(0, start);
        const std::size_t end = std::min(path.find('/', start), path.size());
        rules = rules.with(folder, repository.file(tree, folder + ".gitignore").value_or(""));
        if (rules.ignores(path.substr(0, end), end < path.size())) {
            return true;
        }
        start = end + 1;
    }
    return false;
}

} // namespace

Strings recovered_paths(const Task& task, const Capture& capture, const git::Repository& repository,
                        const TreeId& tree) {
    const bool has_new_rules = std::ranges::any_of(
        capture.written, [](const std::string& path) { return path.ends_with(".gitignore"); });
    Strings paths;
    for (const LeftOut& earlier : task.work.left_out) {
        if ((has_new_rules && is_ignored_by(repository, tree, earlier.path)) ||
            std::ranges::any_of(capture.written, [&](const std::string& path) {
                return earlier.path.ends_with('/') ? path.starts_with(earlier.path) : path == earlier.path;
            })) {
            paths.push_back(earlier.path);
        }
    }
    return paths;
}

} // namespace loops::workspace
