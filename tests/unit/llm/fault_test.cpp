#include "llm/fault.h"
#include "llm/usage.h"

#include <doctest/doctest.h>

namespace loops::llm {
namespace {

TEST_CASE("each provider's way to report a fault is told apart") {
    const std::vector<std::tuple<int, std::string, std::optional<PauseCause>>> faults{
        {400, R"({"error": {"message": "x", "details": {"error_code": "organization_on_hold"}}})",
         PauseCause::account},
        {400, R"({"error": {"message": "x", "details": {"error_code": "inference_geo_required"}}})",
         PauseCause::account},
        {400, R"({"error": {"message": "must include the anthropic-workspace-id header"}})",
         PauseCause::account},
        {400, R"({"error": {"message": "x", "details": {"error_code": "image_dimensions_too_large"}}})", {}},
        {429, R"({"error": {"message": "x", "code": "project_spend_limit_exceeded"}})",
         PauseCause::no_credit},
        {400, R"([{"error": {"message": "API key not valid.", "status": "INVALID_ARGUMENT"}}])",
         PauseCause::bad_key},
        {429, R"([{"error": {"message": "check your plan and billing details"}}])", PauseCause::rate_limit},
        {400, R"({"error": {"message": "The supported API model names are a, b"}})",
         PauseCause::unknown_model},
        {404, R"({"error": {"message": "No endpoints found that support image input"}})", {}},
        {500, R"({"error": {"message": "the request exceeds the available context size"}})", {}}};
    for (const auto& fault : faults) {
        CAPTURE(std::get<1>(fault));
        CHECK(fault_of({std::get<0>(fault), {}, std::get<1>(fault)}).cause == std::get<2>(fault));
    }
    CHECK(fault_of({429, {}, R"([{"error": {"details": [{"retryDelay": "37s"}]}}])"}).retry_after == 37s);
    CHECK(fault_of({402, {{"retry-after", "3"}}}).cause == PauseCause::rate_limit);
    CHECK((fault_of({500}).may_be_the_request && !fault_of({529}).may_be_the_request));
}

TEST_CASE("a reported cost and a long cache are read") {
    const auto read = [](Route route, const std::string& usage) {
        UsageReader reader(route);
        reader.read_whole(R"({"usage": {"prompt_tokens": 9, "input_tokens": 9, )" + usage + "}}");
        return reader;
    };
    const std::string costs = R"("cost": 1, "cost_details": {"upstream_inference_cost": 2})";
    CHECK(read(Route::completions, costs).cost() == 1);
    CHECK(read(Route::completions, costs + R"(, "is_byok": true)").cost() == 3);
    CHECK(read(Route::completions, R"("prompt_cache_hit_tokens": 4)").usage() ==
          Usage{.input = 5, .cache_read = 4});
    CHECK(
        read(
            Route::responses,
            R"("input_tokens_details": {"cache_write_tokens": 5, "cache_write_tokens_details": {"ttl_12h_tokens": 3}})")
            .usage() == Usage{.input = 4, .cache_write = 2, .cache_write_1h = 3});
}

} // namespace
} // namespace loops::llm
