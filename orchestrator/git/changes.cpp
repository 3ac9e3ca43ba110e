#include "git/changes.h"

#include "git/diffs.h"

#include <sstream>

namespace loops::git {
namespace {

ChangeKind kind_of(git_delta_t status) {
    switch (status) {
    case GIT_DELTA_ADDED: return ChangeKind::added;
    case GIT_DELTA_DELETED: return ChangeKind::deleted;
    case GIT_DELTA_RENAMED: return ChangeKind::renamed;
    default: return ChangeKind::modified;
    }
}

/// Each record is "ADDED\tREMOVED\tPATH". A rename has no PATH there, and both paths follow as records.
void count_lines_by_git(const Patch& patch, std::vector<Change>& found) {
    std::string text;
    run_diff_tree(patch, {"--numstat", "-z"}, [&](std::string_view piece) {
        text += piece;
        return true;
    });
    std::map<std::string_view, Change*> by_path;
    for (Change& change : found) {
        by_path[change.path] = &change;
    }
    std::istringstream records(text);
    for (std::string added, removed, path; std::getline(records, added, '\t') &&
                                           std::getline(records, removed, '\t') &&
                                           std::getline(records, path, '\0');) {
        if (path.empty()) {
            std::getline(std::getline(records, path, '\0'), path, '\0');
        }
        // A binary file has "-" for both.
        if (const auto change = by_path.find(path); change != by_path.end()) {
            change->second->is_binary = added == "-";
            change->second->added = std::strtoul(added.c_str(), nullptr, 10);
            change->second->removed = std::strtoul(removed.c_str(), nullptr, 10);
        }
    }
}

} // namespace

std::vector<Change> changes(const fs::path& mirror, const CommitId& from, const CommitId& to) {
    const Repository repository(mirror);
    const DiffPtr diff = diff_commits(repository, from, to, GIT_DIFF_INCLUDE_TYPECHANGE);
    const bool has_large = has_large_file(repository, diff);
    {
        const auto turn = turn_for_large_file(has_large);
        find_renames(diff);
    }
    std::vector<Change> found;
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
        Change change{.kind = kind_of(delta.status), .path = delta.new_file.path};
        if (change.kind == ChangeKind::renamed) {
            change.old_path = delta.old_file.path;
        }
        if (const auto lines = has_large
                                   ? nullptr
                                   : acquire<PatchPtr>("compare files", git_patch_from_diff, diff.get(), i)) {
            git_patch_line_stats(nullptr, &change.added, &change.removed, lines.get());
            change.is_binary = (git_patch_get_delta(lines.get())->flags & GIT_DIFF_FLAG_BINARY) != 0;
        }
        found.push_back(std::move(change));
    }
    if (has_large) {
        count_lines_by_git({mirror, from, to}, found);
    }
    return found;
}

ChangeSize size_of(const std::vector<Change>& changes) {
    ChangeSize size{static_cast<int>(changes.size())};
    for (const Change& change : changes) {
        size.added += static_cast<std::int64_t>(change.added);
        size.removed += static_cast<std::int64_t>(change.removed);
    }
    return size;
}

CommitId first_parent(const fs::path& mirror, const CommitId& commit) {
    const auto parents = Repository(mirror).commit(commit).parents;
    return parents.empty() ? CommitId() : parents.front();
}

Strings list_files(const fs::path& mirror, const CommitId& commit) {
    const Repository repository(mirror);
    Index index(repository);
    index.read_tree(repository.commit(commit).tree);
    Strings paths;
    for (Entry& entry : index.entries()) {
        paths.push_back(std::move(entry.path));
    }
    return paths;
}

void read_files(const fs::path& mirror, const CommitId& commit,
                const std::function<bool(const std::string& path)>& is_wanted,
                const std::function<bool(const std::string& path, const std::string& content)>& take) {
    const Repository repository(mirror);
    Index index(repository);
    index.read_tree(repository.commit(commit).tree);
    for (const Entry& entry : index.entries()) {
        if (entry.is_regular() && is_wanted(entry.path) && !take(entry.path, repository.blob(entry.id))) {
            return;
        }
    }
}

std::optional<std::string> file_at(const fs::path& mirror, const CommitId& commit, const std::string& path) {
    const Repository repository(mirror);
    return repository.file(repository.commit(commit).tree, path);
}

} // namespace loops::git
