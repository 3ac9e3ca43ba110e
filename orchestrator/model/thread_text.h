#pragma once

#include "model/records.h"

namespace loops::inline model {

/// Comments as a list for a model, oldest first, in about `room` bytes. Long ones lose their middle before
/// any is dropped, and then the oldest go first. `remark` stands where something is missing.
std::string thread_text(const std::vector<Comment>& comments, std::size_t room, std::string_view remark);

} // namespace loops::inline model
