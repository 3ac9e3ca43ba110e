#pragma once

#include "base/result.h"
#include "base/text.h"

namespace loops::formats {

/// A JSON or YAML value that knows its line. Every YAML scalar is `text` until a reader wants more.
struct Node {
    enum class Kind : std::uint8_t { null, boolean, number, text, list, object };

    Kind kind = Kind::null;
    int line = 1;
    std::string key;  // In an object.
    std::string text; // Of a scalar, as written.
    std::vector<Node> items;
};

/// The error for a fault on a line. Within this folder it is thrown, and `checked` catches it.
Error fault_at(int line, const std::string& message, ErrorKind kind = ErrorKind::bad_input);

/// The line on which the byte at `offset` stands.
int line_at(std::string_view text, std::size_t offset);

/// `text` as UTF-8, without a byte order mark, CRLF or a Markdown fence. Throws if it is too large or is no
/// text.
std::string source_text(std::string_view text);

/// In YAML, " #12" ends a value that has no quotes. `strict` refuses that unless a space follows the sign.
enum class Hashes : std::uint8_t { lenient, strict };
enum class Trailing : std::uint8_t { refuse, ignore };

/// JSON, which may have comments and trailing commas. `trailing` is what follows the first value.
Node json_tree(std::string_view text, Trailing trailing = Trailing::refuse);

Node yaml_tree(std::string_view text, Hashes hashes = Hashes::lenient);

/// The front matter, with the first heading as `title` and the rest of the text as `body`.
Node markdown_tree(std::string_view text);

/// Builds a tree from a parser's events. Throws on a repeated key, and past the limits.
class TreeBuilder {
public:
    void open(Node container);
    /// Ends the innermost container, and gives it for `add`.
    Node close();
    /// Counts a value that is about to be copied or made.
    void count(const Node& value);
    void add(Node value);
    void set_key(std::string key, int line);

    [[nodiscard]] bool wants_key() const;
    Node finish() { return std::move(root_); }

private:
    struct Level {
        Node container;
        std::optional<std::string> key;
        int key_line = 0;
    };

    std::vector<Level> levels_;
    Node root_;
    std::size_t weight_ = 0;
};

} // namespace loops::formats
