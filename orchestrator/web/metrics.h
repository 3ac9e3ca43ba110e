#pragma once

#include "views/views.h"

namespace loops::web {

/// Gives the status in the text format of Prometheus.
std::string metrics_text(const views::Status& status);

} // namespace loops::web
