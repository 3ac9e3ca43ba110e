#include "decomposer/survey.h"

#include "git/changes.h"

#include <queue>

namespace loops::decomposer {
namespace {

/// By path, the number of files in each entry of a folder. A folder's path ends with a slash.
using Entries = std::map<std::string, std::size_t>;

Entries entries_of(const std::string& folder, const Strings& sorted_paths) {
    Entries entries;
    for (auto path = std::ranges::lower_bound(sorted_paths, folder);
         path != sorted_paths.end() && path->starts_with(folder); ++path) {
        const std::size_t slash = path->find('/', folder.size());
        ++entries[slash == std::string::npos ? *path : path->substr(0, slash + 1)];
    }
    return entries;
}

std::string lines_of(const Entries& entries) {
    std::string lines;
    for (const auto& [path, files] : entries) {
        lines += one_line(path, 400);
        lines += path.ends_with('/') ? " (" + count_of(files, "file") + ")\n" : "\n";
    }
    return lines;
}

std::string cut_at_line(const std::string& text, std::size_t limit) {
    if (text.size() <= limit) {
        return text;
    }
    const std::string_view start = head(text, limit);
    return std::string(start.substr(0, start.rfind('\n'))) + "\n[cut short]\n";
}

/// The head of the first of `candidates` that the repository has, in any letter case.
std::string document_section(const fs::path& mirror, const CommitId& commit, const Strings& paths,
                             const Strings& candidates, std::size_t limit) {
    for (const std::string& name : candidates) {
        const auto path = std::ranges::find(paths, name, [](const std::string& each) { return lower(each); });
        if (const auto text = path == paths.end() ? std::nullopt : git::file_at(mirror, commit, *path)) {
            return "\n<file path=\"" + *path + "\">\n" + printable(cut_at_line(*text, limit)) + "\n</file>\n";
        }
    }
    return "";
}

} // namespace

std::string layout_text(const Strings& paths, std::size_t limit) {
    Strings sorted = paths;
    std::ranges::sort(sorted);
    Entries shown;
    std::size_t size = 0;
    // Shallow folders are opened first, and among those the small ones.
    using Closed = std::tuple<std::ptrdiff_t, std::size_t, std::string>;
    std::priority_queue<Closed, std::vector<Closed>, std::greater<>> closed;
    for (closed.emplace(0, 0, ""); !closed.empty();) {
        const auto [depth, files, folder] = closed.top();
        closed.pop();
        Entries inside = entries_of(folder, sorted);
        const std::size_t own_line = folder.empty() ? 0 : lines_of({{folder, files}}).size();
        const std::size_t opened = size - own_line + lines_of(inside).size();
        if (opened > limit && !folder.empty()) {
            continue;
        }
        for (const auto& [path, count] : inside) {
            if (path.ends_with('/')) {
                closed.emplace(depth + 1, count, path);
            }
        }
        size = opened;
        shown.erase(folder);
        shown.merge(inside);
    }
    return cut_at_line(lines_of(shown), limit);
}

std::string survey_repository(const fs::path& mirror, const CommitId& commit, std::size_t limit) {
    const Strings paths = commit.empty() ? Strings() : git::list_files(mirror, commit);
    if (paths.empty()) {
        return "It is empty.\n";
    }
    return "<layout>\n" + layout_text(paths, limit / 2) + "</layout>\n" +
           document_section(mirror, commit, paths, {"readme.md", "readme.rst", "readme.txt", "readme"},
                            limit / 4) +
           document_section(mirror, commit, paths, {"agents.md", "claude.md"}, limit / 4);
}

} // namespace loops::decomposer
