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
    std::map<TaskId, std::size_t> places; // In `tasks`. Only the open work has them, to spare a search.

    [[nodiscard]] const Task* task(const TaskId& id) const {
        if (!places.empty()) {
            const auto place = places.find(id);
            return place == places.end() ? nullptr : &tasks[place->second];
        }
        const auto found = std::ranges::find(tasks, id, &Task::id);
        return found == tasks.end() ? nullptr : &*found;
    }
};

/// All that the dispatcher's decisions read from the board. Its size follows the open work.
struct OpenWork {
    std::int64_t revision = -1;
    std::map<std::int64_t, JobWork> jobs;  // Unfinished, by serial.
    std::map<JobId, std::int64_t> serials; // Of those jobs.
    std::vector<Attempt> attempts;         // Not yet closed: each holds a slot.
    std::vector<Incident> incidents;       // Of those attempts.
    std::vector<Pause> pauses;
    bool paused = false; // By `loops pause`.

    /// Null once the job has finished.
    [[nodiscard]] const JobWork* job(const JobId& id) const {
        const auto found = serials.find(id);
        return found == serials.end() ? nullptr : &jobs.at(found->second);
    }

    JobWork& add(JobWork work) {
        const std::int64_t serial = serials[work.job.id] = work.job.serial;
        return jobs[serial] = std::move(work);
    }
};

/// The cards that have changed in the open work.
struct Touched {
    bool everything = false;
    std::vector<JobId> jobs; // Also those that have just finished.
    std::vector<std::pair<JobId, TaskId>> tasks;
};

} // namespace loops::inline model
