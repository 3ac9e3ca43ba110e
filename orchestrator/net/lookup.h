#pragma once

#include "base/result.h"
#include "base/text.h"

namespace loops::net {

/// A host's addresses, as numbers. It blocks, and cannot be interrupted.
Result<Strings> look_up(const std::string& host);

} // namespace loops::net
