#include "policy/gate/landing_queue.h"

#include "policy/gate/rules.h"

namespace loops::policy {

LandingQueue::LandingQueue(const Job& job, const std::set<const Task*>& tasks) : commits_{job.branch.tip} {
    for (const Task* task : tasks) {
        if (task->landing() != nullptr) {
            entries_.push_back(task);
        }
        if (task->work.keeps_place || stands_as(*task, Standing::conflicted)) {
            resolving_.push_back(task);
        }
    }
    // The branch may already be at a candidate that has passed, so no other can go before it.
    std::ranges::sort(entries_, {}, [](const Task* task) {
        return std::pair(task->step() != Step::advancing, task->landing()->serial);
    });
    const auto follows = [&](const Task* task) {
        return task->candidate() != nullptr && task->candidate()->may_land() &&
               task->candidate()->onto == end();
    };
    for (auto next = entries_.begin(); (next = std::ranges::find_if(entries_, follows)) != entries_.end();) {
        chain_.push_back(*next);
        commits_.push_back((*next)->candidate()->commit);
    }
}

bool LandingQueue::is_stale(const Task& task) const {
    const Candidate* candidate = task.candidate();
    if (candidate == nullptr) {
        return false;
    }
    if (candidate->standing == Standing::merging) {
        return candidate->onto != end();
    }
    return candidate->may_land() ? !has(chain_, &task) : !has(commits_, candidate->onto);
}

const Task* LandingQueue::dead_end() const {
    const auto found = std::ranges::find_if(entries_, [&](const Task* task) {
        const Candidate* candidate = task->candidate();
        return candidate != nullptr && candidate->is_dead_end() && candidate->onto == commits_.front();
    });
    return found == entries_.end() ? nullptr : *found;
}

std::vector<TaskId> LandingQueue::place_keepers(bool is_at_cap) const {
    std::vector<TaskId> ids;
    for (const Task* task : resolving_) {
        if (task->state() != TaskState::ready ||
            !(is_at_cap || task->why.is_fault || task->why.awaits_provider)) {
            ids.push_back(task->id);
        }
    }
    return ids;
}

const Task* LandingQueue::next_to_merge(const std::vector<TaskId>& place_keepers, int depth,
                                        const Config& config) const {
    const auto next = std::ranges::find_if(entries_, [&](const Task* task) {
        return task->candidate() == nullptr && !has(place_keepers, task->landing()->waits_for);
    });
    if (next == entries_.end() ||
        std::ranges::any_of(entries_, [](const Task* task) { return stands_as(*task, Standing::merging); })) {
        return nullptr;
    }
    if (chain_.empty()) {
        return *next;
    }
    // A merge or a declaration can change the checks that later work is held to.
    const Task& last = *chain_.back();
    const bool must_wait = (*next)->work.incoming || last.work.incoming || declaration_of(last, config);
    const auto untested =
        std::ranges::count_if(chain_, [](const Task* task) { return stands_as(*task, Standing::testing); });
    return must_wait || untested >= depth ? nullptr : *next;
}

} // namespace loops::policy
