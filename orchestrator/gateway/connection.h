#pragma once

#include "base/http.h"
#include "gateway/socket.h"

#include <memory>
#include <optional>

namespace loops::gateway {

struct RequestHead {
    std::string method;
    std::string target;
    Headers headers;             // Names in lower case.
    std::optional<Bytes> length; // Of the body; empty if it comes in chunks.
    bool is_http_1_0 = false;

    /// The value for a lower-case name, or "".
    [[nodiscard]] std::string header(std::string_view name) const;
};

/// A plain-text reply from the gateway itself.
HttpReply text_reply(int status, const std::string& message);

/// The server's side of one HTTP/1 connection from a sandbox, with bounds on size and time.
class Connection {
public:
    explicit Connection(Socket socket);
    ~Connection();

    [[nodiscard]] const Socket& socket() const { return socket_; }

    /// Empty once the connection is of no more use. Answers a malformed head by itself.
    std::optional<RequestHead> next_request();
    /// One over `limit` is `bad_input`.
    Result<std::string> read_body(Bytes limit);
    /// Ends HTTP on this connection, and gives the bytes that came after the head.
    std::string take_over();

    void reply(const HttpReply& reply);
    /// Sends `head` before the first chunk. False if the client has gone.
    bool stream(const HttpReply& head, std::string_view chunk);
    [[nodiscard]] bool is_streaming() const { return streaming_; }
    /// A stream that is not `whole` is dropped, so that the client can tell.
    void end_stream(bool whole);

private:
    struct Parser;

    Result<void> parse_until(const std::function<bool()>& done, Duration timeout);
    [[nodiscard]] std::string head_text(const HttpReply& reply, const std::string& framing) const;
    void linger();

    Socket socket_;
    std::unique_ptr<Parser> parser_;
    std::string unparsed_;
    bool reusable_ = true;
    bool may_chunk_ = true;
    bool streaming_ = false;
};

} // namespace loops::gateway
