#pragma once

#include "model/attempt.h"
#include "model/job.h"
#include "model/records.h"
#include "model/task.h"

namespace loops::inline model {

/// A job with all of its tasks, in order of creation.
struct JobWork {
    Job job;
    std::vector<Task> tasks;

    [[nodiscard]] const Task* task(const TaskId& id) const {
        const auto found = std::ranges::find(tasks, id, &Task::id);
        return found == tasks.end() ? nullptr : &*found;
    }
};

/// All that the dispatcher's decisions read from the board. Its size follows the open work.
struct OpenWork {
    std::int64_t revision = -1;
    std::vector<JobWork> jobs;       // Unfinished, oldest first.
    std::vector<Attempt> attempts;   // Not yet closed: each holds a slot.
    std::vector<Incident> incidents; // Of those attempts.
    std::vector<Pause> pauses;
    bool paused = false; // By `loops pause`.

    /// Null once the job has finished.
    [[nodiscard]] const JobWork* job(const JobId& id) const {
        const auto found = std::ranges::find_if(jobs, [&](const JobWork& open) { return open.job.id == id; });
        return found == jobs.end() ? nullptr : &*found;
    }
};

} // namespace loops::inline model
