#include "policy/spend/cooldown.h"

#include <doctest/doctest.h>

using namespace loops;

TEST_CASE("a pause grows with each failed probe, up to a limit, and not with failures inside it") {
    const policy::Setback overload{"p", PauseCause::overloaded};
    const Time start{1h};
    Pause pause = policy::pause_after(overload, std::nullopt, start, 0);
    CHECK(pause.until == start + 5s);
    pause = policy::pause_after(overload, pause, start + 1s, 0);
    CHECK(pause.failures == 1);
    CHECK(pause.until == start + 5s);
    pause = policy::pause_after(overload, pause, pause.until, 0);
    CHECK(pause.until == start + 15s);
    for (int probe = 0; probe < 100; ++probe) {
        pause = policy::pause_after(overload, pause, pause.until, 0);
    }
    CHECK(policy::pause_after(overload, pause, pause.until, 0).until == pause.until + 5min);
    CHECK(pause.since == start);
}

TEST_CASE("a pause lasts at least as long as the provider asks, and jitter only adds") {
    const Time now{1h};
    const policy::Setback limited{"p", PauseCause::rate_limit, {}, 40s};
    CHECK(policy::pause_after(limited, std::nullopt, now, 0).until == now + 40s);
    CHECK(policy::pause_after(limited, std::nullopt, now, 0.5).until == now + 45s);
    CHECK(policy::pause_after(limited, Pause{.failures = 1, .until = now + 1s}, now, 0).until == now + 40s);
}

TEST_CASE("only a reply to a later request for a covered model ends a pause") {
    const Pause pause{.subject = "p", .since = Time(1h), .until = Time(2h)};
    CHECK(policy::is_ended_by_reply(pause, "p/m", Time(61min)));
    CHECK_FALSE(policy::is_ended_by_reply(pause, "p/m", Time(59min)));
    CHECK_FALSE(policy::is_ended_by_reply(pause, "q/m", Time(61min)));
    const Pause day{.cause = PauseCause::day_budget, .since = Time(1h), .until = Time(2h)};
    CHECK_FALSE(policy::is_ended_by_reply(day, "p/m", Time(61min)));
    CHECK(policy::is_ended_by_reply(day, "p/m", Time(2h)));
}

TEST_CASE("each trouble names the setting to mend") {
    const Provider provider{.key_env = "P_KEY"};
    for (const auto& [cause, setting] : {std::pair{PauseCause::rate_limit, "max_parallel"},
                                         {PauseCause::overloaded, "`model`"},
                                         {PauseCause::unreachable, "providers.p.base_url"},
                                         {PauseCause::bad_key, "P_KEY"},
                                         {PauseCause::no_credit, "P_KEY"},
                                         {PauseCause::unknown_model, "`model`"}}) {
        const policy::Setback setback = policy::provider_setback(cause, "p/m", provider, "");
        CHECK(contains(setback.reason, setting));
        CHECK(setback.subject == (cause == PauseCause::unknown_model ? "p/m" : "p"));
    }
    CHECK(policy::setup_setback("anthropic/m", Config{})->cause == PauseCause::bad_key);
    CHECK(policy::setup_setback("nobody/m", Config{})->subject == "nobody/m");
}
