#include "policy/changes.h"

#include <fmt/core.h>

namespace loops::policy {

const JobWork* Facts::job(const JobId& id) const {
    const auto found =
        std::ranges::find_if(work.jobs, [&](const JobWork& open) { return open.job.id == id; });
    return found == work.jobs.end() ? nullptr : &*found;
}

const Attempt* Facts::attempt(const AttemptId& id) const {
    const auto found = std::ranges::find(work.attempts, id, &Attempt::id);
    return found == work.attempts.end() ? nullptr : &*found;
}

Task moved(Task task, TaskState state, Explanation why) {
    task.state = state;
    task.phase = state == TaskState::running ? Phase::agent : Phase::none;
    task.hold = TaskHold::none;
    task.why = std::move(why);
    task.candidate.clear();
    if (!task.resumes_landing) {
        task.returned.clear();
        task.run_again = false;
    }
    task.failed_checks = 0;
    task.not_before = {};
    return task;
}

Task blocked(Task task, TaskHold hold, Explanation why) {
    task = moved(std::move(task), TaskState::blocked, std::move(why));
    task.hold = hold;
    return task;
}

Job moved(Job job, JobState state, Explanation why) {
    job.state = state;
    job.hold = JobHold::none;
    job.why = std::move(why);
    job.strikes = job.interruptions = 0;
    job.not_before = {};
    return job;
}

Job blocked(Job job, JobHold hold, Explanation why) {
    job = moved(std::move(job), JobState::blocked, std::move(why));
    job.hold = hold;
    return job;
}

void cancel_earlier_plan(const JobWork& work, Changes& changes) {
    for (const Task& earlier : work.tasks) {
        if (!is_finished(earlier.state) && earlier.origin == Origin::planner) {
            changes.save(moved(earlier, TaskState::cancelled, {"a new plan replaced it"}));
        }
    }
}

Duration longest_backoff(const Settings& settings) {
    return std::max<Duration>(settings.retry_backoff, 15min);
}

Duration backoff(int failures, const Settings& settings) {
    const Duration doubled = settings.retry_backoff * (1 << std::clamp(failures - 1, 0, 16));
    return std::min(doubled, longest_backoff(settings));
}

std::string command_for(std::string_view verb, const std::string& id) {
    return fmt::format("loops {} {}", verb, id);
}

} // namespace loops::policy
