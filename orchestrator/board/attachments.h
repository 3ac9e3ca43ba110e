#pragma once

#include "board/board.h"

namespace loops::board {

/// Stored as it is, with nothing masked. It goes when its job does.
void attach(Board& board, const JobId& job, const Attachment& attachment);

/// In the order of the spec.
std::vector<Attachment> attachments(Board& board, const JobId& job);

} // namespace loops::board
