#pragma once

#include "base/units.h"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

// What net/ and the guest's forwarder share. Asio is slow to compile, so no header may include this one.
namespace loops::net {

namespace asio = boost::asio;
using Code = boost::system::error_code;
using Socket = asio::generic::stream_protocol::socket;

inline bool has_hung_up(Socket& socket) {
    pollfd watched{socket.native_handle(), POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

/// One direction of a tunnel. It passes the end of the stream on as a half-close.
struct Flow {
    Flow(Socket& source, Socket& sink) : from(source), to(sink) {}

    /// Calls `on_moved` after each write, and keeps a copy of it for as long as the flow is open.
    void start(const std::function<void()>& on_moved) {
        from.async_read_some(asio::buffer(block), [this, on_moved](Code error, std::size_t size) {
            if (error) {
                std::ignore = to.shutdown(Socket::shutdown_send, error);
                is_open = false;
                return;
            }
            asio::async_write(to, asio::buffer(block, size), [this, on_moved](Code failure, std::size_t) {
                is_open = !failure;
                if (is_open) {
                    on_moved();
                    start(on_moved);
                }
            });
        });
    }

    Socket& from;
    Socket& to;
    bool is_open = true;
    std::array<char, 64 * kib> block;
};

/// Runs asynchronous operations one at a time, so that a blocking call can have a timeout and be stopped.
struct Waiter {
    /// `start` begins one operation on `socket`, and passes it the handler that it is given.
    Code await(auto& socket, Duration timeout, const auto& start) {
        std::optional<Code> result;
        start([&](Code error, std::size_t size = 0) {
            result = error;
            transferred = size;
        });
        io.restart();
        if (!stop.stop_requested()) {
            io.run_for(timeout);
        }
        while (!result) {
            socket.cancel();
            io.restart();
            io.run();
        }
        return *result == asio::error::operation_aborted ? asio::error::timed_out : *result;
    }

    std::stop_token stop;
    std::size_t transferred = 0; // The bytes that the last operation moved.
    asio::io_context io{1};
    std::stop_callback<std::function<void()>> on_stop{stop, [this] { io.stop(); }};
};

/// A blocking stream for Beast. Reading ends at `deadline`, and no single wait lasts longer than `stall`.
struct Stream {
    std::size_t read_some(const auto& buffers, Code& error) {
        const Duration timeout = std::min(deadline - steady_time(), stall);
        if (timeout <= 0s || waiter.stop.stop_requested()) {
            error = asio::error::timed_out;
            return 0;
        }
        error = waiter.await(socket, timeout, [&](auto done) { socket.async_read_some(buffers, done); });
        return waiter.transferred;
    }

    std::size_t write_some(const auto& buffers, Code& error) {
        error = waiter.await(socket, stall, [&](auto done) { socket.async_write_some(buffers, done); });
        return waiter.transferred;
    }

    // Beast requires the throwing forms to be declared, but never calls them.
    std::size_t read_some(const auto& buffers);
    std::size_t write_some(const auto& buffers);

    Waiter& waiter;
    Duration stall{};
    SteadyTime deadline{};
    Socket socket{waiter.io};
};

} // namespace loops::net
