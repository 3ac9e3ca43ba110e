#pragma once

#include "model/config.h"
#include "model/open_work.h"

#include <set>

namespace loops::policy {

inline bool stands_as(const Task& task, Standing standing) {
    return task.candidate() != nullptr && task.candidate()->standing == standing;
}

/// A job's landings, as they stand. The first candidate is built on the job's tip and each further one on the
/// one before, so that they can be verified together and still land as they were verified.
class LandingQueue {
public:
    /// `tasks` must have all of the job's that are landing or keep their place.
    LandingQueue(const Job& job, const std::set<const Task*>& tasks);

    /// The tasks whose candidates may all land, in that order.
    [[nodiscard]] const std::vector<const Task*>& chain() const { return chain_; }
    /// What the next candidate is to be built on.
    [[nodiscard]] const CommitId& end() const { return commits_.back(); }
    [[nodiscard]] bool is_first(const Task& task) const { return !chain_.empty() && chain_.front() == &task; }
    /// Whether its candidate rests on one that will not land. False if it has none.
    [[nodiscard]] bool is_stale(const Task& task) const;
    /// The first task whose candidate cannot land for a cause of its own, since it is built on the tip.
    [[nodiscard]] const Task* dead_end() const;

    /// The tasks that have a conflict to resolve. Work on the same files waits for them. One whose next run
    /// is held by the job's cap, a paused model or a fault does not count.
    [[nodiscard]] std::vector<TaskId> place_keepers(bool is_at_cap) const;
    /// The task that is to get a candidate now, or null. `depth` bounds those that are still to be verified.
    [[nodiscard]] const Task* next_to_merge(const std::vector<TaskId>& place_keepers, int depth,
                                            const Config& config) const;

private:
    std::vector<const Task*> entries_; // In the order in which they came.
    std::vector<const Task*> resolving_;
    std::vector<const Task*> chain_;
    std::vector<CommitId> commits_; // The tip, and then those of the chain.
};

} // namespace loops::policy
