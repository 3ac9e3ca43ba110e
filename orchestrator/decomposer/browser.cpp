#include "decomposer/browser.h"

#include "base/secrets.h"
#include "decomposer/survey.h"
#include "git/changes.h"
#include "llm/chat_arguments.h"
#include "llm/chat_lines.h"

#include "base/file_text.h"
#include <fmt/core.h>

namespace loops::decomposer {
namespace {

constexpr std::size_t longest_answer = 16 * kib;
constexpr Bytes most_searched = 256 * mib;

/// Without the ./ or / that models put before a path, or a slash after it.
std::string tree_path(const std::string& given) {
    std::string path = fs::path("/" + std::string(trim(given))).lexically_normal().relative_path();
    return path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
}

/// A long line is shown from a little before the match.
std::string excerpt_at(std::string_view line, std::size_t match) {
    constexpr std::size_t lead_in = 80;
    return match > lead_in ? "…" + one_line(tail(line, line.size() - match + lead_in)) : one_line(line);
}

} // namespace

std::vector<llm::ChatTool> Browser::tools() {
    return {
        {"list", "Lists the files under a folder of the repository.",
         R"({"type": "object", "properties": {"path": {"type": "string"}}})"},
        {"search", "Finds the lines that hold a text, in any letter case. It is plain text, not a pattern.",
         R"({"type": "object", "required": ["text"], "properties": {"text": {"type": "string"},
             "path": {"type": "string", "description": "A folder, a file, or a pattern such as *.py"}}})"},
        {"read", "Shows a file, or a range of its lines, with line numbers.",
         R"({"type": "object", "required": ["path"], "properties": {"path": {"type": "string"},
             "first_line": {"type": "integer"}, "lines": {"type": "integer"}}})"},
    };
}

llm::ToolResult Browser::run(const llm::ToolCall& call) {
    if (is_spent()) {
        return {call.id, "Your budget for reading is used up.", true};
    }
    ++calls_;
    const auto text = guarded([&] { return answer(call, std::min(left_, longest_answer)); });
    if (!text && text.error().kind() != ErrorKind::bad_input) {
        throw Error(text.error());
    }
    llm::ToolResult result{call.id, masked(printable(text ? *text : text.error().message())), !text};
    left_ -= std::min(left_, result.text.size());
    return result;
}

std::string Browser::answer(const llm::ToolCall& call, std::size_t limit) const {
    const llm::Arguments arguments(call.arguments);
    const std::string name = llm::tool_meant(call.name);
    const std::string path = tree_path(arguments.optional_text("path"));
    if (name == "list") {
        return list(path, limit);
    }
    if (name == "search") {
        return search(arguments.words("text"), path, limit);
    }
    if (name != "read") {
        throw bad_input("There is no tool named `" + call.name + "`. You can only list, search and read.");
    }
    const auto content = path.empty() ? std::nullopt : git::file_at(mirror_, commit_, path);
    if (!content) {
        throw bad_input("There is no such file. Find it with `list` or `search`.");
    }
    return llm::numbered_lines(decode_file(*content).text, llm::line_range(arguments), limit).value();
}

std::string Browser::list(const std::string& folder, std::size_t limit) const {
    Strings paths = git::list_files(mirror_, commit_);
    std::erase_if(paths, [&](const std::string& path) {
        return !folder.empty() && !(path + '/').starts_with(folder + '/');
    });
    return paths.empty() ? "There is no such folder." : layout_text(paths, limit);
}

std::string Browser::search(const std::string& text, const std::string& within, std::size_t limit) const {
    const std::string sought = lower(text);
    std::string found;
    Bytes searched = 0;
    const auto has_room = [&] { return found.size() < limit && searched < most_searched; };
    git::read_files(
        mirror_, commit_,
        [&](const std::string& path) { return within.empty() || path_matches(within, path); },
        [&](const std::string& path, const std::string& bytes) {
            searched += bytes.size();
            const std::string content = decode_file(bytes).text;
            const bool has_match = contains(lower(content), sought) && !has(content, '\0');
            for (std::size_t number = 0;
                 const std::string& line : has_match ? split(content, '\n') : Strings{}) {
                if (++number; has_room() && contains(lower(line), sought)) {
                    found +=
                        fmt::format("{}:{}: {}\n", path, number, excerpt_at(line, lower(line).find(sought)));
                }
            }
            return has_room();
        });
    if (!has_room()) {
        return found + "[The search stopped here. Narrow it with `path`, or a longer text.]";
    }
    return found.empty() ? "No line holds that text." : found;
}

} // namespace loops::decomposer
