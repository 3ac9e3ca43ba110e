#include "mcp/tools.h"

#include "base/json.h"
#include "commands/operations.h"
#include "dispatcher/daemon.h"
#include "views/documents.h"

namespace loops::mcp {
namespace {

/// Not the files of settings, nor `remove`: what an assistant reads here was partly written by agents.
constexpr auto tool_names =
    names("status", "show", "summary", "diff", "changes", "logs", "search_logs", "cost", "roles", "add",
          "check", "submit", "unblock", "comment", "approve", "add_task", "duplicate", "assign", "edit",
          "run_next", "skip", "cancel", "budget", "allow", "sync", "archive", "unarchive", "pause", "resume");

/// A model's context is smaller than a browser's memory.
constexpr Bytes usual_diff_size = 64 * kib;
constexpr int usual_match_count = 50;

std::string description_of(const commands::Operation& operation) {
    std::string text = operation.summary + '.';
    if (one_of(operation.name, "add", "submit", "add_task", "duplicate")) {
        text += " Agents will spend money on it.";
    }
    if (operation.name == "allow") {
        text += " The host can then receive source code.";
    }
    return one_of(operation.name, "approve", "budget", "allow") ? text + " Only on the user's word." : text;
}

Json input_schema(const commands::Operation& operation) {
    Json schema{{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const commands::Input& input : operation.inputs) {
        Json& property = schema["properties"][input.name];
        property = {{"type", name_of(input.type)}, {"description", input.help}};
        if (input.type == commands::InputType::texts) {
            property["items"]["type"] = "string";
        }
        if (input.required) {
            schema["required"].push_back(input.name);
        }
    }
    return schema;
}

void fit_arguments(std::string_view name, Json& arguments) {
    if (arguments.is_null()) {
        arguments = Json::object();
    }
    if (!arguments.is_object()) {
        return;
    }
    if (member(arguments, "spec").is_object()) {
        arguments["spec"] = json_text(arguments["spec"], 1);
    }
    if (name == "diff") {
        arguments.emplace("bytes", usual_diff_size);
        arguments.emplace("brief", true);
    }
    if (name == "search_logs") {
        arguments.emplace("limit", usual_match_count);
    }
}

Json text_result(const std::string& text, bool is_error) {
    return {{"content", Json::array({{{"type", "text"}, {"text", text}}})}, {"isError", is_error}};
}

} // namespace

Json tool_list() {
    Json list = Json::array();
    for (const std::string_view name : tool_names) {
        const commands::Operation& operation = commands::operation_named(name);
        list.push_back({{"name", name},
                        {"description", description_of(operation)},
                        {"inputSchema", input_schema(operation)},
                        {"annotations",
                         {{"readOnlyHint", operation.impact == commands::Impact::reads},
                          {"destructiveHint", operation.impact == commands::Impact::destroys}}}});
    }
    return list;
}

bool is_tool(std::string_view name) { return has(tool_names, name); }

Json call_tool(const Home& home, std::string_view name, Json arguments) {
    fit_arguments(name, arguments);
    auto document =
        guarded([&] { return commands::perform(commands::operation_named(name), home, arguments); });
    if (!document) {
        return text_result(views::sendable(document.error().message()), true);
    }
    if (one_of(name, "status", "add", "submit") && !dispatcher::daemon_is_running(home)) {
        (*document)["warning"] = no_daemon_warning;
    }
    Json result = text_result(json_text(*document), false);
    result["structuredContent"] = std::move(*document);
    return result;
}

} // namespace loops::mcp
