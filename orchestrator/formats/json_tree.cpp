#include "base/json.h"
#include "formats/node.h"

#include <sstream>

namespace loops::formats {
namespace {

/// Where the string that opens at `start` closes.
std::size_t closing_quote(std::string_view text, std::size_t start) {
    std::size_t at = start + 1;
    while (at < text.size() && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at;
}

/// The length of the comment that `text` begins with, or 0.
std::size_t comment_size(std::string_view text) {
    if (text.starts_with("/*")) {
        return std::min(text.find("*/", 2), text.size() - 2) + 2;
    }
    const bool to_line_end = text.starts_with("//") || text.starts_with('#') || text == "/";
    return to_line_end ? std::min(text.find('\n'), text.size()) : 0;
}

/// Puts spaces in place of comments and trailing commas, so that every line keeps its number.
std::string strict_json(std::string text) {
    std::size_t last = std::string::npos; // The latest byte that means something.
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (const auto size = comment_size(std::string_view(text).substr(at)); size > 0) {
            std::replace_if(&text[at], &text[at + size], [](char letter) { return letter != '\n'; }, ' ');
        }
        const char letter = text[at];
        if ((letter == ']' || letter == '}') && last != std::string::npos && text[last] == ',') {
            text[last] = ' ';
        }
        last = letter == ' ' || letter == '\t' || letter == '\n' ? last : at;
        at = letter == '"' ? closing_quote(text, at) : at;
    }
    return text;
}

/// The parser's own message quotes the input, which may hold a token, so it is only consulted.
std::string json_advice(std::string_view complaint, std::string_view rest) {
    complaint = complaint.substr(0, complaint.find("; last read"));
    if (contains(complaint, "control character")) {
        return R"(a string holds a line break or a tab; close it with ", or write \n or \t)";
    }
    if (contains(complaint, "invalid string")) {
        return R"(a string holds a backslash that begins no valid escape; write \\ for a backslash)";
    }
    if (contains(complaint, "number")) {
        return "this number cannot be read; write it like 12.5, or put it in double quotes";
    }
    if (contains(complaint, "invalid literal")) {
        if (rest.starts_with("“") || rest.starts_with("”") || rest.starts_with("‘") ||
            rest.starts_with("’")) {
            return "JSON does not take curly (smart) quotes; use straight ones: \"";
        }
        if (rest.starts_with("\u00A0")) {
            return "there is a no-break space here; use an ordinary space";
        }
        return rest.starts_with('\'')
                   ? "JSON does not take single quotes; use double ones: \""
                   : R"(this is not JSON; put keys and text in double quotes, and write \" for one inside them)";
    }
    if (contains(complaint, "expected end of input")) {
        return "more follows the end of the JSON; a file holds one object";
    }
    const auto detail = complaint.substr(std::min(complaint.find("unexpected"), complaint.size()));
    const bool after_value = contains(detail, "expected '}'") || contains(detail, "expected ']'");
    return "this is not valid JSON: " + std::string(detail) +
           (after_value ? "; is a comma or a bracket missing before it?" : "");
}

/// Takes nlohmann's SAX events.
class JsonEvents {
public:
    JsonEvents(std::string_view text, std::istream& input) : text_(text), input_(input) {}

    bool null() { return scalar(Node::Kind::null, ""); }
    bool boolean(bool value) { return scalar(Node::Kind::boolean, value ? "true" : "false"); }
    bool number_integer(std::int64_t value) { return scalar(Node::Kind::number, std::to_string(value)); }
    bool number_unsigned(std::uint64_t value) { return scalar(Node::Kind::number, std::to_string(value)); }
    bool number_float(double, const std::string& text) { return scalar(Node::Kind::number, text); }
    bool string(std::string& text) { return scalar(Node::Kind::text, std::move(text)); }
    static bool binary(Json::binary_t&) { return false; }
    bool start_object(std::size_t) { return open(Node::Kind::object); }
    bool start_array(std::size_t) { return open(Node::Kind::list); }
    bool end_object() { return end_array(); }

    bool end_array() {
        tree_.add(tree_.close());
        return true;
    }

    bool key(std::string& name) {
        tree_.set_key(std::move(name), line());
        return true;
    }

    bool parse_error(std::size_t position, const std::string&, const std::exception& error) {
        if (position > text_.size()) {
            throw fault_at(line_at(text_, text_.find_last_not_of(" \t\n")),
                           "the JSON ends early; a closing quote, ] or } is missing", ErrorKind::incomplete);
        }
        const std::size_t at = position - 1;
        throw fault_at(line_at(text_, at), json_advice(error.what(), text_.substr(at)));
    }

    Node finish() { return tree_.finish(); }

private:
    /// The line of the last byte that the parser has read.
    int line() {
        const auto read =
            static_cast<std::size_t>(input_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
        for (; counted_ + 1 < read; ++counted_) {
            line_ += text_[counted_] == '\n' ? 1 : 0;
        }
        return line_;
    }

    bool open(Node::Kind kind) {
        tree_.open({.kind = kind, .line = line()});
        return true;
    }

    bool scalar(Node::Kind kind, std::string text) {
        Node value{.kind = kind, .line = line(), .text = std::move(text)};
        tree_.count(value);
        tree_.add(std::move(value));
        return true;
    }

    std::string_view text_;
    std::istream& input_;
    TreeBuilder tree_;
    std::size_t counted_ = 0;
    int line_ = 1;
};

} // namespace

Node json_tree(std::string_view text, Trailing trailing) {
    const std::string strict = strict_json(source_text(text));
    if (trim(strict).empty()) {
        throw Error("the file is empty; it should hold a JSON object", ErrorKind::incomplete);
    }
    std::istringstream input(strict);
    JsonEvents events(strict, input);
    Json::sax_parse(input, &events, Json::input_format_t::json, trailing == Trailing::refuse);
    return events.finish();
}

} // namespace loops::formats
