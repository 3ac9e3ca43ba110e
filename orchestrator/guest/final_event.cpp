#include "guest/final_event.h"

#include "base/events.h"
#include "base/json.h"

namespace loops::guest {

bool ends_in_final_event(const fs::path& log, const sandbox::Launch& launch) {
    const Json event = last_event(read_tail(log, mib));
    return std::ranges::any_of(launch.final_events,
                               [&](const auto& pattern) { return event_matches(event, pattern); });
}

} // namespace loops::guest
