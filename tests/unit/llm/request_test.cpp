#include "base/json.h"
#include "llm/request.h"
#include "llm/request_json.h"

#include <doctest/doctest.h>

using namespace loops;
using llm::Route;

namespace {

Result<llm::ModelRequest> vetted(const std::string& members, Route route = Route::messages,
                                 bool hosted = false) {
    return llm::ModelRequest::vet(R"({"model": "m", )" + members + "}", {route, "p/m", {}, hosted});
}

Json sent_body(const std::string& members, Route route, std::int64_t limit = 1'000'000) {
    return Json::parse(vetted(members, route).value().finish(limit));
}

std::string with_block(const std::string& block) {
    return R"("messages": [{"role": "user", "content": [)" + block + "]}]";
}

} // namespace

TEST_CASE("a request that needs no change is sent byte for byte") {
    const std::string members = R"("max_tokens": 9,  "novel": [1.50, "a\\", "\":{"])";
    CHECK(vetted(members).value().finish(9) == R"({"model": "m", )" + members + "}");
}

TEST_CASE("the model is the role's, with or without its provider") {
    const llm::Terms terms{.model = "p/org/m"};
    CHECK(Json::parse(llm::ModelRequest::vet(R"({"model": "p/org/m"})", terms).value().finish(9))["model"] ==
          "org/m");
    CHECK(llm::ModelRequest::vet(R"({"model": "org/m"})", terms));
    CHECK(contains(llm::ModelRequest::vet(R"({"model": "m"})", terms).error().message(), "p/org/m"));
    CHECK_FALSE(llm::ModelRequest::vet("{}", terms));
    CHECK_FALSE(sent_body(R"("fallbacks": [{"model": "dear"}])", Route::messages).contains("fallbacks"));
}

TEST_CASE("every request leaves with an output limit, and a Chat stream asks for usage") {
    CHECK(sent_body(R"("input": "")", Route::responses)["max_output_tokens"] == 64'000);
    CHECK(sent_body(R"("max_tokens": 5)", Route::responses)["max_output_tokens"] == 64'000);
    CHECK(sent_body(R"("max_tokens": null)", Route::completions)["max_tokens"] == 16'000);
    CHECK(sent_body(R"("max_completion_tokens": 50)", Route::completions)["max_tokens"] == 50);
    CHECK_FALSE(sent_body(R"("messages": [])", Route::count_tokens).contains("max_tokens"));
    const Json chat =
        sent_body(R"("stream": true, "stream_options": {"include_usage": false}, "max_tokens": 900,)"
                  R"("max_completion_tokens": 5000)",
                  Route::completions, 700);
    CHECK(chat["stream_options"]["include_usage"] == true);
    CHECK(chat["max_tokens"] == 700);
    CHECK(chat["max_completion_tokens"] == 700);
}

TEST_CASE("a lowered limit takes the thinking budget with it") {
    const std::string members =
        R"("max_tokens": 32000, "thinking": {"type": "enabled", "budget_tokens": 31999})";
    CHECK(vetted(members)->demand().least_output == 2048);
    CHECK(sent_body(members, Route::messages, 2048)["thinking"]["budget_tokens"] == 1024);
    CHECK(sent_body(members, Route::messages, 32'000)["thinking"]["budget_tokens"] == 31'999);
}

TEST_CASE("input is bounded by bytes, images by their number, and documents by the window") {
    const std::string data(400'000, 'A');
    const auto input = [](const std::string& block) { return vetted(with_block(block))->demand().input; };
    CHECK(input(R"({"type": "text", "text": ")" + data + "\"}") > 400'000);
    const auto image = input(R"({"type": "image", "source": {"type": "base64", "data": ")" + data + "\"}}");
    CHECK((image > 16'000 && image < 17'000));
    CHECK(input(R"({"type": "tool_use", "input": {"type": "image", "source": {"type": "base64", "data": ")" +
                data + "\"}}}") > 400'000);
    CHECK(input(R"({"type": "document", "source": {"type": "base64", "data": "AA"}})") > 1'000'000);
    CHECK_FALSE(vetted(R"("messages": [])")->demand().caches);
    CHECK(vetted(with_block(R"({"cache_control": {"type": "ephemeral", "ttl": "1h"}})"))->demand().caches_1h);
}

TEST_CASE("what reaches past the sandbox needs hosted_tools") {
    for (
        const std::string& members : Strings{
            R"("tools": [{"type": "web_search_20250305", "name": "web_search"}])",
            R"("tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}])",
            R"("tools": [{"type": "shell", "environment": {"type": "container_auto"}}])",
            R"("input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}])",
            R"("input": [{"type": "function_call_output", "output": [{"type": "input_file", "file_url": "https://a.test"}]}])",
            R"("mcp_servers": [{"url": "https://a.test"}])", R"("web_search_options": {})",
            with_block(
                R"({"type": "tool_result", "content": [{"type": "image", "source": {"type": "url"}}]})"),
            with_block(R"({"type": "document", "source": {"type": "file", "file_id": "f"}})"),
            with_block(R"({"type": "image_url", "image_url": {"url": "https://a.test"}})"),
            with_block(R"({"type": "file", "file": {"file_id": "f"}})")}) {
        CAPTURE(members);
        CHECK(contains(vetted(members).error().message(), "hosted_tools"));
        CHECK(vetted(members, Route::messages, true));
    }
}

