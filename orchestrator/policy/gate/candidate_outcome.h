#pragma once

// What the gate still asks of a candidate on which `verify` has passed.

#include "policy/attempt/outcome.h"

namespace loops::policy {

void judge_green_run(Judgement& judgement, Task task);
void judge_landing_probe(Judgement& judgement, Task task);

} // namespace loops::policy
