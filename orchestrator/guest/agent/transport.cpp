#include "guest/agent/transport.h"

#include "base/files.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <charconv>
#include <sys/socket.h>

namespace loops::guest::agent {
namespace {

struct Destination {
    std::string authority;
    std::string path;
    sockaddr_in address{};
};

Result<Destination> destination_of(std::string_view url) {
    constexpr std::string_view scheme = "http://";
    constexpr std::string_view origin = "http://127.0.0.1:";
    const std::size_t slash = url.find('/', origin.size());
    std::uint16_t port = 0;
    if (url.starts_with(origin) && slash != std::string_view::npos) {
        std::from_chars(&url[origin.size()], &url[slash], port);
    }
    if (port == 0) {
        return bad_input("the model's URL must begin with http://127.0.0.1:PORT, not " + std::string(url));
    }
    return Destination{std::string(url.substr(scheme.size(), slash - scheme.size())),
                       std::string(url.substr(slash)),
                       {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}};
}

std::string request_text(const Post& post, const Destination& to) {
    std::string text = "POST " + to.path + " HTTP/1.1\r\nhost: " + to.authority +
                       "\r\nconnection: close\r\ncontent-length: " + std::to_string(post.body.size());
    for (const auto& [name, value] : post.headers) {
        text.append("\r\n").append(name).append(": ").append(value);
    }
    return text + "\r\n\r\n" + post.body;
}

/// Stops quietly at a failure: a server that refuses a request early has still left its answer.
void send_request(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (sent < 0) {
            return;
        }
        bytes.remove_prefix(static_cast<std::size_t>(sent));
    }
}

Result<Response> receive_response(int socket) {
    namespace http = boost::beast::http;
    http::response_parser<http::string_body> parser;
    parser.eager(true);
    parser.header_limit(64 * kib);
    parser.body_limit(32 * mib);

    std::string unparsed;
    std::array<char, 32 * kib> buffer;
    while (!parser.is_done()) {
        const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, buffer.data(), buffer.size(), 0));
        if (count < 0) {
            return system_failure("the connection to the model broke");
        }
        boost::beast::error_code error;
        if (count > 0) {
            unparsed.append(buffer.data(), static_cast<std::size_t>(count));
            unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), error));
        } else if (parser.is_header_done()) {
            parser.put_eof(error);
        } else {
            return Error("the connection to the model closed before its reply");
        }
        if (error && error != http::error::need_more) {
            return Error("the model's reply is broken: " + error.message());
        }
    }
    Response response{.status = static_cast<int>(parser.get().result_int()),
                      .body = std::move(parser.get().body())};
    for (const auto& field : parser.get()) {
        response.headers[lower(std::string(field.name_string()))] = std::string(field.value());
    }
    return response;
}

} // namespace

Result<Response> post_over_http(const Post& post) {
    const auto to = destination_of(post.url);
    if (!to) {
        return to.error();
    }
    const Fd connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto* address = reinterpret_cast<const sockaddr*>(&to->address);
    if (!connection || connect(connection.get(), address, sizeof to->address) != 0) {
        return system_failure("cannot connect to " + to->authority);
    }
    send_request(connection.get(), request_text(post, *to));
    return receive_response(connection.get());
}

} // namespace loops::guest::agent
