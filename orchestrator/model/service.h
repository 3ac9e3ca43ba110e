#pragma once

#include "base/result.h"
#include "model/common.h"

namespace loops::inline model {

/// A service's port, and the one at which it answers on the sandbox's 127.0.0.1.
struct PublishedPort {
    int outer = 0;
    int inner = 0;

    bool operator==(const PublishedPort&) const = default;
};

/// A container that runs beside each of a job's sandboxes, such as a database.
struct Service {
    std::string name;  // Its host name in the sandbox.
    std::string image; // With none, it only amends or turns off another of the same name.
    Strings command;   // Empty for the image's own.
    Variables env;
    Bytes memory = 0;  // Zero for what is usual with its image; see `memory_of`.
    std::string ready; // A shell command that passes in the container once it serves, or "".
    std::optional<Strings> entrypoint;
    std::vector<PublishedPort> ports; // Empty for each port under its own number.
    Strings depends_on;               // It is started once these are ready.
    std::optional<Duration> timeout;  // For it to get ready.
    bool is_off = false;

    // These come only from a compose file.
    Strings aliases;     // More host names.
    Strings healthcheck; // In Docker's form, such as CMD and then the words. `ready` goes over it.
    std::string user;
    Variables files;        // For each path in the container, the file or folder that is copied there.
    bool runs_once = false; // It is ready when it has exited with 0.
};

constexpr std::size_t max_services = 16;
constexpr Duration usual_service_timeout = 2min;

/// The cap on its memory.
Bytes memory_of(const Service& service);
Bytes memory_of(const std::vector<Service>& services);

/// One in `over` replaces its namesake if it has an image, and else changes only the keys that it gives.
std::vector<Service> overlaid(std::vector<Service> under, const std::vector<Service>& over);

/// Without those that are off. Fails if the rest could never all be started.
Result<std::vector<Service>> services_to_run(std::vector<Service> services);

} // namespace loops::inline model
