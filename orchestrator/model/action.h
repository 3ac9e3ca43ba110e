#pragma once

#include "base/enums.h"

#include <cstdint>
#include <string>

namespace loops::inline model {

enum class ActionKind : std::uint8_t {
    none,
    answer,
    retry,
    fix_verify,
    approve,
    budget,       // The value is a proposed total in dollars, or "".
    token_budget, // The value is a proposed total in tokens.
    allow,        // The value is a host, and the card is the job that may then reach it.
    assign,
    reassign, // Assigning a role, and then retrying.
    comment,
    reopen,
    run_next,
    edit,
    add_task,
    duplicate,
    skip,
    cancel,
    sync,
    archive,
    unarchive,
    remove,
    // These three are for the whole home, and name no card.
    resume,
    gc,
    doctor,
};
constexpr auto enum_names(ActionKind) {
    return names("none", "answer", "retry", "fix_verify", "approve", "budget", "token_budget", "allow",
                 "assign", "reassign", "comment", "reopen", "run_next", "edit", "add_task", "duplicate",
                 "skip", "cancel", "sync", "archive", "unarchive", "remove", "resume", "gc", "doctor");
}

/// Something that a person can do about a card.
struct Action {
    ActionKind kind = ActionKind::none;
    std::string card;
    std::string value;

    /// For a card's remedy: the line to type into a shell, or "" for `none`.
    [[nodiscard]] std::string command() const;
    bool operator==(const Action&) const = default;
};

} // namespace loops::inline model
