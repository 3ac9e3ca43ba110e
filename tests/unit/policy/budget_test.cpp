#include "policy/spend/budget.h"

#include <doctest/doctest.h>
#include <random>

using namespace loops;
using policy::Clearance;

namespace {

// A token of input is a tenth of a cent, and one of output is a cent.
constexpr Price round_price{
    .input = 1000, .output = 10'000, .cache_write = 1250, .cache_write_1h = 2000, .cache_read = 100};
const policy::Demand dollar_ten{.input = 100, .output = 100, .least_output = 10, .price = round_price};

policy::Admission admit_under(Cap cap, Spend settled, Spend reserved = {},
                              const policy::Demand& demand = dollar_ten) {
    return policy::admit(demand,
                         std::array{policy::Account{policy::CapKind::job, "j", cap, settled, reserved}});
}

struct TimeZone {
    explicit TimeZone(const char* rule) {
        setenv("TZ", rule, 1);
        tzset();
    }
    ~TimeZone() {
        unsetenv("TZ");
        tzset();
    }
};

} // namespace

TEST_CASE("a budget day follows the local calendar, also when the clocks change") {
    const TimeZone zone("CET-1CEST,M3.5.0,M10.5.0/3");
    const Time night = std::chrono::sys_days(std::chrono::year(2026) / 3 / 29) + 3h;
    const Time next = policy::next_day_start(night, {});
    CHECK(iso_time(policy::day_start(night, {})) == "2026-03-28T11:00:00Z");
    CHECK(iso_time(next) == "2026-03-29T10:00:00Z");
    CHECK(policy::day_start(next, {}) == next);
    CHECK(policy::next_day_start(next, {}) == next + 24h);
}

TEST_CASE("a card's cap lies over its options, which lie over the settings") {
    Config config;
    config.settings.budget.job.tokens = 9;
    CHECK(policy::job_cap({}, config).usd == 20);
    CHECK(policy::job_cap({.options = {.budget_usd = 5}}, config).usd == 5);
    const Cap raised = policy::job_cap({.options = {.budget_usd = 5}, .cap = {.usd = 7}}, config);
    CHECK(raised.usd == 7);
    CHECK(raised.tokens == 9);
    CHECK_FALSE(policy::task_cap({}, config).usd);
    CHECK(policy::task_cap({.cap = {.tokens = 3}}, config).tokens == 3);
}

TEST_CASE("each class of token has its price, and a long request its factor") {
    CHECK(policy::cost_of({1, 1, 1, 1, 1}, round_price) == doctest::Approx(0.01435));
    const Price tiered{.input = 1e6, .output = 1e6, .cache_read = 1e6, .long_above = 10, .long_factor = 5};
    CHECK(policy::cost_of({.input = 10, .output = 90}, tiered) == doctest::Approx(100));
    CHECK(policy::cost_of({.input = 10, .output = 89, .cache_read = 1}, tiered) == doctest::Approx(500));
}

TEST_CASE("input is reserved in the dearest class that the request can be billed in") {
    policy::Demand demand = dollar_ten;
    CHECK(demand.worst_usage(1).input == 100);
    demand.caches = true;
    CHECK(demand.worst_usage(1).cache_write == 100);
    demand.caches_1h = true;
    CHECK(demand.worst_usage(1) == Usage{.output = 1, .cache_write_1h = 100});
}

TEST_CASE("near a cap a request waits, then is lowered, then stops") {
    CHECK(admit_under({.usd = 2}, {}).output == 100);
    CHECK(admit_under({.usd = 2}, {}, {.usd = 1.1, .calls = 1}).clearance == Clearance::wait);
    const auto lowered = admit_under({.usd = 2}, {.usd = 1.395});
    CHECK(lowered.clearance == Clearance::go);
    CHECK(lowered.output == 50);
    const auto stopped = admit_under({.usd = 2}, {.usd = 1.85}, {.usd = 0.1, .calls = 1});
    CHECK(stopped.clearance == Clearance::stop);
    CHECK(stopped.why.command() == "loops budget j 5");
}

TEST_CASE("a cap in tokens needs no price, and one in dollars does") {
    policy::Demand unpriced = dollar_ten;
    unpriced.price.reset();
    CHECK(admit_under({.usd = 2}, {}, {}, unpriced).clearance == Clearance::unpriced);
    CHECK(admit_under({.tokens = 150}, {}, {}, unpriced).output == 50);
    CHECK(admit_under({.tokens = 1000}, {.usage = {.input = 895}}, {}, unpriced).why.command() ==
          "loops budget j 2000 --tokens");
}

TEST_CASE("a free model runs under a dollar cap that is spent") {
    Config config;
    config.settings.providers["local"].free = true;
    CHECK_FALSE(policy::price_of("openai/unheard-of", config));
    policy::Demand demand = dollar_ten;
    demand.price = policy::price_of("local/any", config);
    CHECK(admit_under({.usd = 1}, {.usd = 2}, {}, demand).output == 100);
}

TEST_CASE("whatever is admitted fits beside all that is settled and reserved (invariant 6)") {
    std::mt19937 random(6);
    const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
    int admitted = 0;
    for (int round = 0; round < 5000; ++round) {
        const policy::Demand demand{below(500),    1 + below(500), 10,
                                    below(2) == 0, below(2) == 0,  round_price};
        const Spend settled{static_cast<double>(below(1000)) / 100, {.input = below(2000)}};
        const Spend reserved =
            below(2) == 0 ? Spend{} : Spend{static_cast<double>(below(500)) / 100, {.input = below(900)}, 1};
        const auto admission = admit_under({10, 2500}, settled, reserved, demand);
        CHECK((admission.clearance != Clearance::wait || reserved.calls > 0));
        if (admission.clearance == Clearance::go) {
            const Usage worst = demand.worst_usage(admission.output);
            CHECK(admission.output >= std::min(demand.least_output, demand.output));
            CHECK(settled.usd + reserved.usd + policy::cost_of(worst, round_price) <= 10 + 1e-9);
            CHECK(settled.usage.total() + reserved.usage.total() + worst.total() <= 2500);
            ++admitted;
        }
    }
    CHECK(admitted > 1000);
}

TEST_CASE("spend that is known afterwards exhausts a cap once it reaches it") {
    const auto why = [](policy::CapKind kind, Cap cap) {
        return policy::exhaustion({kind, "j", cap, {.usd = 2, .usage = {.input = 500}}}).value_or(Hold{});
    };
    using enum policy::CapKind;
    CHECK(why(job, {.usd = 2.01, .tokens = 501}).reason.empty());
    CHECK(why(job, {.usd = 2}).reason == "the job's budget of $2.00 is reached: $2.00 spent");
    CHECK(why(job, {.usd = 2}).command() == "loops budget j 5");
    CHECK(why(task, {.tokens = 500}).command() == "loops budget j 1000 --tokens");
    CHECK(contains(why(day, {.tokens = 500}).reason, "when budget.day_tokens is raised"));
}
