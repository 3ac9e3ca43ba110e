#include "guest/agent/transport.h"

#include "base/text.h"
#include "base/units.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <charconv>

namespace loops::guest::agent {
namespace {

namespace http = boost::beast::http;

Result<Response> receive_response(boost::asio::ip::tcp::socket& socket) {
    http::response_parser<http::string_body> parser;
    parser.header_limit(64 * kib);
    parser.body_limit(32 * mib);
    boost::beast::flat_buffer unparsed;
    unparsed.reserve(32 * kib); // Beast reads only as much as there is room for.
    boost::system::error_code error;
    http::read(socket, unparsed, parser, error);
    if (error == http::error::end_of_stream ||
        (error == http::error::partial_message && !parser.is_header_done())) {
        return Error("the connection to the model closed before its reply");
    }
    if (error) {
        const bool is_system = error.category() == boost::system::system_category();
        return Error((is_system ? "the connection to the model broke: " : "the model's reply is broken: ") +
                     error.message());
    }
    Response response{.status = static_cast<int>(parser.get().result_int()),
                      .body = std::move(parser.get().body())};
    for (const auto& field : parser.get()) {
        response.headers[lower(field.name_string())] = field.value();
    }
    return response;
}

} // namespace

Result<Response> post_over_http(const Post& post) {
    constexpr std::string_view origin = "http://127.0.0.1:";
    const std::size_t slash = post.url.find('/', origin.size());
    std::uint16_t port = 0;
    if (post.url.starts_with(origin) && slash != std::string::npos) {
        std::from_chars(&post.url[origin.size()], &post.url[slash], port);
    }
    if (port == 0) {
        return bad_input("the model's URL must begin with http://127.0.0.1:PORT, not " + post.url);
    }
    const std::string authority = "127.0.0.1:" + std::to_string(port);
    http::request<http::string_body> request(http::verb::post, post.url.substr(slash), 11, post.body);
    request.set(http::field::host, authority);
    for (const auto& [name, value] : post.headers) {
        request.insert(name, value);
    }
    request.keep_alive(false);
    request.prepare_payload();

    boost::asio::io_context io;
    boost::asio::ip::tcp::socket socket(io);
    boost::system::error_code error;
    if (socket.connect({boost::asio::ip::address_v4::loopback(), port}, error)) {
        return Error("cannot connect to " + authority + ": " + error.message());
    }
    // A failure to write is ignored, because a server that refuses a request early has still left its answer.
    http::write(socket, request, error);
    return receive_response(socket);
}

} // namespace loops::guest::agent
