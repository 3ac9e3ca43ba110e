#pragma once

#include "base/process.h"
#include "tui/state.h"

namespace loops::tui {

/// Carries out an action that needs no terminal, and puts its outcome into `state`.
void perform(const Request& action, Store& store, State& state);

/// The command that runs `program` in a new pane of the tmux or Kitty that `env` belongs to.
Strings pane_command(const Environment& env, const Strings& program);

} // namespace loops::tui
