#pragma once

#include "base/clock.h"

#include <memory>
#include <vector>

namespace loops::guest {

/// Carries connections from a loopback port to the gateway's socket. While nothing listens there,
/// new ones are held. It needs no thread, because the sandbox may have run out of them.
class Forwarder {
public:
    /// The path must fit a socket address.
    explicit Forwarder(const std::string& gateway);
    ~Forwarder();

    [[nodiscard]] int port() const;

    /// Forwards for `longest`, or until one of `others` can be read. True if anything was moved, or if a
    /// connection waits for the daemon.
    bool run(const std::vector<int>& others, Duration longest);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace loops::guest
