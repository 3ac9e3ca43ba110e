#pragma once

#include "model/action.h"

namespace loops::inline model {

/// What a stopped card needs from a person. A card that will move again by itself has `none`.
enum class HoldKind : std::uint8_t {
    none,
    // For a task.
    question,
    conflicts,
    rounds, // A checker keeps asking for changes, or a goal loop makes no progress.
    limit,
    host,  // Its last failure came after the gateway had refused it a host.
    model, // The model will not answer its request.
    // For a job.
    fetch,
    base_check,
    planning,
    plan_approval,
    tasks,  // One of its tasks needs a person, and nothing else can move.
    goal,   // `until` still fails after the last repair.
    checks, // The gate still refuses its tip after the last repair.
    protected_paths,
    push,
    // For either.
    budget,
    fault, // One of its steps keeps failing.
};
constexpr auto enum_names(HoldKind) {
    return names("none", "question", "conflicts", "rounds", "limit", "host", "model", "fetch", "base_check",
                 "planning", "plan_approval", "tasks", "goal", "checks", "protected_paths", "push", "budget",
                 "fault");
}

/// A reason and a shell command, for people to read. No code looks inside either.
struct Explanation {
    std::string reason;
    std::string command;

    bool operator==(const Explanation&) const = default;
};

/// Why a card is not moving, and what would free it. policy/holds.h makes each one and words its reason.
struct Hold {
    std::string reason;
    Action remedy;
    HoldKind kind = HoldKind::none;
    bool is_fault = false;        // Something is wrong with the machine or a remote, and not with the work.
    bool awaits_provider = false; // Its model is paused.

    [[nodiscard]] std::string command() const { return remedy.command(); }
    operator Explanation() const { return {reason, command()}; }
    bool operator==(const Hold&) const = default;
};

} // namespace loops::inline model
