#include "report/time_spent.h"

#include <fmt/core.h>

namespace loops::report {

std::string TimeSpent::text() const {
    const auto rounded = [](Duration time) {
        return duration_text(std::chrono::round<std::chrono::seconds>(time));
    };
    return fmt::format("{} in all: waiting {}, setup {}, agents {}, checks {}{}", rounded(total),
                       rounded(waiting), rounded(setup), rounded(agent), rounded(checks),
                       warm_sandboxes == 0
                           ? ""
                           : fmt::format("; {} of {} sandboxes started warm", warm_sandboxes, sandboxes));
}

TimeSpent time_spent(Time created, Time end, const std::vector<Attempt>& attempts) {
    end = std::max(created, end);
    TimeSpent spent{.total = end - created, .waiting = end - created};
    std::vector<std::pair<Time, Time>> runs;
    for (const Attempt& attempt : attempts) {
        if (!attempt.has_run()) {
            continue;
        }
        const Time from = std::clamp(attempt.started_at, created, end);
        const Time to = attempt.is_live() ? end : std::clamp(attempt.finished_at, from, end);
        // Making the checkout and starting the sandbox count as setup.
        const Duration start = std::max<Duration>(attempt.deadline - attempt.time_limit - from, 0s);
        const Duration setup = std::min<Duration>(start + attempt.setup_took, to - from);
        spent.setup += setup;
        (attempt.kind == AttemptKind::agent ? spent.agent : spent.checks) += to - from - setup;
        ++spent.sandboxes;
        spent.warm_sandboxes += attempt.warm && !attempt.is_live() ? 1 : 0;
        runs.emplace_back(from, to);
    }
    std::ranges::sort(runs);
    Time covered = created;
    for (const auto& [from, to] : runs) {
        spent.waiting -= std::max(to, covered) - std::max(from, covered);
        covered = std::max(to, covered);
    }
    return spent;
}

} // namespace loops::report
