#pragma once

// What a task keeps of an agent's attempt, whatever its outcome.

#include "policy/attempt/outcome.h"

namespace loops::policy {

/// The stored work, and what was left out or refused.
void keep_evidence(Judgement& judgement, Task& task);

/// What the agent said: its summary, its commit message and its assumptions.
void keep_words(Judgement& judgement, Task& task);

} // namespace loops::policy
