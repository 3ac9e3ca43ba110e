#include "net/connection.h"

#include "base/enums.h"
#include "base/text.h"
#include "net/asio.h"

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fcntl.h>

namespace loops::net {
namespace {

namespace http = boost::beast::http;

constexpr Duration connect_timeout = 10s;
constexpr Duration longest_tunnel_silence = 10min;

bool write_whole(Stream& stream, const auto& buffers) {
    Code error;
    asio::write(stream, buffers, error);
    return !error;
}

Error read_failure(const Code& error, const Limits& limits) {
    if (one_of(error, http::error::header_limit, http::error::buffer_overflow)) {
        return bad_input("its headers are larger than " + size_text(limits.head_size));
    }
    const bool is_malformed = error.category() == make_error_code(http::error::need_more).category() &&
                              !one_of(error, http::error::end_of_stream, http::error::partial_message);
    return is_malformed ? Error(error.message()) : Error("it stopped short", ErrorKind::incomplete);
}

} // namespace

struct Connection::State {
    Result<RequestHead> read_head() {
        parser.emplace();
        parser->header_limit(static_cast<std::uint32_t>(limits.head_size));
        parser->body_limit(UINT64_MAX); // A tunnel holds no body, and `read_body` sets its own limit.
        client.deadline = steady_time() + limits.head_time;
        client.stall = limits.head_time;
        Code error;
        http::read_header(client, unparsed, *parser, error);
        client.stall = limits.stall;
        const auto& request = parser->get();
        reusable = !error && limits.keep_alive && may_chunk() && parser->keep_alive();
        if (error) {
            return read_failure(error, limits);
        }
        RequestHead head{
            .method = request.method_string(), .target = request.target(), .is_http_1_0 = !may_chunk()};
        for (const auto& field : request) {
            head.headers.emplace_back(lower(field.name_string()), field.value());
        }
        if (!parser->chunked()) {
            head.length = parser->content_length().value_or(0);
        }
        return head;
    }

    /// Sends the reply, or only its head if a stream or a HEAD request calls for that.
    bool write(const HttpReply& reply) {
        http::response<http::span_body<const char>> response;
        response.result(static_cast<unsigned>(reply.status));
        for (const auto& [name, value] : reply.headers) {
            response.insert(one_line(name), one_line(value, limits.head_size));
        }
        if (!streaming) {
            response.body() = {reply.body.data(), reply.body.size()};
            response.content_length(reply.body.size());
        } else if (may_chunk()) {
            response.chunked(true);
        }
        response.keep_alive(reusable);
        http::response_serializer<http::span_body<const char>> serializer(response);
        Code error;
        if (streaming || parser->get().method() == http::verb::head) {
            http::write_header(client, serializer, error);
        } else {
            http::write(client, serializer, error);
        }
        return !error;
    }

    [[nodiscard]] bool may_chunk() const { return parser->get().version() >= 11; }

    Limits limits;
    Waiter waiter;
    Stream client{waiter};
    boost::beast::flat_buffer unparsed{2 * limits.head_size};
    std::optional<http::request_parser<http::string_body>> parser;
    bool reusable = true;
    bool streaming = false;
    Duration linger{};
};

std::string RequestHead::header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
    return found == headers.end() ? std::string() : found->second;
}

Connection::Connection(const Limits& limits, const std::stop_token& stop)
    : state_(new State{limits, {stop}}) {}

Connection::~Connection() = default;

Stream& Connection::client() const { return state_->client; }

std::stop_token Connection::stop_token() const { return state_->waiter.stop; }

bool Connection::has_hung_up() const { return net::has_hung_up(client().socket); }

bool Connection::is_streaming() const { return state_->streaming; }

void Connection::serve(const Handler& handler) {
    State& state = *state_;
    state.unparsed.reserve(state.unparsed.max_size()); // Beast reads only as much as there is room for.
    while (state.reusable) {
        state.linger = 0s;
        if (const auto head = state.read_head(); head || head.error().kind() != ErrorKind::incomplete) {
            handler(*this, head);
        }
    }
    Code error;
    std::ignore = client().socket.shutdown(Socket::shutdown_send, error);
    client().deadline = steady_time() + state.linger;
    state.unparsed.clear();
    for (Bytes dropped = 0; !error && dropped < state.limits.discarded;) {
        dropped += client().read_some(state.unparsed.prepare(state.unparsed.max_size()), error);
    }
}

Result<std::string> Connection::read_body(Bytes limit) {
    auto& parser = *state_->parser;
    Code error;
    if (parser.content_length().value_or(0) > limit) {
        error = http::error::body_limit;
    } else if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
        asio::write(client(), asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), error);
    }
    if (!error && !parser.is_done()) {
        parser.body_limit(limit);
        client().deadline = steady_time() + state_->limits.body_time;
        http::read(client(), state_->unparsed, parser, error);
    }
    if (error) {
        return error == http::error::body_limit ? bad_input("it is larger than " + size_text(limit))
                                                : read_failure(error, state_->limits);
    }
    return std::move(parser.get().body());
}

void Connection::reply(const HttpReply& reply, Duration linger) {
    state_->linger = linger;
    state_->reusable = state_->reusable && state_->parser->is_done();
    state_->reusable = state_->write(reply) && state_->reusable;
}

bool Connection::stream(const HttpReply& head, std::string_view chunk) {
    if (!std::exchange(state_->streaming, true) && !state_->write(head)) {
        return false;
    }
    return state_->may_chunk() && !chunk.empty()
               ? write_whole(client(), http::make_chunk(asio::buffer(chunk)))
               : write_whole(client(), asio::buffer(chunk));
}

void Connection::end_stream(bool whole) {
    state_->streaming = false;
    state_->linger = usual_linger;
    state_->reusable =
        whole && state_->may_chunk() && write_whole(client(), http::make_chunk_last()) && state_->reusable;
}

Result<void> Connection::tunnel(const std::string& address, int port, std::string_view to_client,
                                std::string_view to_server) {
    Waiter& waiter = state_->waiter;
    Stream server{waiter, longest_tunnel_silence};
    const asio::ip::tcp::endpoint target(asio::ip::make_address(address), static_cast<std::uint16_t>(port));
    if (const Code error = waiter.await(server.socket, connect_timeout,
                                        [&](auto done) { server.socket.async_connect(target, done); })) {
        return Error("cannot connect: " + error.message());
    }
    join(server, to_client, to_server);
    return {};
}

void Connection::tunnel(const Fd& socket, std::string_view to_client, std::string_view to_server) {
    Stream server{state_->waiter, longest_tunnel_silence};
    server.socket.assign(asio::ip::tcp::v4(), fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
    join(server, to_client, to_server);
}

void Connection::join(Stream& server, std::string_view to_client, std::string_view to_server) {
    Waiter& waiter = state_->waiter;
    server.socket.set_option(asio::ip::tcp::no_delay(true));
    state_->reusable = false;
    if (write_whole(client(), asio::buffer(to_client)) && write_whole(server, asio::buffer(to_server)) &&
        write_whole(server, state_->unparsed.data())) {
        Flow up(client().socket, server.socket);
        Flow down(server.socket, client().socket);
        up.start([] {});
        down.start([] {});
        waiter.io.restart();
        while (down.is_open && !waiter.stop.stop_requested() &&
               waiter.io.run_one_for(longest_tunnel_silence) > 0) {
        }
    }
    client().socket.close(); // Nothing may wait on it again, because that would resume the flows.
}

} // namespace loops::net
