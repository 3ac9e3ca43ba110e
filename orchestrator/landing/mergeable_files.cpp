#include "landing/mergeable_files.h"

#include "base/enums.h"
#include "checks/paths.h"
#include "git/hunks.h"

#include <map>
#include <span>

namespace loops::landing {
namespace {

using Lines = std::span<const std::string>;

/// One side's change to the ancestor.
struct Replacement {
    git::LineRange range;
    Lines lines;
};

/// A text in which the last line ends like any other, so that adding after it does not change it.
struct ChangelogText {
    explicit ChangelogText(std::string_view content) : text(content) {
        if (!text.empty() && !text.ends_with('\n')) {
            text += contains(text, "\r\n") ? "\r\n" : "\n";
        }
        for (std::size_t start = 0; start < text.size(); start += lines.back().size()) {
            lines.push_back(text.substr(start, text.find('\n', start) + 1 - start));
        }
    }

    void add_changes(const ChangelogText& ancestor, std::vector<Replacement>& changes) const {
        for (const auto& [before, after] : git::hunks(ancestor.text, text)) {
            changes.push_back({before, Lines(lines).subspan(after.begin, after.size())});
        }
    }

    std::string text;
    Strings lines;
};

bool is_blank_line(const std::string& line) { return trim(line).empty(); }

/// How many of the first lines are blank lines and headings that both sides have added alike.
std::size_t shared_heading(Lines ours, Lines theirs) {
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
    const auto is_underline = [&](std::size_t i) {
        return i < common && trim(ours[i]).size() > 2 &&
               trim(ours[i]).find_first_not_of("=-~^") == std::string::npos;
    };
    std::size_t count = 0;
    while (count < common && (is_blank_line(ours[count]) || ours[count].starts_with('#') ||
                              is_underline(count) || is_underline(count + 1))) {
        ++count;
    }
    return count;
}

/// Entries that are alike in part stay whole.
Strings joined_entries(Lines ours, Lines theirs) {
    theirs = theirs.subspan(shared_heading(ours, theirs));
    // Two lists under one heading become one list.
    const bool continues_list =
        !theirs.empty() && (theirs.front().starts_with("- ") || theirs.front().starts_with("* "));
    if (continues_list && is_blank_line(ours.back()) && is_blank_line(theirs.back())) {
        ours = ours.first(ours.size() - 1);
    }
    Strings lines(ours.begin(), ours.end());
    lines.insert(lines.end(), theirs.begin(), theirs.end());
    return lines;
}

} // namespace

bool is_changelog(std::string_view path) {
    const std::string stem = join(checks::words_in_name(checks::stem_of(checks::file_name(path))), "");
    const std::string extension = lower(checks::extension_of(path));
    // Data can have such a name too, and then mostly in small letters and with no extension or `.txt`.
    const bool is_prose =
        one_of(extension, "md", "markdown", "rst", "adoc") ||
        (one_of(extension, "", "txt") && checks::file_name(path) != lower(checks::file_name(path)));
    return is_prose &&
           one_of(stem, "changelog", "changes", "history", "news", "releases", "releasenotes", "whatsnew");
}

std::optional<std::string> join_additions(std::string_view ancestor, std::string_view ours,
                                          std::string_view theirs) {
    const std::array sides{ChangelogText(ancestor), ChangelogText(ours), ChangelogText(theirs)};
    std::vector<Replacement> changes;
    sides[1].add_changes(sides[0], changes);
    sides[2].add_changes(sides[0], changes);
    std::ranges::stable_sort(changes, {}, [](const Replacement& change) { return change.range.begin; });
    std::string merged;
    const auto append = [&](Lines lines) {
        std::ranges::for_each(lines, [&](const auto& line) { merged += line; });
    };
    std::size_t taken = 0;
    for (auto change = changes.begin(); change != changes.end(); ++change) {
        append(Lines(sides[0].lines).subspan(taken, change->range.begin - taken));
        taken = change->range.end;
        const auto next = change + 1;
        if (next == changes.end() || next->range.begin > taken) {
            append(change->lines);
            continue;
        }
        if (change->range.size() > 0 || next->range.size() > 0) {
            return std::nullopt;
        }
        const bool are_alike = std::ranges::equal(change->lines, next->lines);
        append(are_alike ? change->lines : Lines(joined_entries(change->lines, next->lines)));
        change = next;
    }
    append(Lines(sides[0].lines).subspan(taken));
    return merged;
}

std::string_view lockfile_command(std::string_view path) {
    static const std::map<std::string_view, std::string_view> commands{
        {"package-lock.json", "npm install"},
        {"npm-shrinkwrap.json", "npm install"},
        {"yarn.lock", "yarn install"},
        {"pnpm-lock.yaml", "pnpm install --no-frozen-lockfile"},
        {"bun.lock", "bun install"},
        {"bun.lockb", "bun install"},
        {"Cargo.lock", "cargo check"},
        {"go.sum", "go mod tidy"},
        {"uv.lock", "uv lock"},
        {"poetry.lock", "poetry lock"},
        {"pdm.lock", "pdm lock"},
        {"Pipfile.lock", "pipenv lock"},
        {"Gemfile.lock", "bundle install"},
        {"composer.lock", "composer update --minimal-changes"},
        {"mix.lock", "mix deps.get"},
        {"flake.lock", "nix flake lock"},
        {"pubspec.lock", "dart pub get"},
        {"packages.lock.json", "dotnet restore"}};
    const auto found = commands.find(checks::file_name(path));
    return found == commands.end() ? "" : found->second;
}

} // namespace loops::landing
