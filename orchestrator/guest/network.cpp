#include "guest/network.h"

#include "base/files.h"
#include "base/text.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <set>

namespace loops::guest {
namespace {

/// Those that are up, but for loopback.
std::set<std::string> open_interfaces() {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) {
        throw system_failure("cannot list the network's interfaces");
    }
    std::set<std::string> names;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
        if ((each->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
            names.emplace(each->ifa_name);
        }
    }
    freeifaddrs(first);
    return names;
}

} // namespace

std::string way_out() {
    const std::set<std::string> interfaces = open_interfaces();
    return interfaces.empty() ? "" : "the interface " + *interfaces.begin();
}

} // namespace loops::guest
