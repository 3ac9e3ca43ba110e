#include "policy/schedule/faults.h"

namespace loops::policy {

Task blocked_by_fault(const Task& task, const std::string& cause, bool is_free) {
    const auto finished_run =
        task.landing() == nullptr ? std::nullopt : std::optional(task.landing()->follow_up);
    return moved(task, phase::Blocked{finished_run, is_free}, holds::lasting_fault(task.id, cause));
}

Job blocked_by_fault(const Job& job, const std::string& cause) {
    return blocked(job, holds::lasting_fault(job.id, cause));
}

bool never_starts(int interruptions, const Settings& settings) {
    constexpr int most_failed_starts = 5;
    return interruptions >= std::min(most_failed_starts, settings.max_runs);
}

} // namespace loops::policy
