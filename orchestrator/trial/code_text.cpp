#include "trial/code_text.h"

#include "base/enums.h"
#include "checks/inline_tests.h"
#include "checks/paths.h"

#include <cctype>

namespace loops::trial {
namespace {

enum class Layout : std::uint8_t {
    free,     // White space only parts one word from the next.
    indented, // A statement's indentation has a meaning too.
    shell,    // So has each space and each line's end.
};

struct Syntax {
    Strings line_comments;
    std::string_view block_opening;
    std::string_view block_closing;
    Layout layout = Layout::free;
};

Syntax syntax_of(std::string_view path) {
    const std::string extension = lower(checks::extension_of(path));
    if (one_of(extension, "py", "pyx", "nim")) {
        return {.line_comments = {"#"}, .layout = Layout::indented};
    }
    if (one_of(extension, "", "sh", "bash", "zsh", "tcl")) {
        return {.line_comments = {"#"}, .layout = Layout::shell};
    }
    if (one_of(extension, "rb", "pl", "pm", "ex", "exs", "jl", "r", "awk")) {
        return {.line_comments = {"#"}};
    }
    static const std::array<std::pair<std::string_view, Syntax>, 6> others{{
        {"lua", {{"--"}, "--[[", "]]"}},
        {"hs", {{"--"}, "{-", "-}", Layout::indented}},
        {"ml", {{}, "(*", "*)"}},
        {"erl", {{"%"}}},
        {"clj", {{";"}}},
        {"php", {{"//", "# "}, "/*", "*/"}},
    }};
    const auto other =
        std::ranges::find_if(others, [&](const auto& each) { return each.first == extension; });
    return other != others.end() ? other->second : Syntax{{"//"}, "/*", "*/"};
}

bool is_blank(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }
bool is_in_word(char letter) {
    return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// The size of the comment that `text` begins with, or 0.
std::size_t comment_size(std::string_view text, const Syntax& syntax) {
    if (!syntax.block_opening.empty() && text.starts_with(syntax.block_opening)) {
        const auto closing = text.find(syntax.block_closing, syntax.block_opening.size());
        return closing == std::string_view::npos ? text.size() : closing + syntax.block_closing.size();
    }
    const bool is_comment = std::ranges::any_of(
        syntax.line_comments, [&](const std::string& mark) { return text.starts_with(mark); });
    const bool is_directive = text.starts_with("#!/") || text.starts_with("//go:");
    return is_comment && !is_directive ? std::min(text.find('\n'), text.size()) : 0;
}

bool opens_long_string(std::string_view text) {
    return text.starts_with(R"(""")") || text.starts_with("'''");
}

/// The size of the string, the escape or the one letter that `text` begins with.
std::size_t token_size(std::string_view text) {
    if (!one_of(text.front(), '"', '\'', '`')) {
        return std::min<std::size_t>(text.front() == '\\' ? 2 : 1, text.size());
    }
    const std::string_view quote = text.substr(0, opens_long_string(text) ? 3 : 1);
    const bool spans_lines = quote.size() == 3 || quote == "`";
    for (std::size_t i = quote.size(); i < text.size() && (spans_lines || text[i] != '\n');
         i += text[i] == '\\' ? 2 : 1) {
        if (text.substr(i).starts_with(quote)) {
            return i + quote.size();
        }
    }
    return 1; // A quote that is never closed, as in a regular expression.
}

/// What has a meaning of the white space between `code` and the `next` letter.
std::string_view kept_space(std::string_view space, std::string_view code, char next, Layout layout) {
    const auto line_end = space.rfind('\n');
    if (space.empty() || code.empty()) {
        return "";
    }
    if (layout != Layout::free && line_end != std::string_view::npos) {
        return layout == Layout::indented ? space.substr(line_end) : "\n";
    }
    return layout == Layout::shell || (is_in_word(code.back()) && is_in_word(next)) ? " " : "";
}

std::string without_comments(std::string_view source, const Syntax& syntax) {
    std::string code;
    std::string space = "\n"; // Since the last token.
    int brackets = 0;
    while (!source.empty()) {
        // In a shell, `$#` and `${name#prefix}` begin no comment.
        const bool may_be_comment = syntax.layout != Layout::shell || !space.empty();
        const Layout layout =
            syntax.layout == Layout::indented && brackets > 0 ? Layout::free : syntax.layout;
        const std::string_view unprefixed = source.substr(source.front() == 'r' ? 1 : 0);
        std::size_t size = 1;
        if (is_blank(source.front())) {
            space += source.front();
        } else if (const auto comment = may_be_comment ? comment_size(source, syntax) : 0; comment > 0) {
            size = comment;
            space += ' ';
        } else if (layout == Layout::indented && has(space, '\n') && opens_long_string(unprefixed)) {
            size = source.size() - unprefixed.size() + token_size(unprefixed); // A docstring.
        } else {
            size = token_size(source);
            brackets += one_of(source.front(), '(', '[', '{') ? 1 : 0;
            brackets -= one_of(source.front(), ')', ']', '}') && brackets > 0 ? 1 : 0;
            code += kept_space(space, code, source.front(), layout);
            code += source.substr(0, size);
            space.clear();
        }
        source.remove_prefix(size);
    }
    return code;
}

} // namespace

std::string code_text(std::string_view path, std::string_view source) {
    return checks::extension_of(path) == "rs" ? checks::bare_code(path, source)
                                              : without_comments(source, syntax_of(path));
}

} // namespace loops::trial
