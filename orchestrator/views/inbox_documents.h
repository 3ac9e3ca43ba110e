#pragma once

#include "base/json_fwd.h"
#include "together/together.h"
#include "views/inbox.h"

namespace loops::views {

Json document(const std::vector<InboxItem>& items);
Json document(const std::vector<together::Group>& groups);

} // namespace loops::views
