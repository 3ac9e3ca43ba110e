#include "base/json.h"
#include "llm/chat.h"
#include "llm/chat_errors.h"

#include <doctest/doctest.h>

namespace loops::llm {
namespace {

Chat chat_after(Format format, const ChatReply& reply) {
    Chat chat{
        .model = {.format = format, .name = "small", .max_output = 100}, .system = "rules", .cache = true};
    chat.tools = {{"bash", "runs", R"({"type": "object"})"}};
    chat.say("task");
    chat.turns.push_back({.speaker = Speaker::assistant, .verbatim = reply.verbatim});
    chat.say("hurry");
    chat.answer({reply.calls.at(0).id, "no such file", true});
    return chat;
}

TEST_CASE("Messages: thinking goes back unchanged, results come first, and the end is cached") {
    const std::string content = R"([{"type":"thinking","thinking":"hm","signature":"c2ln"},)"
                                R"({"type":"tool_use","id":"t1","name":"bash","input":{"command":"ls"}}])";
    const auto reply = parse_chat_reply(Format::messages, R"({"stop_reason": "tool_use", "usage": {
        "input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": null,
        "output_tokens": 300}, "content": )" + content + "}");
    CHECK(reply->tokens == 321);
    CHECK(reply->calls.at(0).arguments == R"({"command":"ls"})");

    Json body = Json::parse(chat_request(chat_after(Format::messages, *reply)));
    CHECK(body["messages"][1]["content"].dump() == content);
    CHECK(body["messages"][2]["content"].dump() ==
          R"([{"type":"tool_result","tool_use_id":"t1","content":"no such file","is_error":true},)"
          R"({"type":"text","text":"hurry","cache_control":{"type":"ephemeral"}}])");
    CHECK(body["system"][0].contains("cache_control"));
    CHECK(!contains(body["messages"][0].dump(), "cache_control"));
    CHECK(body["tools"][0]["input_schema"].is_object());
}

TEST_CASE("Chat Completions: a call with no id and broken arguments can be sent back") {
    const auto reply =
        parse_chat_reply(Format::chat_completions, R"({"usage": {"prompt_tokens": 7, "completion_tokens": 2},
        "choices": [{"message": {"content": null, "reasoning_content": "hm",
                     "tool_calls": [{"function": {"name": "bash", "arguments": "{\"comm"}}]}}]})");
    CHECK(reply->tokens == 9);
    CHECK(reply->calls.at(0).arguments == "{\"comm");

    Json messages = Json::parse(chat_request(chat_after(Format::chat_completions, *reply)))["messages"];
    CHECK(messages[2]["reasoning_content"].dump() == R"("hm")");
    CHECK(messages[2]["tool_calls"][0]["function"]["arguments"].dump() == R"("{}")");
    CHECK(messages[3]["tool_call_id"].dump() == messages[2]["tool_calls"][0]["id"].dump());
    CHECK(messages[4]["role"].dump() == R"("assistant")");
    CHECK(messages[4].contains("reasoning_content"));
    CHECK(messages[5].dump() == R"({"role":"user","content":"hurry"})");
}

TEST_CASE("the output limit goes by the name that the model takes") {
    const auto key_is_new = [](const char* model) {
        return contains(chat_request({.model = {Format::chat_completions, model}}), "max_completion_tokens");
    };
    CHECK((key_is_new("gpt-6-luna") && key_is_new("o3")));
    CHECK(!(key_is_new("gpt-oss:20b") || key_is_new("olmo") || key_is_new("qwen3")));
}

TEST_CASE("stop reasons") {
    const auto messages = [](const std::string& reason) {
        return parse_chat_reply(Format::messages, R"({"content": [], "stop_reason": ")" + reason + "\"}")
            ->stop;
    };
    const auto completions = [](const std::string& reason) {
        return parse_chat_reply(Format::chat_completions,
                                R"({"choices": [{"message": {}, "finish_reason": ")" + reason + "\"}]}")
            ->stop;
    };
    CHECK(messages("end_turn") == ChatStop::finished);
    CHECK(messages("max_tokens") == ChatStop::cut_off);
    CHECK(messages("model_context_window_exceeded") == ChatStop::window_full);
    CHECK(messages("refusal") == ChatStop::refused);
    CHECK(messages("schema_enforcement_failed") == ChatStop::garbled);
    CHECK(completions("function_call_filter: MALFORMED_FUNCTION_CALL") == ChatStop::garbled);
    CHECK(completions("length") == ChatStop::cut_off);
    CHECK(completions("content_filter") == ChatStop::refused);
}

TEST_CASE("what is not a reply is an error in the provider's words") {
    for (const Format format : {Format::messages, Format::responses, Format::chat_completions}) {
        for (const char* body : {"", "[]", "<html>", R"({"choices": [1], "content": 1})"}) {
            CHECK(!parse_chat_reply(format, body));
        }
        CHECK(parse_chat_reply(format, R"({"error": {"message": "busy"}})")
                  .error()
                  .message()
                  .ends_with(": busy"));
    }
    CHECK(is_chat_too_long(400, R"({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}})"));
    CHECK(is_chat_too_long(400, "request (9 tokens) exceeds the available context size"));
    CHECK(!is_chat_too_long(400, "unknown field"));
    CHECK(!is_chat_too_long(200, "a reply about a context window"));
}

} // namespace
} // namespace loops::llm
