#include "guest/agent/model_call.h"

#include "base/json.h"
#include "llm/chat_errors.h"

#include <charconv>

namespace loops::guest::agent {
namespace {

struct Setback {
    Error error;
    bool may_pass = false;
    Duration retry_after{};
};

Post post_for(const std::string& body, const Assignment& assignment) {
    const Format format = assignment.model.format;
    Post post{assignment.base_url, {{"content-type", "application/json"}}, body};
    if (format == Format::messages) {
        post.url += "/v1/messages";
        post.headers["x-api-key"] = assignment.token;
        post.headers["anthropic-version"] = "2023-06-01";
    } else {
        post.url += format == Format::responses ? "/responses" : "/chat/completions";
        post.headers["authorization"] = "Bearer " + assignment.token;
    }
    return post;
}

Setback setback_of(Response response) {
    const bool passing = one_of(response.status, 408, 429) || response.status >= 500;
    const bool final =
        response.headers["x-should-retry"] == "false" || contains(response.body, "insufficient_quota");
    const std::string& wait = response.headers["retry-after"];
    int seconds = 0;
    std::from_chars(wait.data(), wait.data() + wait.size(), seconds);
    const std::string words = std::to_string(response.status) + ": " + llm::chat_error_text(response.body);
    return {Error("the model call failed with HTTP " + words), passing && !final, seconds * 1s};
}

std::variant<llm::ChatReply, Setback> judge_response(Format format, const Response& response) {
    if (llm::is_chat_too_long(response.status, response.body)) {
        return llm::ChatReply{.text = llm::chat_error_text(response.body),
                              .stop = llm::ChatStop::window_full};
    }
    if (response.status / 100 != 2) {
        return setback_of(response);
    }
    const auto reply = llm::parse_chat_reply(format, response.body);
    if (!reply) {
        return Setback{reply.error(), true};
    }
    return *reply;
}

std::variant<std::string, Setback> denial_in(const Response& response) {
    if (response.status != 200) {
        return setback_of(response);
    }
    const auto ruling = parse_json(response.body);
    if (!ruling || !member(*ruling, "denial").is_string()) {
        return Setback{Error("the gateway's ruling on a command is broken"), true};
    }
    return text_member(*ruling, "denial");
}

/// Repeats `send` through failures that may pass. `judge` makes a T or a Setback of each response.
template <typename T>
Result<T> patiently(const Assignment& assignment, const Effects& effects, const auto& send,
                    const auto& judge) {
    Duration waited{};
    for (Duration backoff = 500ms;; backoff = std::min<Duration>(backoff * 2, 30s)) {
        const Result<Response> sent = send();
        auto outcome =
            sent ? judge(*sent) : Setback{sent.error(), sent.error().kind() != ErrorKind::bad_input};
        if (auto* answer = std::get_if<T>(&outcome)) {
            return std::move(*answer);
        }
        const Setback& setback = std::get<Setback>(outcome);
        const Duration pause = std::max(backoff, setback.retry_after);
        waited += pause;
        const bool too_late = assignment.deadline && effects.now() + pause >= *assignment.deadline;
        if (!setback.may_pass || waited > retry_patience || too_late) {
            return setback.error;
        }
        effects.print("[retry in " + duration_text(pause) + "] " + setback.error.message());
        effects.sleep(pause);
    }
}

} // namespace

llm::ChatReply call_model(llm::Chat& chat, const Assignment& assignment, const Effects& effects) {
    const auto post = [&](const std::string& body) { return effects.post(post_for(body, assignment)); };
    const auto send = [&] {
        Strings dropped;
        auto response = llm::send_chat(chat, post, &dropped);
        if (!dropped.empty()) {
            effects.print("[the provider refused " + join(dropped, " and ") +
                          ", so the run goes on without]");
        }
        return response;
    };
    const auto judge = std::bind_front(judge_response, chat.model.format);
    return patiently<llm::ChatReply>(assignment, effects, send, judge).value();
}

Result<std::string> objection_to(const std::string& command, const Assignment& assignment,
                                 const Effects& effects) {
    const Post post{assignment.screening_url, {{"x-api-key", assignment.token}}, command};
    auto denial = patiently<std::string>(assignment, effects, [&] { return effects.post(post); }, denial_in);
    if (!denial || denial->empty()) {
        return denial;
    }
    return "Not run: " + *denial +
           ". Do not try to get the same effect by other means. Go on without it, and say so in your summary "
           "if it was needed.";
}

} // namespace loops::guest::agent
