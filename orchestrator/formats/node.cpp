#include "formats/node.h"

#include "base/encoding.h"
#include "model/spec.h"

#include <fmt/core.h>
#include <map>

namespace loops::formats {
namespace {

/// What a tree may take in memory. It stops YAML aliases that multiply one another.
constexpr Bytes max_tree_weight = 8 * max_spec_size;
constexpr std::size_t max_object_keys = 10'000;

bool is_utf8(std::string_view text) {
    const std::string_view replacement = "\uFFFD";
    return !contains(printable(replace_all(std::string(text), replacement, "?")), replacement);
}

void require_utf8(std::string_view text) {
    if (is_utf8(text)) {
        return;
    }
    std::size_t start = 0;
    for (auto end = text.find('\n');
         end != std::string_view::npos && is_utf8(text.substr(start, end - start));
         end = text.find('\n', start)) {
        start = end + 1;
    }
    // A writer may have stopped inside the last character.
    const bool cut = is_utf8(head(text, text.size() - 1));
    throw fault_at(line_at(text, start), "this is not UTF-8 text; save the file as UTF-8",
                   cut ? ErrorKind::incomplete : ErrorKind::bad_input);
}

/// Text that was copied from a chat keeps its Markdown fence. Its lines keep their numbers.
std::string unfenced(std::string text) {
    const std::string_view fence = "```";
    if (trim(text).starts_with(fence)) {
        const auto start = text.find(fence);
        text.erase(start, text.find('\n', start) - start);
        text.resize(trim(text).ends_with(fence) ? text.rfind(fence) : text.size());
    }
    return text;
}

void require_unique_keys(const Node& object) {
    std::map<std::string_view, int> lines;
    for (const Node& item : object.items) {
        if (const auto [first, is_new] = lines.emplace(item.key, item.line); !is_new) {
            throw fault_at(item.line,
                           fmt::format("the key \"{}\" is already given on line {}; keep one of them",
                                       one_line(item.key, 80), first->second));
        }
    }
}

Error too_deep(int line) {
    return fault_at(line,
                    fmt::format("values are nested deeper than the limit of {} levels", max_spec_depth));
}

std::size_t weight_of(const Node& node, std::size_t depth) {
    if (depth > max_spec_depth) {
        throw too_deep(node.line);
    }
    std::size_t weight = sizeof(Node) + node.key.size() + node.text.size();
    for (const Node& item : node.items) {
        weight += weight_of(item, depth + 1);
    }
    return weight;
}

} // namespace

Error fault_at(int line, const std::string& message, ErrorKind kind) {
    return Error(line == 0 ? message : fmt::format("line {}: {}", line, message), kind);
}

int line_at(std::string_view text, std::size_t offset) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::string source_text(std::string_view text) {
    if (text.size() > max_spec_size) {
        throw bad_input("the file is larger than the limit of " + size_text(max_spec_size));
    }
    const auto decoded = decoded_text(text);
    if (!decoded) {
        throw fault_at(1, decoded.error().message() + "; save the file as UTF-8", decoded.error().kind());
    }
    text = *decoded;
    const auto nul = text.find('\0');
    if (nul < 2) {
        throw fault_at(1,
                       "this is binary data, or UTF-16 with no byte order mark; save the file as UTF-8 text");
    }
    if (nul != std::string_view::npos) {
        throw fault_at(line_at(text, nul), "there is a NUL byte here; remove it");
    }

    std::string clean = replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n");
    require_utf8(clean);
    return unfenced(std::move(clean));
}

void TreeBuilder::open(Node container) {
    if (levels_.size() >= max_spec_depth) {
        throw too_deep(container.line);
    }
    count(container);
    levels_.push_back({std::move(container)});
}

Node TreeBuilder::close() {
    Node container = std::move(levels_.back().container);
    levels_.pop_back();
    if (container.kind == Node::Kind::object) {
        require_unique_keys(container);
    }
    return container;
}

void TreeBuilder::count(const Node& value) {
    weight_ += weight_of(value, levels_.size());
    if (weight_ > max_tree_weight) {
        throw fault_at(value.line, "the file holds too many values; split it or shorten it");
    }
}

void TreeBuilder::add(Node value) {
    if (levels_.empty()) {
        root_ = std::move(value);
        return;
    }
    Level& level = levels_.back();
    if (level.key) {
        value.key = *std::exchange(level.key, std::nullopt);
        value.line = level.key_line;
    }
    level.container.items.push_back(std::move(value));
}

void TreeBuilder::set_key(std::string key, int line) {
    if (levels_.back().container.items.size() >= max_object_keys) {
        throw fault_at(line, fmt::format("an object has more keys than the limit of {}", max_object_keys));
    }
    levels_.back().key = std::move(key);
    levels_.back().key_line = line;
}

bool TreeBuilder::wants_key() const {
    return !levels_.empty() && levels_.back().container.kind == Node::Kind::object && !levels_.back().key;
}

} // namespace loops::formats
