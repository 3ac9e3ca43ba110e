#include "web/bounded_server.h"

#include "web/exchange.h"

namespace loops::web {
namespace {

constexpr Bytes max_head_size = 64 * kib;
constexpr Duration head_timeout = 5s;
constexpr Duration body_timeout = 60s;
constexpr Duration longest_stall = 5s;
constexpr Duration linger_time = 2s;

/// A connection that gives the library only so many bytes, and only for so long.
class RationedStream final : public httplib::Stream {
public:
    explicit RationedStream(const gateway::Socket& socket) : socket_(socket) {}

    void allow(Bytes size, Duration time) {
        left_ = size;
        deadline_ = std::chrono::steady_clock::now() + time;
    }

    ssize_t read(char* bytes, std::size_t size) override {
        while (given_ == received_.size()) {
            received_.clear();
            given_ = 0;
            const auto time_left = std::chrono::ceil<Duration>(deadline_ - std::chrono::steady_clock::now());
            if (!socket_.receive(received_, std::min(time_left, longest_stall))) {
                return -1;
            }
        }
        const std::size_t count = received_.copy(bytes, std::min<std::size_t>(size, left_), given_);
        given_ += count;
        left_ -= count;
        return count > 0 ? static_cast<ssize_t>(count) : -1;
    }

    ssize_t write(const char* bytes, std::size_t size) override {
        return socket_.send({bytes, size}, longest_stall) ? static_cast<ssize_t>(size) : -1;
    }

    [[nodiscard]] int socket() const override { return socket_.fd(); }
    [[nodiscard]] bool is_readable() const override { return true; }
    void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

    // NOLINTBEGIN: each release of the library asks for some of these.
    bool is_writable() const { return true; }
    bool wait_readable() const { return true; }
    bool wait_writable() const { return true; }
    time_t duration() const { return 0; }
    // NOLINTEND

private:
    const gateway::Socket& socket_;
    std::string received_;
    std::size_t given_ = 0;
    Bytes left_ = 0;
    std::chrono::steady_clock::time_point deadline_;
};

} // namespace

void BoundedServer::stop_now() {
    stop();
    halt_.signal();
}

bool BoundedServer::process_and_close_socket(int socket) {
    const gateway::Socket client(Fd(socket), halt_);
    RationedStream stream(client);
    stream.allow(max_head_size, head_timeout);
    // With room for the framing of chunks, and to tell the sender of a larger body why it is refused.
    const auto on_head = [&](httplib::Request& /*head*/) { stream.allow(4 * max_body_size, body_timeout); };
    bool closed = false;
    // Later releases of the library also take the two addresses, which are of no use here.
    const bool answered = [&](auto& server) {
        if constexpr (requires { server.process_request(stream, true, closed, on_head); }) {
            return server.process_request(stream, true, closed, on_head);
        } else {
            return server.process_request(stream, "", 0, "", 0, true, closed, on_head);
        }
    }(*this);
    // A client that is still sending would see a reset in place of the answer.
    shutdown(socket, SHUT_WR);
    stream.allow(4 * max_body_size, answered ? linger_time : 0s);
    for (std::array<char, 4 * kib> unwanted; stream.read(unwanted.data(), unwanted.size()) > 0;) {
    }
    return answered;
}

} // namespace loops::web
