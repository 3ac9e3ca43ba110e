// Streamed replies, in the shapes that providers really send.

#include "base/json.h"
#include "llm/chat_errors.h"

#include <doctest/doctest.h>

namespace loops::llm {
namespace {

std::string stream_of(const Strings& events) {
    std::string body = ": keep-alive\r\n\r\n";
    for (const std::string& event : events) {
        body += "data: " + single_spaced(event) + "\r\n\r\n";
    }
    return body;
}

ChatReply completion_of(const Strings& deltas) {
    Strings events;
    for (const std::string& delta : deltas) {
        events.push_back(R"({"choices": [{"delta": )" + delta + "}]}");
    }
    events.emplace_back("[DONE]");
    return parse_chat_reply(Format::chat_completions, stream_of(events)).value();
}

std::string calls_in(const ChatReply& reply) {
    std::string text;
    for (const ToolCall& call : reply.calls) {
        text += call.name + call.arguments + ';';
    }
    return text;
}

TEST_CASE("Messages: blocks are put together, and a stream with no end is no reply") {
    Strings events{
        R"({"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 5, "output_tokens": 1}}})",
        R"({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}})",
        R"({"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "hm"}})",
        R"({"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "c2ln"}})",
        R"({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "t", "name": "bash", "input": {}}})",
        R"({"type": "content_block_delta", "index": 1, "delta": {"partial_json": "{\"a\""}})",
        R"({"type": "content_block_delta", "index": 1, "delta": {"partial_json": ":1}"}})"};
    CHECK(!parse_chat_reply(Format::messages, stream_of(events)));

    events.emplace_back(
        R"({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 9}})");
    const ChatReply reply = parse_chat_reply(Format::messages, stream_of(events)).value();
    CHECK((reply.text.empty() && reply.tokens == 14));
    CHECK(
        reply.verbatim ==
        R"([{"type":"thinking","thinking":"hm","signature":"c2ln"},{"type":"tool_use","id":"t","name":"bash","input":{"a":1}}])");
}

TEST_CASE("Responses: sealed reasoning goes back, and reasoning that is only an id does not") {
    const ChatReply reply =
        parse_chat_reply(
            Format::responses,
            stream_of(
                {R"({"type": "response.output_item.done", "item": {"type": "reasoning", "id": "r0", "summary": []}})",
                 R"({"type": "response.output_item.done", "item": {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "x", "status": null}})",
                 R"({"type": "response.output_item.done", "item": {"type": "function_call", "call_id": "c", "name": "bash", "arguments": "{}"}})",
                 R"({"type": "response.completed", "response": {"status": "completed", "output": [], "error": null}})"}))
            .value();
    Chat chat{.model = {Format::responses, "m"}};
    chat.turns.push_back({.speaker = Speaker::assistant, .verbatim = reply.verbatim});
    chat.answer({reply.calls.at(0).id, "ok"});

    Json body = Json::parse(chat_request(chat));
    CHECK(body["store"].dump() == "false");
    CHECK(
        body["input"].dump() ==
        R"([{"type":"reasoning","id":"r1","summary":[],"encrypted_content":"x"},)"
        R"({"type":"function_call","call_id":"c","name":"bash","arguments":"{}"},{"type":"function_call_output","call_id":"c","output":"ok"}])");
}

TEST_CASE("Chat Completions: calls are told apart however a server numbers them") {
    const auto part = [](const std::string& head, const std::string& function) {
        return R"({"tool_calls": [{)" + head + R"("function": {)" + function + "}}]}";
    };
    const std::string a = R"("name": "a", "arguments": "{")";
    const std::string rest = R"("arguments": "}")";
    const std::string b = R"("name": "b", "arguments": {})";
    for (const Strings& deltas :
         {Strings{part(R"("index": 0, "id": "x",)", a), part(R"("index": 1, "id": "y",)", b),
                  part(R"("index": 0,)", rest)},
          Strings{part(R"("index": 0, "id": "x",)", a), part(R"("index": 0,)", rest),
                  part(R"("index": 0, "id": "y",)", b)},
          Strings{part(R"("id": "x",)", a), part(R"("id": "x",)", R"("name": "a", )" + rest),
                  part(R"("id": "x",)", b)},
          Strings{part("", a), part("", rest), part("", b)}}) {
        const ChatReply reply = completion_of(deltas);
        REQUIRE(calls_in(reply) == "a{};b{};");
        CHECK(reply.calls[0].id != reply.calls[1].id);
    }
}

