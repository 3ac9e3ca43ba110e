// Puts a reply of Chat Completions together from its chunks.

#include "base/ids.h"
#include "llm/chat_wire.h"

namespace loops::llm {
namespace {

struct StreamedCall {
    Json index;
    ToolCall call;
    Json extra_content; // Gemini's signature, which it wants back.
};

ChatStop completions_stop(const std::string& reason) {
    if (one_of(reason, "length", "model_length", "max_tokens")) {
        return ChatStop::cut_off;
    }
    const bool is_known = one_of(reason, "", "stop", "tool_calls", "tool_call", "function_call", "eos",
                                 "eos_token", "end_turn", "tool_use", "stop_sequence");
    return is_known ? ChatStop::finished : ChatStop::garbled;
}

/// Mistral gives a list of parts, with its thinking among them.
std::string completions_text(const Json& content) {
    if (content.is_string()) {
        return content.get<std::string>();
    }
    std::string text;
    for (const Json& part : content) {
        text += text_member(part, "type") == "text" ? text_member(part, "text") : "";
    }
    return text;
}

class StreamedChoice {
public:
    void take(const Json& delta) {
        text_ += completions_text(member(delta, "content"));
        for (const char* key : {"reasoning_content", "reasoning"}) {
            if (member(delta, key).is_string()) {
                append_text(echoed_, key, text_member(delta, key));
            }
        }
        for (const Json& detail : member(delta, "reasoning_details")) {
            take_detail(detail);
        }
        if (const Json& extra = member(delta, "extra_content"); extra.is_object()) {
            echoed_["extra_content"] = extra;
        }
        const Json& calls = member(delta, "tool_calls");
        for (const Json& part : calls) {
            take_call(part, calls.size() > 1);
        }
    }

    void fill(ChatReply& reply) {
        reply.text = text_;
        Json message{{"role", "assistant"},
                     {"content", text_.empty() && !calls_.empty() ? Json() : Json(text_)}};
        if (echoed_.contains("reasoning_details")) {
            echoed_.erase("reasoning"); // OpenRouter gives the same text under both.
        }
        message.update(echoed_);
        for (auto& [index, call, extra_content] : calls_) {
            const bool is_taken = std::ranges::find(reply.calls, call.id, &ToolCall::id) != reply.calls.end();
            call.id = call.id.empty() || is_taken ? random_id(9) : call.id; // Mistral takes no other length.
            const Json function{{"name", call.name},
                                {"arguments", json_text(sendable_arguments(call.arguments))}};
            message["tool_calls"].push_back(without_nulls({{"id", call.id},
                                                           {"type", "function"},
                                                           {"function", function},
                                                           {"extra_content", extra_content}}));
            reply.calls.push_back(call);
        }
        reply.verbatim = json_text(message);
    }

private:
    /// OpenRouter sends one block of thinking in pieces, and its signature fits only the whole.
    void take_detail(const Json& detail) {
        if (!detail.is_object()) {
            return;
        }
        Json& details = echoed_["reasoning_details"];
        if (details.empty() || detail.contains("data") ||
            member(details.back(), "type") != member(detail, "type") ||
            member(details.back(), "index") != member(detail, "index")) {
            details.push_back(detail);
            return;
        }
        for (const auto& [key, value] : detail.items()) {
            if (one_of(key, "text", "summary")) {
                append_text(details.back(), key, text_member(detail, key));
            } else if (!value.is_null() && value != Json("")) {
                details.back()[key] = value;
            }
        }
    }

    /// Gemini gives no index, and Ollama has given every call the same one, so a new id also begins a call.
    void take_call(const Json& part, bool is_one_of_several) {
        const Json& index = member(part, "index");
        const std::string id = text_member(part, "id");
        const std::string name = text_member(member(part, "function"), "name");
        const auto is_other_than = [&](const ToolCall& known) {
            return !name.empty() && !known.name.empty() &&
                   ((!id.empty() && id != known.id) || (index.is_null() && is_one_of_several) ||
                    bool(parse_json(known.arguments)));
        };
        const auto latest = std::find_if(calls_.rbegin(), calls_.rend(), [&](const StreamedCall& known) {
            return index.is_null() || index == known.index;
        });
        const bool continues = latest != calls_.rend() && !is_other_than(latest->call);
        StreamedCall& target = continues ? *latest : calls_.emplace_back(StreamedCall{index});
        target.call.id = target.call.id.empty() ? id : target.call.id;
        target.call.name = name.empty() ? target.call.name : name;
        target.call.arguments += arguments_text(member(member(part, "function"), "arguments"));
        if (part.contains("extra_content")) {
            target.extra_content = member(part, "extra_content");
        }
    }

    std::string text_;
    Json echoed_ = Json::object();
    std::vector<StreamedCall> calls_;
};

} // namespace

std::optional<ChatReply> from_completions_events(const Stream& stream) {
    StreamedChoice choice;
    ChatReply reply;
    std::string reason;
    bool has_message = false;
    for (const Json& event : stream.events) {
        reply.tokens = std::max(
            reply.tokens, reported_tokens(member(event, "usage"), {"prompt_tokens", "completion_tokens"}));
        const Json& choices = member(event, "choices");
        if (!choices.is_array() || choices.empty() || !choices[0].is_object()) {
            continue;
        }
        const Json& delta = member(choices[0], "delta");
        choice.take(delta.is_object() ? delta : member(choices[0], "message"));
        has_message = true;
        if (const std::string given = text_member(choices[0], "finish_reason"); !given.empty()) {
            reason = given;
        }
    }
    if (!has_message || (reason.empty() && !stream.is_closed)) {
        return std::nullopt;
    }
    reply.stop = completions_stop(lower(reason));
    if (reply.stop == ChatStop::garbled) {
        reply.text = reason;
    } else {
        choice.fill(reply);
    }
    return reply;
}

} // namespace loops::llm
