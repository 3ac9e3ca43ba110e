#pragma once

#include "base/files.h"

#include <poll.h>
#include <span>
#include <stop_token>

namespace loops::gateway {

/// The end of an attempt's service, in forms that both threads and `poll` can wait for.
class Halt {
public:
    Halt();

    void signal();
    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

    /// Waits for an event on one of the descriptors. False at the deadline, or once signalled.
    [[nodiscard]] bool wait(std::span<pollfd> watched, Duration timeout) const;
    [[nodiscard]] bool wait(int fd, short events, Duration timeout) const;

private:
    std::stop_source source_;
    Fd event_;
};

/// A stream socket whose every wait ends at a deadline or a halt.
class Socket {
public:
    Socket(Fd fd, const Halt& halt) : fd_(std::move(fd)), halt_(&halt) {}

    [[nodiscard]] int fd() const { return fd_.get(); }
    [[nodiscard]] const Halt& halt() const { return *halt_; }

    /// Adds what has arrived to `bytes`. False at the end of the stream, or if nothing comes.
    bool receive(std::string& bytes, Duration timeout) const;
    /// False if the peer has gone, or reads nothing for that long.
    [[nodiscard]] bool send(std::string_view bytes, Duration longest_stall = 2min) const;
    [[nodiscard]] bool has_hung_up() const;

private:
    Fd fd_;
    const Halt* halt_;
};

/// Replaces whatever is at `path`, which may be of any length. Any user who can reach it may connect.
Fd listen_at(const fs::path& path);

/// Copies both ways, beginning with `first` to the server, until the server is done or both are idle.
void relay(const Socket& client, const Socket& server, std::string first);

} // namespace loops::gateway
