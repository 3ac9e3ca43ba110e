#include "web/listener.h"

#include "base/files.h"
#include "base/text.h"
#include "web/bounded_server.h"

#include <fmt/core.h>

namespace loops::web {
namespace {

using Handled = httplib::Server::HandlerResponse;

const httplib::Headers& guarding_headers() {
    static const httplib::Headers headers{
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
         "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
         "frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
    };
    return headers;
}

/// The library acts on these headers after the handler, and has no switch for them. Ranges are of no
/// use here, and its Brotli is too slow for a small server.
void simplify(const httplib::Request& theirs) {
    auto& request = const_cast<httplib::Request&>(theirs); // NOLINT(cppcoreguidelines-pro-type-const-cast)
    request.ranges.clear();
    const bool takes_gzip = contains(request.get_header_value("Accept-Encoding"), "gzip");
    request.headers.erase("Accept-Encoding");
    if (takes_gzip) {
        request.headers.emplace("Accept-Encoding", "gzip");
    }
}

Request our_request(const httplib::Request& theirs, std::string body = "") {
    Request request{.method = theirs.method == "HEAD" ? "GET" : theirs.method,
                    .path = theirs.path,
                    .query = {theirs.params.begin(), theirs.params.end()},
                    .body = std::move(body)};
    for (const auto& [name, value] : theirs.headers) {
        request.headers.emplace(lower(name), value);
    }
    return request;
}

void put(Response ours, httplib::Response& theirs) {
    theirs.status = ours.status;
    ours.headers.emplace("Cache-Control", "no-store");
    for (const auto& [name, value] : ours.headers) {
        theirs.set_header(name, value);
    }
    if (!ours.stream) {
        theirs.set_content(ours.body, ours.type);
        return;
    }
    theirs.set_chunked_content_provider(
        ours.type, [stream = std::move(ours.stream)](std::size_t, httplib::DataSink& sink) {
            const auto send = [&](std::string_view bytes) { return sink.write(bytes.data(), bytes.size()); };
            const bool ended_well = bool(guarded([&] { stream(send); }));
            sink.done();
            return ended_well;
        });
}

Response too_large() {
    return error_response(413, "the body is larger than the limit of " + size_text(max_body_size));
}

/// Others are answered before any reading, as the library would wait for a body that has no length.
bool has_body_to_read(const httplib::Request& request) {
    return (request.method == "POST" || request.method == "PUT") && !request.is_multipart_form_data() &&
           (request.has_header("Content-Length") || request.has_header("Transfer-Encoding"));
}

void add_handlers(httplib::Server& server, const Listener::Handler& handler) {
    server.set_pre_routing_handler([handler](const httplib::Request& request, httplib::Response& response) {
        simplify(request);
        const Request head = our_request(request);
        if (has_body_to_read(request) && handler.wants_body(head)) {
            return Handled::Unhandled;
        }
        put(request.is_multipart_form_data() ? error_response(400, "send JSON, not a form")
                                             : handler.respond(head),
            response);
        return Handled::Handled;
    });
    const auto with_body = [handler](const httplib::Request& request, httplib::Response& response,
                                     const httplib::ContentReader& read) {
        // The library's own limit does not cover a body that is chunked or compressed.
        std::string body;
        const bool is_whole = read([&](const char* bytes, std::size_t size) {
            return body.append(bytes, size).size() <= max_body_size;
        });
        if (body.size() > max_body_size || response.status == 413) {
            put(too_large(), response);
        } else {
            put(is_whole ? handler.respond(our_request(request, std::move(body)))
                         : error_response(400, "the body cannot be read"),
                response);
        }
    };
    server.Post(".*", with_body).Put(".*", with_body);
    server.set_error_handler(httplib::Server::HandlerWithResponse(
        [](const httplib::Request& request, httplib::Response& response) {
            simplify(request);
            if (response.body.empty()) {
                put(response.status == 413 ? too_large()
                                           : error_response(response.status, "this request cannot be read"),
                    response);
            }
            return Handled::Handled;
        }));
    server.set_exception_handler(
        [](const httplib::Request&, httplib::Response& response, const std::exception_ptr&) {
            put(error_response(400, "this request cannot be read"), response);
        });
}

} // namespace

struct Listener::Running {
    BoundedServer server;
    int socket = -1;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
};

Listener::Listener(const std::string& host, int port, std::size_t threads, const Handler& handler)
    : running_(std::make_unique<Running>()), port_(port) {
    httplib::Server& server = running_->server;
    server.new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
    server.set_payload_max_length(max_body_size)
        .set_tcp_nodelay(true)
        .set_default_headers(guarding_headers());
    // The library's choice, SO_REUSEPORT, would let two daemons share a port unawares.
    server.set_socket_options([this](int socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
        running_->socket = socket;
    });
    add_handlers(server, handler);
    errno = EADDRNOTAVAIL;
    port_ = port == 0 ? server.bind_to_any_port(host) : server.bind_to_port(host, port) ? port : -1;
    // Its backlog of 5 is less than one browser opens at once.
    if (port_ < 0 || listen(running_->socket, SOMAXCONN) != 0) {
        throw system_failure(fmt::format("cannot listen on {}:{}", host, port));
    }
    running_->thread = std::jthread([this] {
        (void)guarded([this] { running_->server.listen_after_bind(); });
        running_->has_ended = true;
    });
    // Until then it would not hear `stop`.
    while (!server.is_running() && !running_->has_ended) {
        std::this_thread::sleep_for(1ms);
    }
}

Listener::~Listener() {
    running_->server.stop_now();
    running_->thread.join();
}

} // namespace loops::web
