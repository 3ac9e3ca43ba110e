// Feeds the same bytes to each parser that reads a sandbox's request, a provider's reply or a check's output.

#include "base/json.h"
#include "formats/runners/test_output.h"
#include "llm/request.h"
#include "llm/usage.h"
#include "policy/access/network.h"

using namespace loops;

namespace {

void expect(bool holds) {
    if (!holds) {
        __builtin_trap();
    }
}

/// What is sent must pass again, and within the limit that it was given.
void fuzz_request(std::string_view text, llm::Route route, bool hosted_tools) {
    const llm::Terms terms{route, "p/m", {}, hosted_tools};
    auto request = llm::ModelRequest::vet(std::string(text), terms);
    if (!request) {
        expect(request.error().kind() == ErrorKind::bad_input);
        return;
    }
    const policy::Demand demand = request->demand();
    expect(demand.input > 0 && demand.output >= 0);
    const std::int64_t limit = std::min(demand.output, demand.least_output);
    const std::string sent = std::move(*request).finish(limit);
    expect(text_member(parse_json(sent).value(), "model") == "m");
    expect(llm::ModelRequest::vet(sent, terms)->demand().output <= limit);
}

void expect_sound(const std::optional<Usage>& usage) {
    expect(!usage || (usage->total() > 0 && std::min({usage->input, usage->output, usage->cache_write,
                                                      usage->cache_write_1h, usage->cache_read}) >= 0));
}

/// Where a stream is cut into chunks must not matter.
void fuzz_reply(std::string_view text, llm::Route route) {
    llm::UsageReader at_once(route);
    at_once.feed(text);
    at_once.finish();
    llm::UsageReader in_parts(route);
    in_parts.feed(text.substr(0, text.size() / 3));
    in_parts.feed(text.substr(text.size() / 3));
    in_parts.finish();
    expect(at_once.usage() == in_parts.usage());
    expect_sound(at_once.usage());

    llm::UsageReader whole(route);
    whole.read_whole(text);
    expect_sound(whole.usage());
    const std::string body(text);
    expect(llm::fault_of(HttpReply{400, {{"retry-after", body}}, body}).retry_after >= 0s);
}

void fuzz_test_output(std::string_view text, bool exited_well) {
    formats::runners::TestOutput output;
    output.feed(text);
    output.add_file("report.xml", text);
    const TestReport report = std::move(output).report(exited_well);
    const TestCounts& counts = report.counts;
    expect(std::min({counts.passed, counts.errors, counts.skipped}) >= 0 && counts.errors <= counts.failed);
    expect(std::ssize(counts.failures) <= counts.failed && (counts.is_known() || counts == TestCounts{}));
    const auto [gone, skipped] = formats::runners::lost_tests(report, report);
    expect(gone.empty() && skipped.empty());
}

void fuzz_endpoint(std::string_view text) {
    if (const auto endpoint = policy::parse_endpoint(text, 443)) {
        expect(policy::allows_host({endpoint->entry()}, *endpoint));
    }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string_view text(data, size);
    for (const llm::Route route : {llm::Route::messages, llm::Route::completions, llm::Route::responses}) {
        fuzz_request(text, route, size % 2 == 0);
        fuzz_reply(text, route);
    }
    fuzz_endpoint(text);
    fuzz_test_output(text, size % 2 == 0);
    return 0;
}
