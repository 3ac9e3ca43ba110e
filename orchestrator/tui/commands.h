#pragma once

// What a person can ask for, by a key or on the `/` line. The help and completion come from this table.

#include "base/enums.h"
#include "tui/keys.h"

#include <cstdint>
#include <span>

namespace loops::tui {

enum class Verb : std::uint8_t {
    answer,
    comment,
    broadcast,
    reopen,
    add,
    duplicate,
    title,
    body,
    role,
    priority,
    next,
    retry,
    skip,
    cancel,
    approve,
    allow,
    budget,
    archive,
    unarchive,
    sync,
    fix_verify,
    remove,
    shell,
    popout,
    pause,
    resume,
    search,
    filter,
    sort,
    go,
    theme,
    inbox,
    help,
    quit,
    discard, // `remove`, once a person has agreed to lose work. It cannot be typed.
};

enum class Needs : std::uint8_t { nothing, card, task, job };

struct TopCommand {
    Verb verb;
    std::string_view name;
    Key key; // Zero for none.
    Needs needs;
    std::string_view argument; // "" for none.
    std::string_view help;
};

std::span<const TopCommand> top_commands();
const TopCommand& command_of(Verb verb);

} // namespace loops::tui
