#include "checks/rust_items.h"

#include "base/enums.h"
#include "checks/shell_text.h"

#include <cctype>

namespace loops::checks {
namespace {

std::size_t past(std::string_view text, std::string_view ending, std::size_t from) {
    const auto at = text.find(ending, from);
    return at == std::string_view::npos ? text.size() : at + ending.size();
}

/// Zero if `text` does not begin with a comment.
std::size_t comment_size(std::string_view text) {
    if (text.starts_with("//")) {
        return past(text, "\n", 0);
    }
    std::size_t at = 0;
    for (int depth = 0; at < text.size() && (depth > 0 || (at == 0 && text.starts_with("/*")));) {
        const int step = text.substr(at, 2) == "/*" ? 1 : -static_cast<int>(text.substr(at, 2) == "*/");
        depth += step;
        at += step == 0 ? 1 : 2;
    }
    return at;
}

/// Of the string or character that `text` begins with, or else 1.
std::size_t literal_size(std::string_view text) {
    if (text.starts_with('r')) {
        const std::size_t quote = std::min(text.find_first_not_of('#', 1), text.size() - 1);
        return text[quote] == '"' ? past(text, '"' + std::string(quote - 1, '#'), quote + 1) : 1;
    }
    if (text.starts_with("'\\")) {
        return past(text, "'", 3);
    }
    if (text.starts_with('\'')) {
        return text.size() > 2 && text[2] == '\'' ? 3 : 1; // A lifetime has no second quote.
    }
    std::size_t at = 1;
    while (text.starts_with('"') && at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return text.starts_with('"') ? std::min(at + 1, text.size()) : 1;
}

/// `heading` is the item's code before its body, with spaces.
void read_heading(RustItem& item, const std::string& heading) {
    const Strings words = words_in_line(replace_all(heading, "#", " "), "()<>[];:!");
    const auto keyword =
        std::ranges::find_if(words, [](const std::string& word) { return one_of(word, "fn", "mod", "use"); });
    if (keyword != words.end() && keyword + 1 != words.end()) {
        item.keyword = *keyword;
        item.name = *(keyword + 1);
    }
    const std::string marks = replace_all(heading, " ", "");
    item.is_test = item.keyword == "fn" && contains_any(marks, {"#[test]", "::test]", "::test(", "#[rstest",
                                                                "#[test_case", "#[quickcheck"});
    item.is_for_tests = item.is_test ||
                        contains_any(marks, {"#[cfg(test)]", "#[cfg(all(test,", ",test))]"}) ||
                        (item.keyword == "mod" && one_of(item.name, "test", "tests") && !item.body.empty());
    item.is_for_tests = item.is_for_tests && !contains(marks, "#[cfg(any(");
}

RustItem first_item(std::string_view source) {
    RustItem item;
    std::string heading;
    std::size_t at = 0;
    std::size_t body = 0;
    int depth = 0;
    for (bool ended = false; at < source.size() && !ended;) {
        const std::string_view rest = source.substr(at);
        if (const std::size_t size = comment_size(rest); size > 0) {
            at += size;
            // Such a comment documents the module, and must stay when the first item goes.
            ended = item.code.empty() && (rest.starts_with("//!") || rest.starts_with("/*!"));
            continue;
        }
        const char letter = rest.front();
        const std::string_view token = rest.substr(0, literal_size(rest));
        const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
        item.code += is_space ? "" : token;
        body = body == 0 && depth == 0 && letter == '{' ? at + 1 : body;
        if (body == 0) {
            heading += is_space ? " " : token;
        }
        depth +=
            static_cast<int>(one_of(letter, '{', '(', '[')) - static_cast<int>(one_of(letter, '}', ')', ']'));
        if (depth == 0 && letter == '}' && body > 0) {
            item.body = source.substr(body, at - body);
        }
        ended = depth <= 0 && (letter == ';' || (letter == '}' && !rest.starts_with("};")) ||
                               (letter == ']' && item.code.starts_with("#![")));
        at += token.size();
    }
    item.text = source.substr(0, at);
    read_heading(item, heading);
    return item;
}

} // namespace

std::vector<RustItem> rust_items(std::string_view source) {
    std::vector<RustItem> items;
    while (!source.empty()) {
        source.remove_prefix(items.emplace_back(first_item(source)).text.size());
    }
    return items;
}

std::string with_body(const RustItem& item, std::string_view body) {
    std::string text(item.text);
    return item.body.empty() ? text
                             : text.replace(static_cast<std::size_t>(item.body.data() - item.text.data()),
                                            item.body.size(), body);
}

} // namespace loops::checks