TEST_CASE("Chat Completions: signatures go back whole, and thinking stays out of the text") {
    const ChatReply reply = completion_of(
        {R"({"reasoning": "Le", "reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "Le"}]})",
         R"({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": "t", "signature": "s"}]})",
         R"({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "Hi"}]})",
         R"({"tool_calls": [{"id": "x", "function": {"name": "a", "arguments": "{}"}}]})",
         R"({"tool_calls": [{"extra_content": {"google": {"thought_signature": "g"}}}]})"});
    Json sent = Json::parse(reply.verbatim);
    CHECK(reply.text == "Hi");
    CHECK(sent["reasoning_details"].dump() ==
          R"([{"type":"reasoning.text","index":0,"text":"Let","signature":"s"}])");
    CHECK(!sent.contains("reasoning"));
    CHECK(contains(sent["tool_calls"][0].dump(), "thought_signature"));

    CHECK(without_reasoning("<think>a</think>\n<thought>b</thought> Done.") == "Done.");
    CHECK(without_reasoning("I wonder.\n</think>\n\nDone.") == "Done.");
    CHECK(without_reasoning("<think>never closed").empty());
    CHECK(without_reasoning("It strips <think> and </think> now.") == "It strips <think> and </think> now.");
}

TEST_CASE("a refusal and a full window are known inside a 200") {
    const auto reply_to = [](Format format, const std::string& event) {
        return parse_chat_reply(format, stream_of({event})).value();
    };
    CHECK(
        reply_to(
            Format::messages,
            R"({"type": "message_delta", "delta": {"stop_reason": "refusal", "stop_details": {"category": "cyber", "explanation": "No."}}})")
            .text == "No. (cyber)");
    CHECK(
        reply_to(
            Format::responses,
            R"({"type": "response.failed", "response": {"error": {"code": "bio_policy", "message": "No."}}})")
            .stop == ChatStop::refused);
    CHECK(reply_to(Format::responses,
                   R"({"type": "error", "code": "context_length_exceeded", "message": "Big."})")
              .stop == ChatStop::window_full);
    CHECK(completion_of({R"({"refusal": "I will"})", R"({"refusal": " not."})"}).text == "I will not.");
}

TEST_CASE("what a provider refuses is dropped once, and nothing else is") {
    Chat chat{.model = {.format = Format::chat_completions, .effort = Effort::high}, .reply_schema = "{}"};
    chat.show(chat_image("GIF89a..").value());
    CHECK(chat.turns[0].images[0].data_url() == "data:image/gif;base64,R0lGODlhLi4=");
    CHECK(!drop_refused_part(chat, 400, R"({"error": {"message": "unknown field"}})"));
    CHECK(!drop_refused_part(chat, 429, R"({"error": {"message": "too many images"}})"));
    for (
        const char* body :
        {R"({"error": {"message": "This response_format type is unavailable now"}})",
         R"([{"error": {"message": "Invalid content part type: image_url"}}])",
         R"({"error": {"message": "Provider returned error", "metadata": {"raw": "{\"error\": \"no thinking here\"}"}}})"}) {
        CHECK(drop_refused_part(chat, 400, body));
        CHECK(!drop_refused_part(chat, 400, body));
    }
    CHECK(!contains_any(chat_request(chat), {"response_format", "image_url", "reasoning_effort"}));
}

} // namespace
} // namespace loops::llm
