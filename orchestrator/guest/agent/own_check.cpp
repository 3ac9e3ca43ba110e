#include "guest/agent/own_check.h"

#include "base/patterns.h"

namespace loops::guest::agent {
namespace {

constexpr Bytes most_copied = 256 * mib; // The copies count against the sandbox's disk.

/// Tells which of a workspace's files git ignores.
class IgnoredFiles {
public:
    explicit IgnoredFiles(const fs::path& workspace) : workspace_(workspace) {}

    bool has(const std::string& path) {
        const auto& rules = rules_in(path.substr(0, path.rfind('/') + 1));
        return !rules || rules->ignores(path, false);
    }

private:
    /// Empty if the folder itself is ignored. `folder` is "" or ends in a slash.
    const std::optional<IgnoreRules>& rules_in(const std::string& folder) {
        if (const auto known = folders_.find(folder); known != folders_.end()) {
            return known->second;
        }
        const std::string path = folder.substr(0, folder.size() - 1);
        auto rules = folder.empty() ? IgnoreRules{} : rules_in(path.substr(0, path.rfind('/') + 1));
        if (!folder.empty() && rules && rules->ignores(path, true)) {
            rules.reset();
        }
        if (const auto text = read_file(workspace_ / folder / ".gitignore", 1 * mib); text && rules) {
            rules = rules->with(folder, *text);
        }
        return folders_[folder] = std::move(rules);
    }

    const fs::path& workspace_;
    std::map<std::string, std::optional<IgnoreRules>> folders_;
};

} // namespace

OwnCheck::OwnCheck(const Assignment& given) : given_(given) {
    if (!given.run_folder.empty() && !given.verify.empty()) {
        at_start_ = sandbox::stamps_of(given.workspace);
    }
}

void OwnCheck::begin() {
    if (given_.run_folder.empty()) {
        return;
    }
    const sandbox::Stamps stamps = sandbox::stamps_of(given_.workspace);
    IgnoredFiles ignored(given_.workspace);
    sandbox::OwnFiles own;
    Bytes copied = 0;
    for (const auto& [path, stamp] : stamps) {
        const auto before = at_start_.find(path);
        if (before != at_start_.end() && before->second == stamp) {
            continue;
        }
        // Ignored files get no copy: build output is large, and seldom lands.
        std::error_code no_size;
        const Bytes size = fs::file_size(given_.workspace / path, no_size);
        const Bytes total = copied + (no_size ? 0 : size);
        own[path] = !ignored.has(path) && total <= most_copied;
        copied = own[path] ? total : copied;
    }
    running_ = true;
    sandbox::begin_by_products(given_.run_folder, given_.workspace, stamps, own);
}

void OwnCheck::end() {
    if (running_) {
        sandbox::end_by_products(given_.run_folder, given_.workspace);
        running_ = false;
    }
}

} // namespace loops::guest::agent
