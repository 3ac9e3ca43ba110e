#pragma once

#include "policy/changes.h"
#include "policy/schedule/faults.h"

#include <set>

namespace loops::policy {

/// Work that takes time. Each is safe to repeat, and is asked for again until the board shows it done.
enum class EffectKind : std::uint8_t {
    open_job,
    sync_job,
    plan,
    audit,
    publish, // For a job.
    merge,
    inspect,
    advance, // For a task.
    start,
    look,
    stop,
    abandon,
    release,      // For an attempt.
    measure,      // For an attempt's disk. It can be slow, so it has a subject of its own and delays nothing.
    probe,        // For a runtime.
    check_merged, // For a mirror.
    tidy,         // For the home.
};
constexpr auto enum_names(EffectKind) {
    return names("open_job", "sync_job", "plan", "audit", "publish", "merge", "inspect", "advance", "start",
                 "look", "stop", "abandon", "release", "measure", "probe", "check_merged", "tidy");
}

/// Follows the attempt's id in the subject of `measure`.
constexpr std::string_view disk_suffix = " disk";

/// Effects for attempts are bounded by the slots instead, so nothing slow can delay them.
constexpr std::ptrdiff_t workers_for_each_kind = 6;

struct Effect {
    EffectKind kind = EffectKind::tidy;
    std::string subject; // An id, or a runtime's or mirror's name. One effect at a time runs for each.

    auto operator<=>(const Effect&) const = default;
};

/// What the dispatcher has seen of the world outside the board.
struct Observations {
    /// Why a runtime cannot start sandboxes, or "" if it can. One that is missing has to be probed.
    std::map<RuntimeKind, std::string> runtimes;
    /// By subject, while its latest effect has failed.
    std::map<std::string, Fault> faults;
    /// The jobs for which any effect is under way. The next two sets are parts of it.
    std::set<JobId> being_served;
    /// The jobs whose remote is taking long over a fetch or a push.
    std::set<JobId> slow_remotes;
    /// The jobs whose plan a model is working on.
    std::set<JobId> being_planned;
    /// The attempts that have run well past their time limit, by the monotonic clock.
    std::set<AttemptId> overdue;
    /// The mirrors of the pushed jobs that are ready for review.
    std::set<std::string> mirrors_in_review;
    /// The serial of the task that a person has put first in line, or 0.
    std::int64_t first_in_line = 0;
    /// When each role's agents started in the past minute, oldest first.
    std::map<std::string, std::vector<Time>> recent_starts;
    Bytes free_space = std::numeric_limits<Bytes>::max();
    Bytes machine_memory = std::numeric_limits<Bytes>::max();
};

struct Decision {
    Changes changes;
    std::vector<Effect> effects;
    Time wake_at = Time::max();

    void wake_by(Time time) { wake_at = std::min(wake_at, time); }
};

class Agenda;

/// The next move of each card, one at most. Save the changes and decide again until there are none;
/// the effects of that last decision are the ones to run.
Decision decide(const Facts& facts, const Observations& seen, Agenda& agenda);

/// The same decision, by a visit to every card.
Decision decide(const Facts& facts, const Observations& seen);

/// Lets whatever waited for a mended setting, key or role be tried at once.
Changes after_new_settings(const Facts& facts);

/// Moves the back-offs with the wall clock, so that each still lasts as long as it was meant to.
Changes after_clock_jump(const Facts& facts, Duration jump);

} // namespace loops::policy
