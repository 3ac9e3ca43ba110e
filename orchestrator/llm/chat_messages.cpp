// Anthropic's Messages format.

#include "llm/chat_wire.h"

namespace loops::llm {
namespace {

Json messages_content(const ChatTurn& turn) {
    if (!turn.verbatim.empty()) {
        return Json::parse(turn.verbatim);
    }
    Json blocks = Json::array();
    for (const ToolResult& result : turn.results) {
        blocks.push_back({{"type", "tool_result"},
                          {"tool_use_id", result.call_id},
                          {"content", result.text},
                          {"is_error", result.failed}});
    }
    for (const ChatImage& image : turn.images) {
        const Json source{{"type", "base64"}, {"media_type", image.media_type}, {"data", image.base64}};
        blocks.push_back({{"type", "image"}, {"source", source}});
    }
    if (!turn.text.empty()) {
        blocks.push_back(text_part(turn.text));
    }
    return blocks;
}

ChatStop messages_stop(const std::string& reason) {
    if (reason == "max_tokens") {
        return ChatStop::cut_off;
    }
    if (reason == "model_context_window_exceeded") {
        return ChatStop::window_full;
    }
    return one_of(reason, "", "end_turn", "tool_use", "stop_sequence") ? ChatStop::finished
                                                                       : ChatStop::garbled;
}

/// A message as its events build it up.
struct StreamedMessage {
    std::map<Json, Json> blocks;           // By index.
    std::map<Json, std::string> arguments; // The tool calls' arguments, by the index of their block.
    Json usage = Json::object();
    std::string stop_reason;
    bool has_ended = false;

    void take(const Json& event) {
        const std::string type = text_member(event, "type");
        const Json& index = member(event, "index");
        const Json& delta = member(event, "delta");
        if (type == "message_start") {
            take_head(member(event, "message"));
        } else if (type == "content_block_start" && member(event, "content_block").is_object()) {
            blocks[index] = member(event, "content_block");
        } else if (type == "content_block_delta" && blocks.contains(index)) {
            arguments[index] += text_member(delta, "partial_json");
            for (const char* key : {"text", "thinking", "signature"}) {
                if (delta.contains(key)) {
                    append_text(blocks[index], key, text_member(delta, key));
                }
            }
        } else if (type == "message_delta") {
            take_head(event);
            stop_reason = text_member(delta, "stop_reason");
        } else if (member(event, "content").is_array()) {
            take_head(event);
            has_ended = true;
        }
        has_ended = has_ended || type == "message_stop" || !stop_reason.empty();
    }

    void take_head(const Json& message) {
        for (const Json& block : member(message, "content")) {
            if (block.is_object()) {
                blocks.emplace(blocks.size(), block);
            }
        }
        if (const Json& figures = member(message, "usage"); figures.is_object()) {
            usage.update(without_nulls(figures));
        }
        stop_reason = text_member(message, "stop_reason");
    }
};

} // namespace

Json to_messages_request(const Chat& chat) {
    Json body{{"model", chat.model.name}, {"max_tokens", chat.model.max_output}, {"stream", true}};
    body["system"].push_back(text_part(chat.system));
    for (const ChatTool& tool : chat.tools) {
        const Json schema = Json::parse(tool.schema);
        body["tools"].push_back(
            {{"name", tool.name}, {"description", tool.description}, {"input_schema", schema}});
    }
    for (const ChatTurn& turn : chat.turns) {
        body["messages"].push_back({{"role", name_of(turn.speaker)}, {"content", messages_content(turn)}});
    }
    if (chat.cache) {
        mark_for_cache(body["system"]);
        mark_for_cache(body["messages"].back()["content"]);
    }
    if (chat.forbid_calls) {
        body["tool_choice"] = {{"type", "none"}};
    }
    if (chat.model.effort != Effort::unset) {
        body["thinking"] = {{"type", "adaptive"}};
        body["output_config"]["effort"] = name_of(chat.model.effort);
    }
    if (!chat.reply_schema.empty()) {
        body["output_config"]["format"] = {{"type", "json_schema"},
                                           {"schema", Json::parse(chat.reply_schema)}};
    }
    return body;
}

std::optional<ChatReply> from_messages_events(const Stream& stream) {
    StreamedMessage message;
    for (const Json& event : stream.events) {
        message.take(event);
    }
    if (!message.has_ended) {
        return std::nullopt;
    }
    ChatReply reply{.stop = messages_stop(message.stop_reason)};
    reply.tokens = reported_tokens(message.usage, {"input_tokens", "cache_creation_input_tokens",
                                                   "cache_read_input_tokens", "output_tokens"});
    if (reply.stop == ChatStop::garbled) {
        reply.text = message.stop_reason;
        return reply;
    }
    Json kept = Json::array();
    for (auto& [index, block] : message.blocks) {
        const std::string type = text_member(block, "type");
        if (type == "text") {
            const std::string text = text_member(block, "text");
            if (trim(text).empty()) {
                continue; // A reply may hold a blank block, but a request may not.
            }
            reply.text += text;
        } else if (type == "tool_use") {
            const std::string& streamed = message.arguments[index];
            const std::string arguments =
                streamed.empty() ? arguments_text(member(block, "input")) : streamed;
            reply.calls.push_back({text_member(block, "id"), text_member(block, "name"), arguments});
            block["input"] = sendable_arguments(arguments);
        }
        kept.push_back(without_nulls(block));
    }
    reply.verbatim = kept.empty() ? "" : json_text(kept);
    return reply;
}

} // namespace loops::llm
