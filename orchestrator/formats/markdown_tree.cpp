#include "formats/node.h"

namespace loops::formats {
namespace {

struct Heading {
    std::size_t line = 0; // Counted from zero.
    std::size_t size = 1; // In lines: an underlined one has two.
    std::string text;
};

bool is_run_of(std::string_view line, char sign) {
    return trim(line).size() >= 3 && trim(line).find_first_not_of(sign) == std::string_view::npos;
}

/// What follows the # signs, or "" if the line is no heading.
std::string_view hash_heading(std::string_view line) {
    const auto level = line.find_first_not_of('#');
    if (level == 0 || level > 6 || !one_of(line[level], ' ', '\t')) {
        return {};
    }
    const std::string_view text = trim(line.substr(level));
    const auto last = text.find_last_not_of('#');
    // Signs at the end only close the heading if a space sets them apart, as it does not in "C#".
    return last != std::string_view::npos && text[last] == ' ' ? trim(text.substr(0, last)) : text;
}

/// The last line of the code block or comment that opens at `at`, or `at` itself if none does.
std::size_t end_of_block(const Strings& lines, std::size_t at) {
    const std::string_view opening = trim(lines[at]);
    if (opening.starts_with("<!--")) {
        while (at + 1 < lines.size() && !contains(lines[at], "-->")) {
            ++at;
        }
    } else if (opening.starts_with("```") || opening.starts_with("~~~")) {
        const std::size_t length = std::min(opening.find_first_not_of(opening[0]), opening.size());
        const auto closes = [&](const std::string& line) {
            return is_run_of(line, opening[0]) && trim(line).size() >= length;
        };
        const auto end = std::find_if(lines.begin() + static_cast<long>(at) + 1, lines.end(), closes);
        at = std::min(static_cast<std::size_t>(end - lines.begin()), lines.size() - 1);
    }
    return at;
}

std::optional<Heading> first_heading(const Strings& lines, std::size_t from) {
    for (std::size_t at = from; at < lines.size(); at = end_of_block(lines, at) + 1) {
        const std::string& line = lines[at];
        if (line.starts_with("    ") || trim(line).empty() || end_of_block(lines, at) != at) {
            continue;
        }
        if (const std::string_view text = hash_heading(trim(line)); !text.empty()) {
            return Heading{at, 1, std::string(text)};
        }
        const bool is_prose = !one_of(line.substr(0, 2), "- ", "* ", "+ ", "> ", "<!");
        if (is_prose && at + 1 < lines.size() &&
            (is_run_of(lines[at + 1], '=') || is_run_of(lines[at + 1], '-'))) {
            return Heading{at, 2, line};
        }
    }
    return std::nullopt;
}

const Node* member_named(const Node& object, std::string_view key) {
    const auto found =
        std::ranges::find_if(object.items, [&](const Node& item) { return lower(trim(item.key)) == key; });
    return found == object.items.end() ? nullptr : &*found;
}

void add_text(Node& object, const std::string& key, std::size_t line, const std::string& text) {
    if (const Node* given = member_named(object, key)) {
        throw fault_at(given->line,
                       key + ": the text under the front matter gives this too; keep one of them");
    }
    object.items.push_back(
        {.kind = Node::Kind::text, .line = static_cast<int>(line) + 1, .key = key, .text = text});
}

} // namespace

Node markdown_tree(std::string_view text) {
    Strings lines = split(source_text(text), '\n');
    const auto is_fence = [](const std::string& line) {
        return line.starts_with("---") && trim(line) == "---";
    };
    const auto opening =
        std::ranges::find_if(lines, [](const std::string& line) { return !trim(line).empty(); });
    if (opening == lines.end() || !is_fence(*opening)) {
        // Without this rule, a README that strays into the queue would be planned and paid for.
        throw fault_at(
            1, "a Markdown spec begins with front matter: a line of ---, keys such as repo, and --- again");
    }
    const auto closing = std::find_if(opening + 1, lines.end(), is_fence);
    if (closing == lines.end()) {
        throw fault_at(1, "the front matter is never closed; end it with a line of ---");
    }
    Node top = yaml_tree(join({lines.begin(), closing}, "\n"), Hashes::strict);
    if (!one_of(top.kind, Node::Kind::object, Node::Kind::null)) {
        throw fault_at(top.line, "the front matter must be keys and values, such as `repo: URL`");
    }
    top.kind = Node::Kind::object;
    const std::size_t start = static_cast<std::size_t>(closing - lines.begin()) + 1;
    const auto heading = first_heading(lines, start);
    if (heading && member_named(top, "title") == nullptr && member_named(top, "parent_title") == nullptr) {
        add_text(top, "title", heading->line, heading->text);
        const auto first = lines.begin() + static_cast<std::ptrdiff_t>(heading->line);
        lines.erase(first, first + static_cast<std::ptrdiff_t>(heading->size));
    }
    const std::string body = join({lines.begin() + static_cast<std::ptrdiff_t>(start), lines.end()}, "\n");
    if (!trim(body).empty()) {
        add_text(top, "body", start, body);
    }
    return top;
}

} // namespace loops::formats
