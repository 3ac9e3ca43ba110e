#include "llm/chat.h"

#include "llm/chat_errors.h"
#include "llm/chat_wire.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace loops::llm {
namespace {

ChatTurn& open_user_turn(std::vector<ChatTurn>& turns) {
    if (turns.empty() || turns.back().speaker != Speaker::user) {
        turns.emplace_back();
    }
    return turns.back();
}

std::string image_type_of(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG\r\n")) {
        return "image/png";
    }
    if (bytes.starts_with("\xFF\xD8\xFF")) {
        return "image/jpeg";
    }
    if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) {
        return "image/gif";
    }
    return bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP" ? "image/webp" : "";
}

std::optional<ChatReply> reply_in(Format format, const Stream& stream) {
    switch (format) {
    case Format::messages: return from_messages_events(stream);
    case Format::responses: return from_responses_events(stream);
    case Format::chat_completions: break;
    }
    return from_completions_events(stream);
}

} // namespace

ChatModel chat_model(const Provider& provider, const std::string& name, std::optional<Effort> effort) {
    return {.format = provider.format,
            .name = name,
            .context_window = provider.context_window,
            .max_output = std::min(provider.max_output, provider.context_window / 2),
            .effort = effort.value_or(provider.effort),
            .needs_cache_marks = provider.is_openrouter && contains(name, "anthropic/")};
}

std::optional<ChatImage> chat_image(std::string_view bytes) {
    using boost::archive::iterators::base64_from_binary;
    using boost::archive::iterators::transform_width;
    using Encoder = base64_from_binary<transform_width<std::string_view::const_iterator, 6, 8>>;
    ChatImage image{image_type_of(bytes)};
    if (image.media_type.empty()) {
        return std::nullopt;
    }
    image.base64.assign(Encoder(bytes.begin()), Encoder(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
    return image;
}

void Chat::say(std::string_view text) {
    std::string& said = open_user_turn(turns).text;
    said.append(said.empty() ? "" : "\n\n").append(text);
}

void Chat::answer(ToolResult result) { open_user_turn(turns).results.push_back(std::move(result)); }

void Chat::show(ChatImage image) { open_user_turn(turns).images.push_back(std::move(image)); }

std::string chat_request(const Chat& chat) {
    switch (chat.model.format) {
    case Format::messages: return json_text(to_messages_request(chat));
    case Format::responses: return json_text(to_responses_request(chat));
    case Format::chat_completions: break;
    }
    return json_text(to_completions_request(chat));
}

Result<ChatReply> parse_chat_reply(Format format, std::string_view body) {
    const Stream stream = read_stream(body);
    ProviderRefusal refusal;
    for (const Json& event : stream.events) {
        refusal.read(event);
        if (const Json error = error_in(event); !error.is_null() && !refusal.reason()) {
            if (is_too_long(json_text(error))) {
                return ChatReply{.text = error_words(error), .stop = ChatStop::window_full};
            }
            return Error("the provider reported an error: " + error_words(error));
        }
    }
    if (const auto reason = refusal.reason()) {
        return ChatReply{.text = *reason, .stop = ChatStop::refused};
    }
    auto reply = reply_in(format, stream);
    if (!reply) {
        return Error("the provider's answer is not a model's whole reply: " + chat_error_text(body));
    }
    reply->text = without_reasoning(reply->text);
    return std::move(*reply);
}

std::string without_reasoning(std::string_view text) {
    text = trim(text);
    for (const std::string opening : {"<think>", "<thinking>", "<thought>", "<reasoning>", "[THINK]"}) {
        const std::string closing = opening.substr(0, 1) + '/' + opening.substr(1);
        const auto end = text.find(closing);
        // Some templates put the opening tag in the prompt, so the reply has only the closing one.
        const bool is_open =
            text.starts_with(opening) ||
            (end != std::string_view::npos && text.find(opening) > end &&
             (text.substr(end) == closing || text.substr(end + closing.size()).starts_with('\n')));
        if (is_open) {
            return end == std::string_view::npos ? "" : without_reasoning(text.substr(end + closing.size()));
        }
        // In the middle of a line, the tag is more likely something that the reply is about.
        if (const auto start = text.find('\n' + opening); start < end && end != std::string_view::npos) {
            return without_reasoning(
                std::string(text.substr(0, start)).append(text.substr(end + closing.size())));
        }
    }
    return std::string(text);
}

std::int64_t reported_tokens(const Json& usage, std::initializer_list<std::string_view> keys) {
    std::int64_t sum = 0;
    for (const std::string_view key : keys) {
        const Json& count = member(usage, key);
        sum += count.is_number_unsigned() ? count.get<std::uint32_t>() : 0;
    }
    return sum;
}

std::string arguments_text(const Json& arguments) {
    if (arguments.is_string()) {
        return arguments.get<std::string>();
    }
    return arguments.is_null() ? "" : json_text(arguments);
}

Json sendable_arguments(const std::string& arguments) {
    const Json parsed = parse_json(arguments).value_or(Json());
    return parsed.is_object() ? parsed : Json::object();
}

Json text_part(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

void mark_for_cache(Json& content) {
    if (content.is_string()) {
        content = Json::array({text_part(content.get<std::string>())});
    }
    content.back()["cache_control"] = {{"type", "ephemeral"}};
}

void append_text(Json& object, const std::string& key, const std::string& more) {
    Json& text = object[key];
    if (text.is_string()) {
        text.get_ref<std::string&>().append(more);
    } else {
        text = more;
    }
}

Json without_nulls(const Json& object) {
    Json kept = Json::object();
    for (const auto& [key, value] : object.items()) {
        if (!value.is_null()) {
            kept[key] = value;
        }
    }
    return kept;
}

} // namespace loops::llm
