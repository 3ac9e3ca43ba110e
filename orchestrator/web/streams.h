#pragma once

#include "model/home.h"
#include "web/exchange.h"

#include <condition_variable>
#include <mutex>
#include <set>

namespace loops::web {

/// The open event streams. Each holds a thread, so one too many ends the oldest, which is the most
/// likely to have lost its client.
class Streams {
public:
    static constexpr std::size_t most_open = 16;

    /// Sends the moves after `cursor`, or from now on, until the client or the server goes.
    void serve(const Home& home, std::optional<std::int64_t> cursor, bool follow, const Send& send);

    /// Ends them all, and any that come later.
    void close();

private:
    std::uint64_t admit();
    /// Waits a moment. False once the stream is to end.
    bool pause(std::uint64_t ticket);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::set<std::uint64_t> open_;
    std::uint64_t tickets_ = 0;
    bool closed_ = false;
};

} // namespace loops::web
