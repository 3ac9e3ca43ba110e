#include "git/merge.h"

#include "git/handles.h"

#include <git2/sys/index.h>

namespace loops::git {
namespace {

using ClashSide = std::optional<Entry> Clash::*;

/// The index lists each side of a conflict under its own path. This joins those of a renamed file.
std::vector<Clash> joined_by_renames(git_index* index, std::map<std::string, Clash> by_path) {
    const auto take = [&](const char* path, ClashSide side) {
        return path == nullptr ? std::nullopt : std::exchange(by_path[path].*side, std::nullopt);
    };
    std::vector<Clash> clashes;
    for (std::size_t i = 0; i < git_index_name_entrycount(index); ++i) {
        const git_index_name_entry& names = *git_index_name_get_byindex(index, i);
        clashes.push_back({take(names.ancestor, &Clash::ancestor), take(names.ours, &Clash::ours),
                           take(names.theirs, &Clash::theirs)});
    }
    for (auto& [path, clash] : by_path) {
        clashes.push_back(std::move(clash));
    }
    std::erase_if(clashes, [](const Clash& clash) { return !clash.ours && !clash.theirs; });
    return clashes;
}

git_merge_file_input merge_input(const std::string& text) {
    return {.version = GIT_MERGE_FILE_INPUT_VERSION, .ptr = text.data(), .size = text.size()};
}

} // namespace

TreeMerge merge_commits(const Repository& repository, const CommitId& ours, const CommitId& theirs) {
    Index attributes(repository);
    attributes.read_tree(repository.commit(ours).tree);
    git_merge_options options = GIT_MERGE_OPTIONS_INIT;
    options.flags = GIT_MERGE_FIND_RENAMES | GIT_MERGE_SKIP_REUC;
    const auto index =
        acquire<IndexPtr>("merge", git_merge_commits, raw(repository), load_commit(repository, ours).get(),
                          load_commit(repository, theirs).get(), &options);
    TreeMerge merge;
    std::map<std::string, Clash> by_path;
    constexpr std::array<ClashSide, 3> sides{&Clash::ancestor, &Clash::ours, &Clash::theirs};
    for (std::size_t i = 0; i < git_index_entrycount(index.get()); ++i) {
        const git_index_entry* entry = git_index_get_byindex(index.get(), i);
        if (const int stage = git_index_entry_stage(entry); stage == 0) {
            merge.settled.push_back(entry_of(*entry));
        } else {
            by_path[entry->path].*sides.at(stage - 1) = entry_of(*entry);
        }
    }
    merge.clashes = joined_by_renames(index.get(), std::move(by_path));
    return merge;
}

TextMerge merge_text(const std::string& ancestor, const std::string& ours, const std::string& theirs,
                     const MarkerLabels& labels) {
    start_library();
    git_merge_file_options options = GIT_MERGE_FILE_OPTIONS_INIT;
    options.ancestor_label = labels.ancestor;
    options.our_label = labels.ours;
    options.their_label = labels.theirs;
    options.flags = GIT_MERGE_FILE_STYLE_DIFF3;
    const std::array inputs{merge_input(ancestor), merge_input(ours), merge_input(theirs)};
    git_merge_file_result result{};
    const Owned<git_merge_file_result, git_merge_file_result_free> owner(&result);
    check(git_merge_file(&result, &inputs[0], &inputs[1], &inputs[2], &options), "merge a file");
    return {result.len == 0 ? std::string() : std::string(result.ptr, result.len), result.automergeable == 0};
}

} // namespace loops::git
