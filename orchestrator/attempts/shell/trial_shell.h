#pragma once

#include "attempts/shell/relay.h"
#include "sandbox/launch.h"

namespace loops::attempts {

/// Made in /task/out once `setup` has passed, which tells whose fault a timeout or a kill was.
constexpr const char* past_setup_mark = "past-setup";

/// A shell that is a sandbox's command, so that it has all that `setup` exported and started.
class TrialShell : public ShellRelay {
public:
    /// Changes the folder's launch to run the shell, also after a `setup` that fails.
    TrialShell(const sandbox::Folder& folder, Console console);
};

} // namespace loops::attempts
