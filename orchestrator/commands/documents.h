#pragma once

// The JSON that `--json` prints. Users' scripts rely on these keys: add to them, and change none.

#include "base/json_fwd.h"
#include "commands/checkup.h"
#include "commands/gc.h"
#include "commands/homes.h"
#include "commands/logs.h"
#include "commands/submit.h"
#include "commands/transaction.h"
#include "commands/trial.h"
#include "commands/views.h"

namespace loops::commands {

Json document(const Status& status);
Json document(const Detail& detail);
Json document(const Attempt& attempt);
Json document(const Cost& cost);
Json document(const Reply& reply);
Json document(const Checked& checked);
Json document(const LogChunk& chunk);

Json document(const Initialised& made);
Json document(const TrialReport& report);
Json document(const Findings& findings);
Json document(const Collected& collected);

} // namespace loops::commands
