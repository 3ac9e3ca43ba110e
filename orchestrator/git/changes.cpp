#include "git/changes.h"

#include "git/handles.h"

namespace loops::git {
namespace {

DiffPtr diff_commits(const Repository& repository, const CommitId& from, const CommitId& to,
                     std::uint32_t flags) {
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = flags;
    options.id_abbrev = 40; // `git apply` takes a binary patch only with whole names.
    return acquire<DiffPtr>("compare commits", git_diff_tree_to_tree, raw(repository),
                            load_tree(repository, repository.commit(from).tree).get(),
                            load_tree(repository, repository.commit(to).tree).get(), &options);
}

ChangeKind kind_of(git_delta_t status) {
    switch (status) {
    case GIT_DELTA_ADDED: return ChangeKind::added;
    case GIT_DELTA_DELETED: return ChangeKind::deleted;
    case GIT_DELTA_RENAMED: return ChangeKind::renamed;
    default: return ChangeKind::modified;
    }
}

void find_renames(const DiffPtr& diff) {
    const git_diff_find_options options{.version = GIT_DIFF_FIND_OPTIONS_VERSION,
                                        .flags = GIT_DIFF_FIND_RENAMES};
    check(git_diff_find_similar(diff.get(), &options), "find renames");
}

/// A file that became a link must be written as deleted and added, and the search for renames
/// would join the two into something that `git apply` refuses.
bool has_change_of_type(const DiffPtr& diff) {
    const auto path = [&](std::size_t i) {
        return std::string_view(git_diff_get_delta(diff.get(), i)->new_file.path);
    };
    for (std::size_t i = 1; i < git_diff_num_deltas(diff.get()); ++i) {
        if (path(i) == path(i - 1)) {
            return true;
        }
    }
    return false;
}

std::string patch_of_file(const DiffPtr& diff, std::size_t i) {
    Buffer buffer;
    if (const auto lines = acquire<PatchPtr>("compare files", git_patch_from_diff, diff.get(), i)) {
        check(git_patch_to_buf(&buffer, lines.get()), "write a patch");
    }
    std::string text = buffer.text();
    // libgit2 says that a binary file differs when only its name or mode does, and `git apply` then fails.
    const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
    const auto notice = text.find("\nBinary files ");
    if (notice != std::string::npos && git_oid_equal(&delta.old_file.id, &delta.new_file.id) != 0) {
        text.resize(notice + 1);
    }
    return text;
}

} // namespace

std::vector<Change> changes(const fs::path& mirror, const CommitId& from, const CommitId& to) {
    const Repository repository(mirror);
    const DiffPtr diff = diff_commits(repository, from, to, GIT_DIFF_INCLUDE_TYPECHANGE);
    find_renames(diff);
    std::vector<Change> found;
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        const git_diff_delta& delta = *git_diff_get_delta(diff.get(), i);
        Change change{.kind = kind_of(delta.status), .path = delta.new_file.path};
        if (change.kind == ChangeKind::renamed) {
            change.old_path = delta.old_file.path;
        }
        if (const auto lines = acquire<PatchPtr>("compare files", git_patch_from_diff, diff.get(), i)) {
            git_patch_line_stats(nullptr, &change.added, &change.removed, lines.get());
        }
        found.push_back(std::move(change));
    }
    return found;
}

std::string patch(const fs::path& mirror, const CommitId& from, const CommitId& to) {
    const Repository repository(mirror);
    const DiffPtr diff = diff_commits(repository, from, to, GIT_DIFF_SHOW_BINARY);
    if (!has_change_of_type(diff)) {
        find_renames(diff);
    }
    std::string text;
    for (std::size_t i = 0; i < git_diff_num_deltas(diff.get()); ++i) {
        text += patch_of_file(diff, i);
    }
    return text;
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
