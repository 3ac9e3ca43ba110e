#pragma once

#include "board/outbox.h"
#include "model/config.h"

namespace loops::notify {

/// The notice that sums up the last day, if `daily_notice` has come round since the last one. For use inside
/// a write.
std::optional<board::Notice> take_daily_notice(board::Board& board, const OpenWork& work,
                                               const Config& config, Time now);

} // namespace loops::notify
