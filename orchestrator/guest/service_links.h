#pragma once

#include "base/process.h"
#include "guest/forwarder.h"
#include "sandbox/launch.h"

#include <set>

namespace loops::guest {

/// The sandbox's end of its services. See sandbox/service_plan.h.
class ServiceLinks {
public:
    struct Trouble {
        sandbox::Ending ending;
        std::string service;
        std::string detail;
    };

    ServiceLinks(const std::vector<Service>& services, Forwarder& forwarder)
        : services_(services), forwarder_(forwarder) {}

    /// `env`, with the services among the hosts that are reached without the proxy.
    [[nodiscard]] Environment unproxied(Environment env) const;

    /// Once all of the services are ready, listens for their ports. Gives what has become of one that will
    /// serve no more.
    std::optional<Trouble> look();
    [[nodiscard]] bool are_ready() const { return are_ready_; }

private:
    [[nodiscard]] std::optional<Trouble> trouble_of(const std::string& name) const;
    void link(const TcpAddress& address, const fs::path& socket);

    const std::vector<Service>& services_;
    Forwarder& forwarder_;
    bool are_ready_ = services_.empty();
    SteadyTime began_ = steady_time();
    std::set<TcpAddress> linked_;
};

} // namespace loops::guest
