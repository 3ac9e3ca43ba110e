#include "llm/usage.h"

#include <doctest/doctest.h>

using namespace loops;
using llm::Route;

namespace {

llm::UsageReader read_events(Route route, const Strings& events, std::size_t step = 7) {
    std::string text = ": a comment\r\n\r\n";
    for (const std::string& event : events) {
        text += "event: e\r\ndata: " + event + "\r\n\r\n";
    }
    llm::UsageReader reader(route);
    for (std::size_t at = 0; at < text.size(); at += step) {
        reader.feed(std::string_view(text).substr(at, step));
    }
    reader.finish();
    return reader;
}

const std::string message_start_event =
    R"({"type": "message_start", "message": {"usage": {"input_tokens": 10, "output_tokens": 1,)"
    R"("cache_read_input_tokens": 30, "cache_creation_input_tokens": 25,)"
    R"("cache_creation": {"ephemeral_5m_input_tokens": 20, "ephemeral_1h_input_tokens": 5}}}})";

} // namespace

TEST_CASE("Messages usage is cumulative, wherever the stream is cut into chunks") {
    for (std::size_t step = 1; step < 60; step += 3) {
        const auto reader =
            read_events(Route::messages,
                        {message_start_event,
                         R"({"type": "message_delta", "usage": {"output_tokens": 7, "input_tokens": null}})",
                         R"({"type": "message_stop"})"},
                        step);
        CHECK(reader.usage() == Usage{10, 7, 20, 5, 30});
        CHECK(reader.has_ended());
    }
}

TEST_CASE("OpenAI's input count is split into its classes") {
    CHECK(
        read_events(
            Route::completions,
            {R"({"choices": [{"finish_reason": "stop"}], "usage": null})",
             R"({"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 109,)"
             R"("prompt_tokens_details": {"cached_tokens": 60}}})",
             "[DONE]"})
            .usage() == Usage{.input = 40, .output = 9, .cache_read = 60});
    CHECK(
        read_events(
            Route::responses,
            {R"({"type": "response.incomplete", "response": {"error": null, "usage": {"input_tokens": 100,)"
             R"("output_tokens": 5, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}}}})"})
            .usage() == Usage{.input = 10, .output = 5, .cache_write = 30, .cache_read = 60});
}

TEST_CASE("usage is unknown, not zero, until the final figures come") {
    CHECK_FALSE(read_events(Route::messages, {message_start_event}).usage());
    CHECK_FALSE(
        read_events(Route::completions, {R"({"choices": [{}], "usage": {"prompt_tokens": 9}})"}).usage());
    CHECK_FALSE(read_events(Route::completions, {R"({"choices": [{}]})", "[DONE]"}).usage());
    for (const char* body : {"<html>", "[]", R"({"usage": {"input_tokens": 0, "output_tokens": -4}})"}) {
        llm::UsageReader reader(Route::messages);
        reader.read_whole(body);
        CHECK_FALSE(reader.usage());
        CHECK(reader.has_begun() == contains(body, "usage"));
    }
}

TEST_CASE("an error inside a stream is seen, and whether the model had begun") {
    const std::string overloaded = R"({"type": "error", "error": {"type": "overloaded_error"}})";
    CHECK(read_events(Route::messages, {overloaded}).fault()->cause == PauseCause::overloaded);
    CHECK_FALSE(read_events(Route::messages, {overloaded}).has_begun());
    CHECK(read_events(Route::messages, {message_start_event, overloaded}).has_begun());
    const auto failed = read_events(
        Route::responses,
        {R"({"type": "response.created", "response": {"error": null}})",
         R"({"type": "response.failed", "response": {"error": {"code": "rate_limit_exceeded"}}})"});
    CHECK(failed.fault()->cause == PauseCause::rate_limit);
    CHECK_FALSE(failed.has_begun());
    CHECK_FALSE(read_events(Route::responses, {R"({"type": "error", "code": "context_length_exceeded"})"})
                    .fault()
                    ->cause);
}

TEST_CASE("a provider's error is sorted by whose fault it is") {
    const auto trouble = [](int status, const char* body) {
        return llm::fault_of(HttpReply{status, {}, body}).cause;
    };
    CHECK_FALSE(trouble(429, R"({"error": {"message": "Request too large for this model"}})"));
    CHECK(trouble(429, "") == PauseCause::rate_limit);
    CHECK(trouble(429, R"({"error": {"code": "insufficient_quota"}})") == PauseCause::no_credit);
    CHECK(trouble(400, R"({"error": {"message": "Your credit balance is too low"}})") ==
          PauseCause::no_credit);
    CHECK(trouble(529, "<html>") == PauseCause::overloaded);
    CHECK(trouble(401, "") == PauseCause::bad_key);
    CHECK(trouble(403, R"({"error": {"code": "model_not_found"}})") == PauseCause::unknown_model);
    CHECK(trouble(404, R"({"error": "model 'm' not found"})") == PauseCause::unknown_model);
    CHECK(trouble(301, "") == PauseCause::unreachable);
    CHECK_FALSE(trouble(400, R"({"error": {"message": "prompt is too long"}})"));
    CHECK_FALSE(trouble(413, ""));
    CHECK(llm::fault_of(HttpReply{429, {{"retry-after", "1.5"}}}).retry_after == 1500ms);
    CHECK(llm::fault_of(HttpReply{429, {{"retry-after", "nan"}}}).retry_after == 0s);
}
