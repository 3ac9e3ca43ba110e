#include "policy/schedule/faults.h"

namespace loops::policy {
namespace {

Explanation lasting_fault(const std::string& card, const std::string& cause) {
    return {"held by a fault that does not pass: " + cause, command_for("retry", card), true};
}

} // namespace

Explanation passing_fault(const std::string& reason) { return {reason, "loops doctor", true}; }

Task blocked_by_fault(Task task, const std::string& cause) {
    task.resumes_landing = task.phase >= Phase::waiting_to_land;
    Explanation why = lasting_fault(task.id, cause);
    return blocked(std::move(task), TaskHold::fault, std::move(why));
}

Job blocked_by_fault(Job job, const std::string& cause) {
    Explanation why = lasting_fault(job.id, cause);
    return blocked(std::move(job), JobHold::fault, std::move(why));
}

bool never_starts(int interruptions, const Settings& settings) {
    constexpr int most_failed_starts = 5;
    return interruptions >= std::min(most_failed_starts, settings.max_runs);
}

} // namespace loops::policy
