#pragma once

#include "commands/views.h"

namespace loops::web {

/// In the text format of Prometheus.
std::string metrics_text(const commands::Status& status);

} // namespace loops::web
