#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace loops::inline base {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
template <std::derived_from<std::string> Text>
std::string join(const std::vector<Text>& parts, std::string_view separator) {
    return join(Strings(parts.begin(), parts.end()), separator);
}
std::string replace_all(std::string text, std::string_view from, std::string_view to);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool has(const auto& items, const auto& item) {
    return std::find(items.begin(), items.end(), item) != items.end();
}

Strings keys_of(const auto& map) {
    Strings keys;
    keys.reserve(map.size());
    for (const auto& entry : map) {
        keys.push_back(entry.first);
    }
    return keys;
}

/// At most `size` bytes from either end, cut at whole UTF-8 characters.
std::string_view head(std::string_view text, std::size_t size);
std::string_view tail(std::string_view text, std::size_t size);

/// `text` if it has at most `size` bytes. Else its start and its end, with `remark` in brackets between them.
std::string abridged(std::string_view text, std::size_t size, std::string_view remark = "cut short");

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

/// The last `count` lines, without their line ends.
Strings last_lines(std::string_view text, std::size_t count);

/// Valid UTF-8 with no escape sequences, and no control characters but newline and tab.
std::string printable(std::string_view text);

/// Printable text, trimmed, with one space for each run of spaces, tabs and line ends.
std::string single_spaced(std::string_view text);

/// The same, shortened with an ellipsis to about `size` bytes.
std::string one_line(std::string_view text, std::size_t size = 200);

/// Equal for two titles that differ only in letter case or spacing, and so name the same task.
std::string title_key(std::string_view title);

/// "1 task", "3 tasks".
std::string count_of(std::size_t count, std::string_view noun);

/// One word for `sh`, quoted only if it has to be.
std::string shell_word(std::string_view text);

/// The choice most like `word`, or "" if none is close enough to be what was meant.
std::string nearest(std::string_view word, const Strings& choices);

/// Whether `word` is `known` but for a slip or two of the fingers. Much stricter than `nearest`.
bool is_near_miss(std::string_view word, std::string_view known);

/// Matches as a .gitignore line does: a pattern with no slash matches at any depth, `**` spans
/// folders, and a pattern that matches a folder matches everything in it.
bool path_matches(std::string_view pattern, std::string_view path);

} // namespace loops::inline base
