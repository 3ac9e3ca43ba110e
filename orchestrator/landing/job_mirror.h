#pragma once

#include "base/files.h"
#include "model/attempt.h"
#include "model/config.h"
#include "model/task.h"

namespace loops::landing {

/// A job together with the mirror that holds its branches. Each step opens the mirror anew, so any thread may
/// use this.
struct JobMirror {
    fs::path path;
    const Config& config;
    const Job& job;
    Time now; // The date of the commits that are made.
};

} // namespace loops::landing
