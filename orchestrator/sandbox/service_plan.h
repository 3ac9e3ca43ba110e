#pragma once

// What the daemon tells loops-guest about services.
//
// Each service's container has no network. In it, loops-guest runs the service, and offers each TCP port that
// the service opens as a unix socket in a small folder in memory, which the containers of one attempt share.
// In the sandbox, the supervisor listens on loopback for each of those sockets. The sandbox offers no socket,
// so nothing leads from a service to it, or to its gateway.

#include "base/files.h"
#include "model/service.h"

namespace loops::sandbox {

/// It holds a folder for each service, by its name. The sandbox can only read it.
constexpr const char* services_place = "/loops/services";

/// The loopback address that a service's names stand for, by its place in the list.
std::string service_address(std::size_t index);

/// Stock entrypoints start as root, give their files to a user, and become that user.
inline Strings service_capabilities() {
    return {"CHOWN",  "DAC_OVERRIDE", "FOWNER",  "FSETID",     "KILL",
            "SETGID", "SETUID",       "SETPCAP", "SYS_CHROOT", "NET_BIND_SERVICE"};
}

/// What loops-guest is to do in a service's container.
struct ServicePlan {
    std::string name;
    Strings names; // Of all the services, in order.
    Strings depends_on;
    Strings command;
    Strings check;          // Passes once it serves. If there is none, its ports tell.
    std::vector<int> ports; // Those that it is expected to open.
    Duration timeout{};
    bool runs_once = false;
    /// In a pod, all containers have one network. These are then the ports that the others are expected to
    /// open.
    std::optional<std::vector<int>> neighbours_ports;
};

std::string plan_text(const ServicePlan& plan);
ServicePlan read_plan(std::string_view text);

} // namespace loops::sandbox
