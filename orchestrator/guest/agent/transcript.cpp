#include "guest/agent/transcript.h"

#include "llm/chat_arguments.h"

namespace loops::guest::agent {
namespace {

/// The first and last lines of `text`, each of a bounded length, with `indent` between them.
std::string excerpt(std::string_view text, const std::string& indent) {
    constexpr std::ptrdiff_t from_each_end = 12;
    constexpr std::size_t longest_line = 400;
    Strings lines = split(trim(text), '\n');
    if (const auto surplus = std::ssize(lines) - 2 * from_each_end; surplus > 1) {
        lines.erase(lines.begin() + from_each_end + 1, lines.end() - from_each_end);
        lines[from_each_end] = "[... " + std::to_string(surplus) + " lines ...]";
    }
    for (std::string& line : lines) {
        if (line.size() > longest_line) {
            line = std::string(head(line, longest_line)) + "…";
        }
    }
    return join(lines, '\n' + indent);
}

std::string call_heading(const llm::ToolCall& call) {
    const llm::Arguments arguments(call.arguments);
    if (call.name == "bash") {
        return "$ " + excerpt(arguments.command(), "> ");
    }
    return call.name + ' ' +
           one_line(arguments.optional_text("path") + arguments.optional_text("status") +
                    arguments.optional_text("text"));
}

} // namespace

void Transcript::add(std::string_view text) {
    effects_.print(text);
    kept_.append(text).append("\n");
    if (kept_.size() > 2 * mib) {
        kept_ = std::string(latest(1 * mib));
    }
}

void Transcript::add(const llm::ToolCall& call) {
    const auto heading = guarded([&] { return call_heading(call); });
    add(heading ? *heading : call.name + ' ' + one_line(call.arguments));
}

void Transcript::add(const llm::ToolResult& result) {
    add((result.failed ? "  error: " : "  ") + excerpt(result.text, "  "));
}

} // namespace loops::guest::agent
