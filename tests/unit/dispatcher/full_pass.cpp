#include "full_pass.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

namespace loops::simulation {
namespace {

/// What is new has a random id, so it goes by its owner.
std::string decision_text(const policy::Decision& decision) {
    Strings lines{fmt::format("wake at {}", decision.wake_at.time_since_epoch().count())};
    const auto add_card = [&](const auto& card) {
        lines.push_back(fmt::format("{} {}: {} {}", card.serial == 0 ? card.title : card.id,
                                    name_of(state_of(card)), card.why.reason, card.why.command()));
    };
    std::ranges::for_each(decision.changes.jobs, add_card, &policy::Saved<Job>::card);
    std::ranges::for_each(decision.changes.tasks, add_card, &policy::Saved<Task>::card);
    for (const Attempt& attempt : decision.changes.attempts) {
        lines.push_back(fmt::format("{} of {}: {} {}", name_of(attempt.kind), attempt.card(),
                                    name_of(attempt.state), name_of(attempt.stop)));
    }
    for (const policy::Effect& effect : decision.effects) {
        lines.push_back(fmt::format("{} {}", name_of(effect.kind), effect.subject));
    }
    return join(lines, "\n");
}

} // namespace

void check_against_full_pass(const policy::Facts& facts, const policy::Observations& seen,
                             const policy::Decision& decision) {
    CHECK(decision_text(decision) == decision_text(policy::decide(facts, seen)));
}

} // namespace loops::simulation
