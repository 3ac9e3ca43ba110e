#pragma once

#include "views/views.h"

namespace loops::web {

/// Gives the status in the text format of Prometheus.
std::string metrics_text(const views::Status& status);

/// Those that only grow, over the life of the home.
std::string counters_text(board::Board& board);

} // namespace loops::web
