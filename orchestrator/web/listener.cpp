#include "web/listener.h"

#include "base/enums.h"
#include "base/text.h"
#include "net/gzip.h"

namespace loops::web {
namespace {

constexpr std::size_t request_threads = 12; // These come on top of the threads that event streams hold.
constexpr Duration body_timeout = 60s;

HttpReply head_with_security_headers(Response& response) {
    HttpReply reply{response.status,
                    {{"Content-Security-Policy",
                      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
                      "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
                      "frame-ancestors 'none'"},
                     {"X-Content-Type-Options", "nosniff"},
                     {"Referrer-Policy", "no-referrer"},
                     {"Cross-Origin-Resource-Policy", "same-origin"},
                     {"Cross-Origin-Opener-Policy", "same-origin"},
                     {"Content-Type", response.type}}};
    response.headers.emplace("Cache-Control", "no-store");
    reply.headers.insert(reply.headers.end(), response.headers.begin(), response.headers.end());
    return reply;
}

Request request_of(const net::RequestHead& head) {
    const std::string target = head.target.substr(0, head.target.find('#'));
    const std::size_t mark = std::min(target.find('?'), target.size());
    Request request{.method = head.method == "HEAD" ? "GET" : head.method,
                    .path = url_decode(target.substr(0, mark)),
                    .headers = {head.headers.begin(), head.headers.end()}};
    for (const std::string& pair : split(replace_all(target, "+", " ").erase(0, mark + 1), '&')) {
        if (const std::string name = pair.substr(0, pair.find('=')); !name.empty()) {
            request.query.emplace(url_decode(name), url_decode(std::string(pair).erase(0, name.size() + 1)));
        }
    }
    return request;
}

Response response_to(net::Connection& client, Request request, const Home& home, const Access& access,
                     Streams& streams) {
    if (request.header("content-type").starts_with("multipart/form-data")) {
        return error_response(400, "send JSON, not a form");
    }
    // A request without the token is answered at once, so that a stranger cannot make the server wait.
    if (one_of(request.method, "POST", "PUT") && has_token(request, access)) {
        auto body = client.read_body(max_body_size);
        if (body && !body->empty() && one_of(request.header("content-encoding"), "gzip", "deflate")) {
            body = net::gunzipped(std::move(*body), max_body_size);
        }
        if (!body) {
            return body.error().kind() == ErrorKind::bad_input
                       ? error_response(413,
                                        "the body is larger than the limit of " + size_text(max_body_size))
                       : error_response(400, "the body cannot be read");
        }
        request.body = std::move(*body);
    }
    return respond(request, home, access, streams);
}

void send_response(net::Connection& client, const net::RequestHead& head, Response response) {
    HttpReply reply = head_with_security_headers(response);
    if (response.stream && head.method != "HEAD") {
        const Send send = [&](std::string_view bytes) { return client.stream(reply, bytes); };
        if (send("")) {
            (void)guarded([&] { response.stream(send); });
        }
        client.end_stream(true);
        return;
    }
    reply.body = std::move(response.body);
    if (contains(head.header("accept-encoding"), "gzip") && !reply.body.empty() &&
        contains_any(response.type, {"text/", "json", "svg"})) {
        reply.body = net::gzipped(std::move(reply.body));
        reply.headers.emplace_back("Content-Encoding", "gzip");
    }
    // Many clients read nothing until they have sent the whole body, however large it is.
    client.reply(reply, reply.status == 413 ? body_timeout : net::usual_linger);
}

} // namespace

net::Server::Service web_service(const Home& home, const Access& access, Streams& streams) {
    const auto serve = [&](net::Connection& client, const Result<net::RequestHead>& head) {
        auto made =
            guarded([&] { return response_to(client, request_of(head.value()), home, access, streams); });
        send_response(client, head ? *head : net::RequestHead{},
                      made ? std::move(*made) : error_response(400, "this request cannot be read"));
    };
    return {"dashboard",
            {.connections = Streams::most_open + request_threads,
             .head_size = 64 * kib,
             .head_time = 5s,
             .body_time = body_timeout,
             .stall = 5s,
             .discarded = 4 * max_body_size,
             .keep_alive = false},
            serve};
}

} // namespace loops::web
