#pragma once

#include "base/http.h"

#include <memory>

namespace loops::net {

struct Stream;

/// A client that is still sending after its last reply gets this long to finish, or it would see a reset.
constexpr Duration usual_linger = 2s;

struct RequestHead {
    std::string method;
    std::string target;
    Headers headers;             // Names are in lower case.
    std::optional<Bytes> length; // The body's length; empty if it comes in chunks.
    bool is_http_1_0 = false;

    /// The value for a lower-case name, or "".
    [[nodiscard]] std::string header(std::string_view name) const;
};

/// What the clients of one server may hold.
struct Limits {
    std::size_t connections = 0; // Further clients wait in the backlog.
    Bytes head_size = 0;
    Duration head_time{}; // Includes the idle time before the request.
    Duration body_time{};
    Duration stall{};             // The longest silence while a body is read or a reply is written.
    Bytes discarded = UINT64_MAX; // The most that is read and dropped after the last reply.
    bool keep_alive = true;
};

/// The server's side of one HTTP/1 connection. Every call blocks, until a limit or the server's stop at most.
class Connection {
public:
    /// An unreadable head comes as an error to answer, which is `bad_input` if the head was too large.
    using Handler = std::function<void(Connection&, const Result<RequestHead>&)>;

    Connection(const Limits& limits, const std::stop_token& stop);
    ~Connection();

    [[nodiscard]] std::stop_token stop_token() const;
    [[nodiscard]] bool has_hung_up() const;

    /// A body over `limit` is `bad_input`.
    Result<std::string> read_body(Bytes limit);

    void reply(const HttpReply& reply, Duration linger = usual_linger);
    /// Sends `head` before the first chunk. False if the client has gone.
    bool stream(const HttpReply& head, std::string_view chunk);
    [[nodiscard]] bool is_streaming() const;
    /// A stream that is not `whole` is dropped, so that the client can tell.
    void end_stream(bool whole);

    /// Connects to a numeric address, sends each side its opening, and copies both ways until the server is
    /// done or both are idle. It fails only if it cannot connect, and the client can then still be answered.
    Result<void> tunnel(const std::string& address, int port, std::string_view to_client,
                        std::string_view to_server);
    /// The same over a TCP socket that is connected.
    void tunnel(const Fd& socket, std::string_view to_client, std::string_view to_server);

private:
    friend class Server;
    struct State;

    [[nodiscard]] Stream& client() const;
    void serve(const Handler& handler);
    void join(Stream& server, std::string_view to_client, std::string_view to_server);

    std::unique_ptr<State> state_;
};

} // namespace loops::net
