#pragma once

#include "attempts/assignment.h"
#include "attempts/shell/relay.h"

namespace loops::attempts {

/// How far a trial's sandbox got, and what that took.
struct TrialMeasures {
    Bytes peak_memory = 0;
    Duration setup_took{};
    bool is_past_setup = false; // This tells whose fault a timeout or a kill was.
    std::string setup_output;   // Its end, masked.
};

/// Has the check leave the mark from which `is_past_setup` is known.
void mark_end_of_setup(Assignment& assignment);
TrialMeasures measures_of(const Assignment& assignment);

/// A shell that is a sandbox's command, so that it has all that `setup` exported and started.
class TrialShell : public ShellRelay {
public:
    /// Changes the folder's launch to run the shell, also after a `setup` that fails.
    TrialShell(const Assignment& assignment, Console console);
};

} // namespace loops::attempts
