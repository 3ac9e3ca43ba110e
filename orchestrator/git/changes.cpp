#include "git/changes.h"

#include "git/handles.h"

namespace loops::git {
namespace {

DiffPtr diff_commits(const Repository& repository, const CommitId& from, const CommitId& to,
                     std::uint32_t flags) {
    git_diff_options options{};
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = flags;
    options.id_abbrev = 40; // `git apply` takes a binary patch only with whole names.
    auto diff = acquire<DiffPtr>("compare commits", git_diff_tree_to_tree, raw(repository),
                                 load_tree(repository, repository.commit(from).tree).get(),
                                 load_tree(repository, repository.commit(to).tree).get(), &options);
    return diff;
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
    git_diff_find_options options{};
    git_diff_find_options_init(&options, GIT_DIFF_FIND_OPTIONS_VERSION);
    options.flags = GIT_DIFF_FIND_RENAMES;
    check(git_diff_find_similar(diff.get(), &options), "find renames");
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
    find_renames(diff);
    Buffer text;
    check(git_diff_to_buf(&text, diff.get(), GIT_DIFF_FORMAT_PATCH), "write a patch");
    return text.text();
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

std::optional<std::string> file_at(const fs::path& mirror, const CommitId& commit, const std::string& path) {
    const Repository repository(mirror);
    return repository.file(repository.commit(commit).tree, path);
}

} // namespace loops::git
