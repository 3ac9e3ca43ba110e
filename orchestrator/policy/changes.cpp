#include "policy/changes.h"

namespace loops::policy {

const Attempt* Facts::attempt(const AttemptId& id) const {
    const auto found = std::ranges::find(work.attempts, id, &Attempt::id);
    return found == work.attempts.end() ? nullptr : &*found;
}

void Changes::add(Changes more) {
    const auto append = [&](auto Changes::* list) {
        std::ranges::move(more.*list, std::back_inserter(this->*list));
    };
    std::apply([&](auto... lists) { (append(lists), ...); },
               std::tuple(&Changes::jobs, &Changes::tasks, &Changes::attempts, &Changes::comments,
                          &Changes::incidents, &Changes::calls, &Changes::reviews, &Changes::dropped,
                          &Changes::pauses, &Changes::ended_pauses));
}

Task moved(Task task, Phase phase, Hold why) {
    task.work.keeps_place =
        task.work.keeps_place && one_of(state_of(phase), TaskState::ready, TaskState::running);
    task.phase = std::move(phase);
    task.why = std::move(why);
    task.not_before = {};
    return task;
}

Job moved(Job job, JobState state, Hold why) {
    job.state = state;
    job.why = std::move(why);
    job.tries = {};
    job.not_before = {};
    return job;
}

Task struck(Task task, Hold why, const Facts& facts) {
    task = moved(std::move(task), phase::Crashed{}, std::move(why));
    task.not_before = retry_time(++task.tries.strikes, facts.config.settings, facts.now);
    return task;
}

void cancel_earlier_plan(const JobWork& work, Changes& changes) {
    for (const Task& earlier : work.tasks) {
        if (!is_finished(earlier.state()) && earlier.origin == Origin::planner) {
            changes.save(moved(earlier, phase::Cancelled{}, {"a new plan replaced it"}));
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

} // namespace loops::policy
