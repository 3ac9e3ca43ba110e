#pragma once

#include "base/files.h"

#include <list>
#include <poll.h>
#include <vector>

namespace loops::guest {

/// Carries connections from a loopback port to the gateway's socket. While nothing listens there,
/// new ones are held. It never blocks, and needs no thread: the sandbox may have run out of them.
class Forwarder {
public:
    /// The path must fit a socket address.
    explicit Forwarder(std::string gateway);

    [[nodiscard]] int port() const { return port_; }

    /// Adds what it waits for.
    void wants(std::vector<pollfd>& waits) const;

    /// Moves what can be moved. True if anything was, or if a connection waits for the daemon.
    bool pump();

private:
    struct Flow {
        std::string pending;
        bool closed = false;
    };
    struct Link {
        Fd client;
        Fd gateway;
        Flow up;
        Flow down;
        bool held = false;
    };

    static bool move(int from, int to, Flow& flow);
    bool pump(Link& link) const;

    std::string gateway_;
    Fd listener_;
    int port_ = 0;
    std::list<Link> links_;
};

} // namespace loops::guest
