#include "model/transitions.h"

namespace loops::inline model {

bool may_move(TaskState from, TaskState to) {
    using enum TaskState;
    if (one_of(to, cancelled, skipped) && !is_finished(from)) {
        return true;
    }
    switch (from) {
    case triage: return one_of(to, todo, blocked);
    case todo: return one_of(to, ready, blocked);
    case ready: return one_of(to, running, blocked);
    case running: return one_of(to, done, todo, ready, blocked, crashed);
    case crashed: return one_of(to, ready, gave_up, blocked);
    case blocked:
    case gave_up: return one_of(to, todo, ready);
    case done:
    case cancelled:
    case skipped: return false;
    }
    return false;
}

bool may_move(JobState from, JobState to) {
    using enum JobState;
    switch (from) {
    case triage: return one_of(to, running, blocked, cancelled);
    case running: return one_of(to, blocked, done, cancelled);
    case blocked:
        return one_of(to, triage, running, cancelled, done); // `done` if it was reopened, and is cancelled.
    case done: return to == running;                         // `loops sync`, or a comment that reopens it.
    case cancelled: return false;
    }
    return false;
}

bool may_move(AttemptState from, AttemptState to) {
    using enum AttemptState;
    return to != starting && from != closed && (to != running || from == starting);
}

} // namespace loops::inline model
