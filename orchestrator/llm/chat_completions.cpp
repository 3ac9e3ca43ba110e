// OpenAI's Chat Completions format, which most other servers speak too, each in its own way.

#include "llm/chat_wire.h"

namespace loops::llm {
namespace {

constexpr std::array reasoning_keys{"reasoning_content", "reasoning", "reasoning_details"};

/// DeepSeek wants `reasoning_content` in every turn of the model's, once one has it.
void add_assistant_words(Json& messages, const std::string& text) {
    const bool reasons =
        std::ranges::any_of(messages, [](const Json& one) { return one.contains("reasoning_content"); });
    Json& message = messages.emplace_back(Json{{"role", "assistant"}, {"content", text}});
    if (reasons) {
        message["reasoning_content"] = " ";
    }
}

void add_user_words(Json& messages, const ChatTurn& turn) {
    if (!turn.results.empty()) {
        // Mistral, and the templates of many local models, refuse a user's turn straight after a tool's.
        add_assistant_words(messages, "I have the results.");
    }
    Json parts = Json::array();
    for (const ChatImage& image : turn.images) {
        parts.push_back({{"type", "image_url"}, {"image_url", {{"url", image.data_url()}}}});
    }
    parts.push_back(text_part(turn.text.empty() ? "Here is the image." : turn.text));
    messages.push_back({{"role", "user"}, {"content", turn.images.empty() ? Json(turn.text) : parts}});
}

void add_completions_turn(Json& messages, const ChatTurn& turn, const Chat& chat) {
    for (const ToolResult& result : turn.results) {
        const std::string text = (result.failed ? "Error: " : "") + result.text;
        messages.push_back({{"role", "tool"}, {"tool_call_id", result.call_id}, {"content", text}});
    }
    if (!turn.verbatim.empty()) {
        Json& message = messages.emplace_back(Json::parse(turn.verbatim));
        for (const char* key : reasoning_keys) {
            if (!chat.repeats_reasoning) {
                message.erase(key);
            }
        }
    } else if (turn.speaker == Speaker::assistant) {
        add_assistant_words(messages, turn.text);
    } else if (!turn.text.empty() || !turn.images.empty()) {
        add_user_words(messages, turn);
    }
}

} // namespace

Json to_completions_request(const Chat& chat) {
    const ChatModel& model = chat.model;
    Json body{{"model", model.name}, {completions_limit_key(model.name), model.max_output}, {"stream", true}};
    for (const ChatTool& tool : chat.tools) {
        const Json function{
            {"name", tool.name}, {"description", tool.description}, {"parameters", Json::parse(tool.schema)}};
        body["tools"].push_back({{"type", "function"}, {"function", function}});
    }
    body["messages"].push_back({{"role", "system"}, {"content", chat.system}});
    for (const ChatTurn& turn : chat.turns) {
        add_completions_turn(body["messages"], turn, chat);
    }
    if (chat.cache && model.needs_cache_marks) {
        mark_for_cache(body["messages"].front()["content"]);
        mark_for_cache(body["messages"].back()["content"]);
    }
    if (chat.forbid_calls) {
        body["tool_choice"] = "none";
    }
    if (model.effort != Effort::unset) {
        body["reasoning_effort"] = name_of(model.effort);
    }
    // With a schema, vLLM and Ollama never call a tool, and say nothing of it.
    if (!chat.reply_schema.empty() && (chat.tools.empty() || chat.forbid_calls)) {
        const Json schema{{"name", "reply"}, {"strict", true}, {"schema", Json::parse(chat.reply_schema)}};
        body["response_format"] = {{"type", "json_schema"}, {"json_schema", schema}};
    }
    return body;
}

} // namespace loops::llm
