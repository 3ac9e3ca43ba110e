#include "base/file_text.h"
#include "base/json.h"
#include "formats/node.h"
#include "formats/yaml_text.h"

namespace loops::formats {
namespace {

Json plain_value(const Node& node) {
    if (one_of(node.kind, Node::Kind::list, Node::Kind::object)) {
        Json value = node.kind == Node::Kind::list ? Json::array() : Json::object();
        for (const Node& item : node.items) {
            (value.is_array() ? value.emplace_back() : value[item.key]) = plain_value(item);
        }
        return value;
    }
    return node.kind == Node::Kind::null ? Json() : Json(node.text);
}

/// The key as `object` spells it, if it has it. The settings take their keys in any letter case.
std::string spelling_in(const Json& object, const std::string& key) {
    if (object.is_object() && !object.contains(key) && key == lower(key) && !contains(key, "/")) {
        for (const auto& [name, value] : object.items()) {
            if (lower(name) == key) {
                return name;
            }
        }
    }
    return key;
}

Json laid_over(Json value, const Json& change) {
    if (change.is_object()) {
        value = value.is_object() ? value : Json::object();
        for (const auto& [key, inner] : change.items()) {
            Json& target = value[spelling_in(value, key)];
            target = laid_over(target, inner);
        }
        return value;
    }
    if (change.is_array() && value.is_array()) {
        std::ranges::copy_if(change, std::back_inserter(value),
                             [&](const Json& item) { return !has(value, item); });
        return value;
    }
    return change;
}

bool say_the_same(const Json& one, const Json& other) {
    // The order of keys means nothing.
    return nlohmann::json(one) == nlohmann::json(other);
}

std::size_t indent_of(const std::string& line) { return std::min(line.find_first_not_of(' '), line.size()); }
bool has_content(const std::string& line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

/// Where a line's comment begins, with the spaces before it, or else the line's size.
std::size_t comment_start(std::string_view line) {
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const bool begins_word = at == 0 || contains(" \t[{,:", line.substr(at - 1, 1));
        if (quote != 0) {
            at += quote == '"' && line[at] == '\\' ? 1 : 0;
            quote = at < line.size() && line[at] == quote && line[at - 1] != '\\' ? '\0' : quote;
        } else if (begins_word && one_of(line[at], '"', '\'')) {
            quote = line[at];
        } else if (line[at] == '#' && (at == 0 || one_of(line[at - 1], ' ', '\t'))) {
            return line.substr(0, at).find_last_not_of(" \t") + 1;
        }
    }
    return line.size();
}

/// Edits the lines of a file from its end to its start, so that the lines of the tree stay right.
class LineEditor {
public:
    LineEditor(Strings lines, std::string line_end)
        : lines_(std::move(lines)), line_end_(std::move(line_end)) {}

    /// `object` is written as a block on the lines from `begin` to `end`.
    void merge(const Node& object, std::size_t begin, std::size_t end, const Json& changes,
               std::size_t indent) {
        const Json old = plain_value(object);
        std::map<std::size_t, std::pair<const Node*, const Json*>, std::greater<>> written;
        Strings added;
        for (const auto& [wanted, change] : changes.items()) {
            const std::string key = spelling_in(old, wanted);
            const Json& before = member(old, key);
            const auto node = std::ranges::find(object.items, key, &Node::key);
            const auto line = static_cast<std::size_t>(node == object.items.end() ? 0 : node->line) - 1;
            if (say_the_same(laid_over(before, change), before)) {
                continue;
            }
            // A key that `<<` has brought in stands elsewhere.
            if (line >= begin && line < end && indent_of(lines_[line]) == indent) {
                written[line] = {&*node, &change};
            } else {
                std::ranges::move(yaml_lines(key, laid_over(before, change), indent, step_),
                                  std::back_inserter(added));
            }
        }
        replace(end, end, added);
        for (const auto& [line, member] : written) {
            change_member(*member.first, line, *member.second);
        }
    }

