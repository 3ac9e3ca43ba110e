#pragma once

#include "upkeep/checkup.h"

namespace loops::upkeep {

/// One for each entry in `repos` whose forge has a token, from a login with it.
Findings token_findings(const Config& config);

} // namespace loops::upkeep
