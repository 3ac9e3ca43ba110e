#pragma once

// The JSON that `--json` prints. Users' scripts rely on these keys: add to them, and change none.

#include "base/json_fwd.h"
#include "commands/homes.h"
#include "commands/logs.h"
#include "commands/steer.h"
#include "commands/submit.h"
#include "commands/views.h"

namespace loops::commands {

Json document(const Status& status);
Json document(const Detail& detail);
Json document(const Attempt& attempt);
Json document(const Cost& cost);
Json document(const Reply& reply);
Json document(const Checked& checked);
Json document(const Initialised& made);
Json document(const LogChunk& chunk);

} // namespace loops::commands
