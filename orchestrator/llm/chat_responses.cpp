// OpenAI's Responses format. Nothing is stored with the provider, so each request repeats every item.

#include "base/ids.h"
#include "llm/chat_wire.h"

namespace loops::llm {
namespace {

void add_responses_turn(Json& input, const ChatTurn& turn) {
    for (const ToolResult& result : turn.results) {
        const std::string text = (result.failed ? "Error: " : "") + result.text;
        input.push_back({{"type", "function_call_output"}, {"call_id", result.call_id}, {"output", text}});
    }
    if (!turn.verbatim.empty()) {
        for (const Json& item : Json::parse(turn.verbatim)) {
            input.push_back(item);
        }
        return;
    }
    Json content = turn.text;
    if (!turn.images.empty()) {
        content = Json::array();
        for (const ChatImage& image : turn.images) {
            content.push_back({{"type", "input_image"}, {"image_url", image.data_url()}, {"detail", "auto"}});
        }
        if (!turn.text.empty()) {
            content.push_back({{"type", "input_text"}, {"text", turn.text}});
        }
    }
    if (!turn.text.empty() || !turn.images.empty()) {
        input.push_back({{"type", "message"}, {"role", name_of(turn.speaker)}, {"content", content}});
    }
}

ChatStop responses_stop(const std::string& status, const std::string& reason) {
    if (one_of(status, "", "completed")) {
        return ChatStop::finished;
    }
    return status == "incomplete" && one_of(reason, "", "max_output_tokens") ? ChatStop::cut_off
                                                                             : ChatStop::garbled;
}

/// Adds an item of the output to the reply. Gives it as it is to be sent back, or null if it must not be.
Json take_responses_item(const Json& given, ChatReply& reply) {
    const std::string type = text_member(given, "type");
    if (type == "function_call") {
        const std::string id = text_member(given, "call_id");
        const ToolCall& call =
            reply.calls.emplace_back(ToolCall{id.empty() ? random_id(9) : id, text_member(given, "name"),
                                              arguments_text(member(given, "arguments"))});
        Json item = without_nulls(given);
        item.update({{"call_id", call.id}, {"arguments", json_text(sendable_arguments(call.arguments))}});
        return item;
    }
    if (type == "message") {
        Json item = without_nulls(given);
        item["content"] = Json::array();
        for (const Json& part : member(given, "content")) {
            const std::string text = part.is_string() ? part.get<std::string>() : text_member(part, "text");
            if (!text.empty()) {
                reply.text += text;
                item["content"].push_back(
                    {{"type", "output_text"}, {"text", text}, {"annotations", Json::array()}});
            }
        }
        return item["content"].empty() ? Json() : item;
    }
    // Reasoning that has only an id would send the provider looking for what it has not stored.
    const bool is_whole =
        !text_member(given, "encrypted_content").empty() || !member(given, "content").empty();
    return type == "reasoning" && is_whole ? without_nulls(given) : Json();
}

} // namespace

Json to_responses_request(const Chat& chat) {
    Json body{{"model", chat.model.name},
              {"max_output_tokens", chat.model.max_output},
              {"stream", true},
              {"store", false},
              {"instructions", chat.system}};
    for (const ChatTool& tool : chat.tools) {
        // Left to itself the provider makes a schema strict, and every argument in it required.
        body["tools"].push_back({{"type", "function"},
                                 {"name", tool.name},
                                 {"description", tool.description},
                                 {"parameters", Json::parse(tool.schema)},
                                 {"strict", false}});
    }
    for (const ChatTurn& turn : chat.turns) {
        add_responses_turn(body["input"], turn);
    }
    if (chat.cache) {
        body["prompt_cache_key"] = stable_hash(chat.system);
    }
    if (chat.forbid_calls) {
        body["tool_choice"] = "none";
    }
    if (chat.model.effort != Effort::unset) {
        body["reasoning"]["effort"] = name_of(chat.model.effort);
        // OpenAI sends its reasoning unasked, but Azure may not.
        body["include"].push_back("reasoning.encrypted_content");
    }
    if (!chat.reply_schema.empty()) {
        const Json schema = Json::parse(chat.reply_schema);
        body["text"]["format"] = {
            {"type", "json_schema"}, {"name", "reply"}, {"strict", true}, {"schema", schema}};
    }
    return body;
}

std::optional<ChatReply> from_responses_events(const Stream& stream) {
    const Json* response = nullptr;
    Json finished_items = Json::array();
    for (const Json& event : stream.events) {
        const std::string type = text_member(event, "type");
        if (type == "response.output_item.done") {
            finished_items.push_back(member(event, "item"));
        } else if (one_of(type, "response.completed", "response.incomplete", "response.failed")) {
            response = &member(event, "response");
        } else if (member(event, "output").is_array()) {
            response = &event;
        }
    }
    if (response == nullptr) {
        return std::nullopt;
    }
    const std::string status = text_member(*response, "status");
    const std::string reason = text_member(member(*response, "incomplete_details"), "reason");
    ChatReply reply{.stop = responses_stop(status, reason)};
    reply.tokens = reported_tokens(member(*response, "usage"), {"input_tokens", "output_tokens"});
    if (reply.stop == ChatStop::garbled) {
        reply.text = reason.empty() ? status : reason;
        return reply;
    }
    // Some servers leave items out of the last event, and others send no event for them.
    const Json& output = member(*response, "output");
    Json kept = Json::array();
    for (const Json& given : output.size() > finished_items.size() ? output : finished_items) {
        if (Json item = take_responses_item(given, reply); !item.is_null()) {
            kept.push_back(std::move(item));
        }
    }
    reply.verbatim = kept.empty() ? "" : json_text(kept);
    return reply;
}

} // namespace loops::llm