    [[nodiscard]] std::string text() const { return join(lines_, "\n") + '\n'; }

private:
    /// The line after the value whose key is on `line`.
    [[nodiscard]] std::size_t end_of(std::size_t line) const {
        const std::size_t indent = indent_of(lines_[line]);
        std::size_t end = line + 1;
        for (std::size_t at = end; at < lines_.size(); ++at) {
            const std::string_view text = trim(lines_[at]);
            const bool goes_on = text.starts_with("- ") || text.starts_with(']') || text.starts_with('}');
            if (!text.empty() && indent_of(lines_[at]) + (goes_on ? 1 : 0) > indent) {
                end = at + 1;
            } else if (has_content(lines_[at])) {
                break;
            }
        }
        return end;
    }

    void change_member(const Node& node, std::size_t line, const Json& change) {
        const std::size_t end = end_of(line);
        const std::size_t indent = indent_of(lines_[line]);
        const std::string_view opening =
            trim(std::string_view(lines_[line]).substr(0, comment_start(lines_[line])));
        const std::string_view last_word = opening.substr(opening.rfind(' ') + 1);
        std::size_t first = line + 1;
        while (first < end && !has_content(lines_[first])) {
            ++first;
        }
        const bool is_block = (opening.ends_with(':') || last_word.starts_with('&')) &&
                              (first == end || !one_of(trim(lines_[first]).front(), '{', '[', '*'));
        if (is_block && change.is_object() && node.kind != Node::Kind::text) {
            step_ = first < end ? indent_of(lines_[first]) - indent : step_;
            merge(node, line + 1, end, change, indent + step_);
            return;
        }
        const Json value = laid_over(plain_value(node), change);
        Strings fresh;
        if (is_block && change.is_array() && node.kind == Node::Kind::list) {
            for (std::size_t at = node.items.size(); at < value.size(); ++at) {
                fresh.push_back(std::string(indent_of(lines_[first]), ' ') + "- " + json_text(value[at]));
            }
            replace(end, end, fresh);
            return;
        }
        // The value is written anew. Its comments stay: the first line's in its place, and the others above.
        const bool is_literal = last_word.starts_with('|') || last_word.starts_with('>');
        for (std::size_t at = line + 1; at < end && !is_literal; ++at) {
            if (const auto comment = trim(std::string_view(lines_[at]).substr(comment_start(lines_[at])));
                !comment.empty()) {
                fresh.push_back(std::string(indent, ' ') + std::string(comment));
            }
        }
        Strings own = yaml_lines(node.key, value, indent, step_);
        own[0] += replace_all(lines_[line].substr(comment_start(lines_[line])), "\r", "");
        fresh.insert(fresh.end(), own.begin(), own.end());
        replace(line, end, fresh);
    }

    void replace(std::size_t begin, std::size_t end, Strings fresh) {
        for (std::string& line : fresh) {
            line += line_end_;
        }
        const auto at = lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(begin),
                                     lines_.begin() + static_cast<std::ptrdiff_t>(end));
        lines_.insert(at, fresh.begin(), fresh.end());
    }

    Strings lines_;
    std::string line_end_; // What comes before each line feed.
    std::size_t step_ = 2;
};

} // namespace

Result<std::string> with_yaml_changes(const std::string& bytes, const Json& changes) {
    return guarded([&] {
        FileText file = decode_file(bytes);
        const Node top = yaml_tree(file.text);
        const std::string line_end = file.is_crlf() ? "\r" : "";
        const Strings lines = split(file.text + (file.text.ends_with('\n') ? "" : line_end), '\n');
        const auto first = std::ranges::find_if(
            lines, [](const std::string& line) { return has_content(line) && trim(line) != "---"; });
        if (first != lines.end() && trim(*first).starts_with('{')) {
            throw bad_input(
                "it is all in braces, as JSON is, and only a file with one key to a line is edited");
        }
        const auto end =
            std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with("..."); });
        LineEditor editor(lines, line_end);
        editor.merge(top, 0, static_cast<std::size_t>(end - lines.begin()), changes,
                     first == lines.end() ? 0 : indent_of(*first));
        file.text = editor.text();
        const auto after = guarded([&] { return plain_value(yaml_tree(file.text)); });
        if (!after || !say_the_same(*after, laid_over(plain_value(top), changes))) {
            throw bad_input(
                "the edit would change other keys too, as it does where an anchor shares a value");
        }
        return encode_file(file).value();
    });
}

} // namespace loops::formats