TEST_CASE("an agent's own tools and their arguments may look like anything") {
    for (
        const std::string& members : Strings{
            R"("tools": [{"name": "web_search", "input_schema": {"properties": {"file_id": {}, "image_url": {}}}}])",
            R"("tools": [{"type": "function"}, {"type": "bash_20250124"}, {"type": "tool_search", "execution": "client"}])",
            R"("mcp_servers": [], "n": 1, "background": false, "service_tier": "auto", "previous_response_id": null)",
            R"("context_management": {"edits": [{"type": "clear_thinking_20251015"}]})",
            with_block(
                R"({"type": "tool_use", "id": "t", "input": {"file_id": "f", "source": {"type": "url"}}})"),
            with_block(R"({"type": "input_image", "image_url": "data:image/png;base64,AA"})")}) {
        CAPTURE(members);
        CHECK(vetted(members));
    }
}

TEST_CASE("what cannot be metered is refused for every role") {
    for (const std::string members :
         {R"("background": true)", R"("n": 2)", R"("service_tier": "priority")", R"("speed": "fast")",
          R"("previous_response_id": "r")", R"("conversation": "c")", R"("thread": {"type": "continue"})",
          R"("input": [{"id": "stored"}])",
          R"("context_management": {"edits": [{"type": "compact_20260112"}]})", R"("max_tokens": -1)",
          R"("max_tokens": 0)", R"("max_tokens": "9")", R"("max_tokens": 1e99)", R"("stream": 1)",
          R"("n": 9, "n": 1)", R"("cut": ")"}) {
        CAPTURE(members);
        CHECK_FALSE(vetted(members, Route::completions, true));
    }
}

TEST_CASE("a body that would be costly to parse is refused first") {
    std::string wide = R"("a": 0)";
    for (int i = 0; i < 1000; ++i) {
        wide += ", \"k" + std::to_string(i) + "\": 0";
    }
    CHECK(contains(vetted(wide).error().message(), "1000 members"));
    CHECK(contains(vetted(R"("a": [)" + join(Strings(600'000, "true"), ",")).error().message(),
                   "500000 values"));
    CHECK(contains(vetted(R"("a": )" + std::string(200, '[') + std::string(200, ']')).error().message(),
                   "too deep"));
}

TEST_CASE("a request is read as any other JSON is") {
    for (const std::string text :
         {R"({"b": {"": [[], {}, [1, [2, {"x": null}], 3]], "k\u00e9y\n": true}, "a": false})",
          R"([0.7, 0.1234567890123456789, 1e-7, -0.0, -9, 0, 18446744073709551615, 18446744073709551616])",
          R"(["é 日本 \ud83d\ude00", "a\u0000b", "\"\\\/\b\f\n\r\t"])", " 1 \r\n"}) {
        CAPTURE(text);
        CHECK(llm::parse_request(text).dump() == Json::parse(text).dump());
    }
    const Json long_text = {{join(Strings(5000, "key"), "\t"), join(Strings(5000, "a \"line\""), "\n")}};
    CHECK(llm::parse_request(long_text.dump()) == long_text);
}

TEST_CASE("a request that a provider might read in another way is refused") {
    for (const std::string& text :
         Strings{"", "{} {}", std::string("{}\0{}", 5), R"({"a": 1, "\u0061": 2})", R"([{"a": 1, "a": 1}])",
                 "[1,]", "[1 /* */]", "[\"\xFF\"]", R"(["\ud83d"])", "[NaN]", "[1e999]", "[01]"}) {
        CAPTURE(text);
        CHECK(guarded([&] { return llm::parse_request(text); }).error().kind() == ErrorKind::bad_input);
    }
}

TEST_CASE("a route's URL suits either custom for base URLs") {
    CHECK(llm::route_url({Api::anthropic, "http://h"}, Route::completions) == "http://h/v1/chat/completions");
    CHECK(llm::route_url({Api::openai, "http://h/v1"}, Route::messages) == "http://h/v1/messages");
}
