#include "git/hunks.h"

#include "git/handles.h"

namespace loops::git {
namespace {

/// Git counts from 1, and gives an empty range as the line before it.
LineRange line_range(int start, int count) {
    const auto begin = static_cast<std::size_t>(count == 0 ? start : start - 1);
    return {begin, begin + static_cast<std::size_t>(count)};
}

} // namespace

std::vector<Hunk> hunks(std::string_view before, std::string_view after, unsigned gap) {
    start_library();
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    options.context_lines = 0;
    options.interhunk_lines = gap;
    const auto lines =
        acquire<PatchPtr>("compare files", git_patch_from_buffers, before.data(), before.size(), nullptr,
                          after.data(), after.size(), nullptr, &options);
    std::vector<Hunk> found;
    for (std::size_t i = 0; i < git_patch_num_hunks(lines.get()); ++i) {
        const git_diff_hunk* hunk = nullptr;
        check(git_patch_get_hunk(&hunk, nullptr, lines.get(), i), "compare files");
        found.push_back(
            {line_range(hunk->old_start, hunk->old_lines), line_range(hunk->new_start, hunk->new_lines)});
    }
    return found;
}

} // namespace loops::git
