#include "formats/littleclip.h"

#include "base/json.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

constexpr std::string_view output_key = "\"output\"";
constexpr Usd highest_reported_cost = 1e6; // Keeps sums finite.

/// JavaScript's `slice` can cut a character in two, and JSON.stringify then escapes the half.
std::string without_lone_surrogates(std::string text) {
    const auto is_half = [&](std::size_t at, std::string_view digits) {
        return at + 6 <= text.size() && lower(std::string_view(text).substr(at, 3)) == "\\ud" &&
               contains(digits, {&text[at + 3], 1});
    };
    for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
        if (is_half(at, "89abAB") && is_half(at + 6, "cdefCDEF")) {
            at += 6;
        } else if (is_half(at, "89abcdefABCDEF")) {
            text.replace(at, 6, "\\ufffd");
        }
    }
    return text;
}

/// The object that opens `text`, by its braces alone; "" if it does not close.
std::string_view balanced_object(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size() && depth <= max_spec_depth; ++at) {
        const char letter = text[at];
        if (quoted && letter == '\n') {
            break;
        }
        if (quoted) {
            at += letter == '\\' ? 1 : 0;
            quoted = letter != '"';
        } else if (letter == '}' && --depth == 0) {
            return text.substr(0, at + 1);
        } else {
            quoted = letter == '"';
            depth += letter == '{' ? 1 : 0;
        }
    }
    return {};
}

Json last_line_with_output(std::string_view text) {
    while (!text.empty()) {
        const std::size_t start = text.rfind('\n') + 1;
        const std::string_view line = trim(text.substr(start));
        if (line.starts_with('{') && line.ends_with('}') && contains(line, output_key)) {
            if (auto object = parse_json(line); object && object->contains("output")) {
                return std::move(*object);
            }
        }
        text = text.substr(0, start == 0 ? 0 : start - 1);
    }
    return {};
}

/// Only outermost objects count: an agent that logs its input prints other tasks' outputs.
Json last_object_with_output(std::string_view text) {
    Json last;
    for (auto at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
        const std::size_t next = text.find_first_not_of(" \t\n", at + 1);
        if (next == std::string_view::npos || text[next] != '"') {
            continue;
        }
        const std::string_view span = balanced_object(text.substr(at));
        if (auto object = contains(span, output_key) ? parse_json(span) : Result<Json>(Json());
            object && !span.empty()) {
            at += span.size() - 1;
            if (object->contains("output")) {
                last = std::move(*object);
            }
        }
    }
    return last;
}

std::string optional_text(const Json& object, std::string_view key, std::string_view path = "") {
    if (const Json& value = member(object, key); !value.is_null() && !value.is_string()) {
        throw bad_input(fmt::format("\"{}{}\" must be a string", path, key));
    }
    return text_member(object, key);
}

Usd reported_cost(const Json& output) {
    const Json& cost = member(output, "cost");
    if (!cost.is_null() && !cost.is_number()) {
        throw bad_input("\"cost\" must be a number");
    }
    return cost.is_null() ? 0 : std::clamp(cost.get<Usd>(), 0.0, highest_reported_cost);
}

std::vector<TaskSpec> next_tasks(const Json& list) {
    if (!list.is_null() && !list.is_array()) {
        throw bad_input("\"next_tasks\" must be a list");
    }
    std::vector<TaskSpec> tasks;
    for (const Json& entry : list) {
        const std::string path = fmt::format("next_tasks[{}].", tasks.size());
        const bool parked = lower(optional_text(entry, "status", path)) == "backlog";
        tasks.push_back({.title = one_line(optional_text(entry, "title", path), max_title_size),
                         .body = optional_text(entry, "body", path),
                         .assignee = parked ? "" : lower(trim(optional_text(entry, "agent", path))),
                         .loose = true});
        if (tasks.back().title.empty()) {
            throw bad_input(fmt::format("\"{}title\" is missing", path));
        }
    }
    return tasks;
}

AgentResult result_in_output(const Json& output) {
    if (output.is_null()) {
        throw bad_input("it printed no JSON object with an \"output\"");
    }
    if (!member(output, "output").is_string()) {
        throw bad_input("\"output\" must be a string");
    }
    AgentResult result{.summary = text_member(output, "output"),
                       .tasks = next_tasks(member(output, "next_tasks")),
                       .message = optional_text(output, "message"),
                       .changed_checks = optional_text(output, "changed_checks")};
    const std::string status = lower(optional_text(output, "status"));
    if (!result.tasks.empty() || one_of(status, "", "done")) {
        return result;
    }
    if (one_of(status, "doing", "todo")) {
        result.run_again = true;
    } else if (one_of(status, "error", "backlog")) {
        result.status = status == "error" ? ResultStatus::failed : ResultStatus::blocked;
    } else {
        throw bad_input(
            fmt::format(R"("status" must be done, doing or error, not "{}")", one_line(status, 40)));
    }
    return result;
}

} // namespace

AgentOutput parse_agent_output(std::string_view printed) {
    const std::string text = printable(printed.substr(printed.starts_with("\uFEFF") ? 3 : 0));
    const std::string mended = without_lone_surrogates(text);
    Json found = last_line_with_output(mended);
    if (found.is_null()) {
        found = last_object_with_output(mended);
    }
    AgentOutput output;
    const auto read = guarded([&] {
        output.cost = reported_cost(found);
        output.result = result_in_output(found);
    });
    if (!read) {
        output.result = {.status = ResultStatus::failed, .summary = std::string(trim(text))};
        output.fault = read.error().message();
    }
    return output;
}

} // namespace loops::formats
