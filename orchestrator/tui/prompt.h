#pragma once

#include "tui/state.h"

namespace loops::tui {

/// What the word that is being typed can become.
Strings completions(const Prompt& prompt, const Snapshot& snapshot);

/// Any key but Enter and Escape.
void edit(Prompt& prompt, Key pressed, const Snapshot& snapshot);

/// The first word of a `/` line, and the rest.
std::pair<std::string, std::string> split_command(std::string_view line);

/// By its name, or by a beginning that only one has. Null if there is none.
const TopCommand* command_named(std::string_view name);

} // namespace loops::tui
