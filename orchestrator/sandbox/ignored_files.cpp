#include "sandbox/ignored_files.h"

namespace loops::sandbox {

bool IgnoredFiles::has(const std::string& path) {
    const auto& rules = rules_in(path.substr(0, path.rfind('/') + 1));
    return !rules || rules->ignores(path, false);
}

const std::optional<IgnoreRules>& IgnoredFiles::rules_in(const std::string& folder) {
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

} // namespace loops::sandbox
