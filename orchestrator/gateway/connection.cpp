#include "gateway/connection.h"

#include "base/text.h"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/core.h>
#include <sys/socket.h>

namespace loops::gateway {
namespace {

namespace http = boost::beast::http;

constexpr Bytes max_head_size = 32 * kib;
constexpr Duration head_timeout = 5min; // Includes the idle time between requests.
constexpr Duration body_timeout = 2min;
constexpr Duration linger_time = 2s;

/// A function that gives what is left of `timeout`.
auto countdown(Duration timeout) {
    return [end = std::chrono::steady_clock::now() + timeout] {
        return std::chrono::duration_cast<Duration>(end - std::chrono::steady_clock::now());
    };
}

} // namespace

struct Connection::Parser : http::request_parser<http::string_body> {};

std::string RequestHead::header(std::string_view name) const {
    const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
    return found == headers.end() ? std::string() : found->second;
}

HttpReply text_reply(int status, const std::string& message) {
    return {status, {{"content-type", "text/plain; charset=utf-8"}}, "Agent Loops: " + message + '\n'};
}

Connection::Connection(Socket socket) : socket_(std::move(socket)) {}

Connection::~Connection() = default;

Result<void> Connection::parse_until(const std::function<bool()>& done, Duration timeout) {
    const auto time_left = countdown(timeout);
    while (!done()) {
        boost::beast::error_code error = http::error::need_more;
        if (!unparsed_.empty()) {
            error = {};
            unparsed_.erase(
                0, parser_->put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), error));
        }
        if (error && (error != http::error::need_more || unparsed_.size() > max_head_size)) {
            const bool too_long = error == http::error::need_more || error == http::error::header_limit;
            return too_long ? bad_input("its headers are larger than " + size_text(max_head_size))
                            : Error(error.message());
        }
        if (error && !socket_.receive(unparsed_, time_left())) {
            return Error("it stopped short", ErrorKind::incomplete);
        }
    }
    return {};
}

std::optional<RequestHead> Connection::next_request() {
    if (!reusable_) {
        return std::nullopt;
    }
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(max_head_size);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max()); // The proxy holds no body.
    if (const auto parsed = parse_until([&] { return parser_->is_header_done(); }, head_timeout); !parsed) {
        if (const Error& error = parsed.error(); error.kind() != ErrorKind::incomplete) {
            reply(text_reply(error.kind() == ErrorKind::bad_input ? 431 : 400,
                             "cannot read the HTTP request: " + error.message()));
        }
        return std::nullopt;
    }
    const auto& request = parser_->get();
    RequestHead head{.method = std::string(request.method_string()),
                     .target = std::string(request.target()),
                     .is_http_1_0 = request.version() < 11};
    for (const auto& field : request) {
        head.headers.emplace_back(lower(std::string(field.name_string())), std::string(field.value()));
    }
    if (!parser_->chunked()) {
        head.length = parser_->content_length().value_or(0);
    }
    may_chunk_ = !head.is_http_1_0;
    reusable_ = may_chunk_ && parser_->keep_alive();
    return head;
}

Result<std::string> Connection::read_body(Bytes limit) {
    std::string& body = parser_->get().body();
    if (!parser_->is_done() && parser_->content_length().value_or(0) > limit) {
        return bad_input("it is larger than " + size_text(limit));
    }
    if (lower(std::string(parser_->get()[http::field::expect])) == "100-continue") {
        reusable_ = socket_.send("HTTP/1.1 100 Continue\r\n\r\n") && reusable_;
    }
    // The parser would set memory aside for a chunk of whatever size the client names.
    auto check_chunk = [&](std::uint64_t size, auto /*extensions*/, boost::beast::error_code& error) {
        if (size > limit - body.size()) {
            error = http::error::body_limit;
        }
    };
    parser_->on_chunk_header(check_chunk);
    if (const auto parsed = parse_until([&] { return parser_->is_done(); }, body_timeout); !parsed) {
        const bool too_large = parsed.error().message() == make_error_code(http::error::body_limit).message();
        return too_large ? bad_input("it is larger than " + size_text(limit)) : parsed.error();
    }
    return std::move(body);
}

std::string Connection::take_over() {
    reusable_ = false;
    return std::move(unparsed_);
}

std::string Connection::head_text(const HttpReply& reply, const std::string& framing) const {
    const auto phrase = http::obsolete_reason(http::int_to_status(static_cast<unsigned>(reply.status)));
    std::string text = fmt::format("HTTP/1.1 {} {}\r\n", reply.status, std::string(phrase));
    for (const auto& [name, value] : reply.headers) {
        text += fmt::format("{}: {}\r\n", one_line(name), one_line(value, max_head_size));
    }
    return text + framing + (reusable_ ? "\r\n" : "connection: close\r\n\r\n");
}

void Connection::reply(const HttpReply& reply) {
    const bool all_read = parser_->is_done();
    reusable_ = reusable_ && all_read;
    std::string text = head_text(reply, fmt::format("content-length: {}\r\n", reply.body.size()));
    if (parser_->get().method() != http::verb::head) {
        text += reply.body;
    }
    reusable_ = socket_.send(text) && reusable_;
    if (!all_read) {
        linger();
    }
}

/// A client that is still sending would see a broken pipe in place of the reply.
void Connection::linger() {
    shutdown(socket_.fd(), SHUT_WR);
    const auto time_left = countdown(linger_time);
    while (socket_.receive(unparsed_, time_left())) {
        unparsed_.clear();
    }
}

bool Connection::stream(const HttpReply& head, std::string_view chunk) {
    std::string text;
    if (!std::exchange(streaming_, true)) {
        text = head_text(head, may_chunk_ ? "transfer-encoding: chunked\r\n" : "");
    }
    if (!chunk.empty()) {
        text += may_chunk_ ? fmt::format("{:x}\r\n{}\r\n", chunk.size(), chunk) : std::string(chunk);
    }
    return socket_.send(text);
}

void Connection::end_stream(bool whole) {
    streaming_ = false;
    reusable_ = whole && may_chunk_ && socket_.send("0\r\n\r\n") && reusable_;
}

} // namespace loops::gateway
