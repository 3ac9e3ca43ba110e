#pragma once

#include "base/files.h"

#include <memory>
#include <vector>

namespace loops::guest {

struct TcpAddress {
    std::string ip;
    int port = 0;

    auto operator<=>(const TcpAddress&) const = default;
};

/// Carries connections between loopback ports and unix sockets, whose paths must fit a socket address. It
/// needs no thread, because the sandbox may have run out of them.
class Forwarder {
public:
    Forwarder();
    /// Has a port that leads to the gateway's socket. While nothing listens there, new connections are held.
    explicit Forwarder(const std::string& gateway);
    ~Forwarder();

    /// The gateway's.
    [[nodiscard]] int port() const;

    /// These are for services. They do nothing if `from` is taken.
    void carry(const TcpAddress& from, const fs::path& to);
    void carry(const fs::path& from, const TcpAddress& to);

    /// Forwards for `longest`, or until one of `others` can be read. True if anything was moved to or from
    /// the gateway, or if a connection waits for the daemon.
    bool run(const std::vector<int>& others, Duration longest);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace loops::guest
