#include "report/time_spent.h"

#include <doctest/doctest.h>

namespace loops::report {

TEST_CASE("time is waiting only while no sandbox runs") {
    const Time start{1000h};
    const auto run = [&](AttemptKind kind, Duration from, Duration to, Duration setup) {
        Attempt attempt{
            .kind = kind, .state = AttemptState::closed, .started_at = start + from, .deadline = start + 1h};
        attempt.finished_at = start + to;
        attempt.setup_took = setup;
        return attempt;
    };
    std::vector attempts{run(AttemptKind::agent, 10s, 40s, 5s), run(AttemptKind::agent, 20s, 30s, 1s),
                         run(AttemptKind::verify, 35s, 45s, 2s), run(AttemptKind::probe, 55s, 0s, 0s),
                         Attempt{}};
    attempts[0].warm = true;
    attempts[3].state = AttemptState::running;

    CHECK(time_spent(start, start + 59s, attempts).text() ==
          "59s in all: waiting 20s, setup 8s, agents 34s, checks 12s; 1 of 4 sandboxes started warm");
    CHECK(time_spent(start, start - 1h, attempts).total == 0s);
}

} // namespace loops::report
