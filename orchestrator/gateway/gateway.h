#pragma once

#include "base/http.h"
#include "model/config.h"
#include "model/home.h"
#include "model/spend.h"

#include <functional>
#include <memory>

namespace loops::gateway {

/// What one attempt may do. Its hosts and caps are read from the current settings and board at each
/// request. A check has no role, and so no model.
struct Grant {
    Payer payer;
    std::string token;
    fs::path socket; // May be longer than a socket address holds.
    /// If set, is told from any thread of each host that the proxy is asked for, as an allowlist entry.
    std::function<void(const std::string&)> on_host;
    std::string model; // "" for its role's.
    /// How long a stream may be silent, if that is less than the provider's `stall_timeout`.
    Duration patience = Duration::max();
};

/// A sandbox's only way out. Serves on threads of its own, and keeps the calls, incidents and
/// pauses on the board. On start it charges the calls that a dead daemon left reserved. Thread-safe.
class Gateway {
public:
    /// `on_change` is called from any thread, after an incident, a pause or spend is recorded.
    Gateway(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change);
    ~Gateway();

    void reconfigure(std::shared_ptr<const Config> config);

    /// Listens on the grant's socket. Does nothing if it already does. Throws on failure.
    void open(const Grant& grant);

    /// Ends the attempt's connections, and returns once its calls are settled.
    void close(const AttemptId& attempt);

    /// One call by the daemon itself, metered and capped like any other. `body` is in the provider's own
    /// `format`, and the reply is given whole. A provider's failure, which also pauses it, is an
    /// `unavailable` error, the job's cap is a `capped` one, and a request that cannot be answered is
    /// `refused`.
    Result<HttpReply> call(const Payer& payer, const std::string& model, const std::string& body,
                           const std::stop_token& stop);

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace loops::gateway
