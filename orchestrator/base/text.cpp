#include "base/text.h"

#include <cctype>
#include <numeric>

namespace loops::inline base {
namespace {

unsigned byte_at(std::string_view text, std::size_t at) {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U;
}

bool continues_character(unsigned byte) { return (byte & 0xC0U) == 0x80U; }

/// The length of the UTF-8 character that `text` begins with, or 0 if it is malformed.
std::size_t character_size(std::string_view text) {
    const unsigned first = byte_at(text, 0);
    const unsigned second = byte_at(text, 1);
    if (first < 0x80) {
        return 1;
    }
    const bool out_of_range = first < 0xC2 || first > 0xF4 || (first == 0xE0 && second < 0xA0) ||
                              (first == 0xED && second > 0x9F) || (first == 0xF0 && second < 0x90) ||
                              (first == 0xF4 && second > 0x8F);
    const std::size_t size = 2 + (first >= 0xE0 ? 1 : 0) + (first >= 0xF0 ? 1 : 0);
    for (std::size_t i = 1; i < size; ++i) {
        if (!continues_character(byte_at(text, i))) {
            return 0;
        }
    }
    return out_of_range ? 0 : size;
}

/// The length of the escape sequence that `text` begins with.
std::size_t escape_size(std::string_view text) {
    std::size_t end = 2;
    if (byte_at(text, 1) == '[') {
        while (byte_at(text, end) >= 0x20 && byte_at(text, end) < 0x40) {
            ++end;
        }
        return std::min(end + 1, text.size());
    }
    if (byte_at(text, 1) == ']') {
        end = std::min(text.find_first_of("\a\x1b\n", 2), text.size());
        return end + (text.substr(end).starts_with("\x1b\\") ? 2 : 0);
    }
    return 1;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos ? std::string_view{}
                                           : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lower(std::string_view text) {
    std::string result(text);
    for (char& letter : result) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return result;
}

Strings split(std::string_view text, char separator) {
    Strings parts;
    while (!text.empty()) {
        const auto end = std::min(text.find(separator), text.size());
        parts.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        text.append(&part == parts.data() ? "" : separator).append(part);
    }
    return text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    auto at = from.empty() ? std::string::npos : text.find(from);
    if (at == std::string::npos) {
        return text;
    }
    std::string result;
    std::size_t copied = 0;
    for (; at != std::string::npos; at = text.find(from, copied)) {
        result.append(text, copied, at - copied).append(to);
        copied = at + from.size();
    }
    return result.append(text, copied);
}

std::string_view head(std::string_view text, std::size_t size) {
    while (size > 0 && continues_character(byte_at(text, size))) {
        --size;
    }
    return text.substr(0, size);
}

std::string_view tail(std::string_view text, std::size_t size) {
    std::size_t start = text.size() - std::min(size, text.size());
    while (continues_character(byte_at(text, start))) {
        ++start;
    }
    return text.substr(start);
}

Strings last_lines(std::string_view text, std::size_t count) {
    Strings lines = split(text, '\n');
    lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines),
                                                                      static_cast<std::ptrdiff_t>(count)));
    return lines;
}

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const unsigned first = byte_at(text, 0);
        std::size_t size = first == 0x1B ? escape_size(text) : character_size(text);
        const bool control = (first < 0x20 && first != '\n' && first != '\t') || first == 0x7F ||
                             (first == 0xC2 && byte_at(text, 1) < 0xA0);
        if (size == 0) {
            result += "\uFFFD";
            size = 1;
        } else if (!control) {
            result += text.substr(0, size);
        }
        text.remove_prefix(size);
    }
    return result;
}

std::string single_spaced(std::string_view text) {
    std::string line;
    for (const char letter : printable(text)) {
        if (letter != ' ' && letter != '\n' && letter != '\t') {
            line += letter;
        } else if (!line.ends_with(' ')) {
            line += ' ';
        }
    }
    return std::string(trim(line));
}

std::string one_line(std::string_view text, std::size_t size) {
    const std::string whole = single_spaced(text);
    return whole.size() <= size ? whole : std::string(trim(head(whole, size))) + "…";
}

std::string title_key(std::string_view title) {
    return lower(single_spaced(replace_all(std::string(title), "\u00A0", " ")));
}

std::string count_of(std::size_t count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string shell_word(std::string_view text) {
    const bool plain = !text.empty() && std::ranges::all_of(text, [](char letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("@%+=:,./-_", {&letter, 1});
    });
    return plain ? std::string(text) : '\'' + replace_all(std::string(text), "'", "'\\''") + '\'';
}

std::string nearest(std::string_view word, const Strings& choices) {
    const std::string wanted = lower(head(word, 200));
    std::string best;
    std::size_t best_distance = std::max<std::size_t>(2, wanted.size() / 2) + 1;
    for (const std::string& choice : choices) {
        const std::string known = lower(head(choice, 200));
        std::size_t distance = edit_distance(wanted, known);
        if (std::min(known.size(), wanted.size()) > 2 &&
            (contains(known, wanted) || contains(wanted, known))) {
            distance = std::min<std::size_t>(distance, 2);
        }
        if (distance < best_distance) {
            best = choice;
            best_distance = distance;
        }
    }
    return best;
}

bool is_near_miss(std::string_view word, std::string_view known) {
    const std::string typed = lower(head(word, 200));
    const std::size_t distance = edit_distance(typed, known);
    if (known.size() < 5) {
        return distance == 0; // In so short a word, one changed letter makes another word.
    }
    const bool swaps_letters = std::ranges::is_permutation(typed, known);
    return distance <= (known.size() > 8 || swaps_letters ? 2 : 1);
}

std::string abridged(std::string_view text, std::size_t size, std::string_view remark) {
    if (text.size() <= size) {
        return std::string(text);
    }
    return std::string(head(text, size - size / 3))
        .append("\n[… ")
        .append(remark)
        .append(" …]\n")
        .append(tail(text, size / 3));
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

} // namespace loops::inline base
