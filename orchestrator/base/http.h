#pragma once

#include "base/files.h"

#include <functional>
#include <stop_token>
#include <vector>

namespace loops::inline base {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpReply {
    int status = 0;
    Headers headers; // Names in lower case.
    std::string body;

    [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
    /// The value for a lower-case name, or "".
    [[nodiscard]] std::string header(std::string_view name) const;
};

/// Each is PEM text, or "" for none.
struct TlsFiles {
    std::string authority; // Trusted in place of the machine's.
    std::string certificate;
    std::string key;
};

struct HttpRequest {
    std::string method = "GET";
    std::string url;
    Headers headers;
    std::string body;
    fs::path body_file;       // Streamed in place of `body`.
    fs::path unix_socket;     // Connect here, whatever the URL's host.
    Duration timeout = 60s;   // For the whole exchange; zero for none.
    Duration stall_timeout{}; // The longest silence of the server; zero for no limit.
    Bytes reply_limit = 32 * mib;
    /// Takes the body as it arrives, in place of `HttpReply::body`. False ends the exchange.
    std::function<bool(const HttpReply& head, std::string_view chunk)> on_body;
    std::stop_token stop;
    const TlsFiles* tls = nullptr;
};

/// One exchange over HTTP or HTTPS, following no redirect. Any status is a reply. The error is
/// `unavailable` if nothing was sent, else `failed`. Connections are reused. Thread-safe.
Result<HttpReply> http_send(const HttpRequest& request);

/// Percent-encodes all but unreserved characters.
std::string url_encode(std::string_view text);
std::string url_decode(const std::string& text);

} // namespace loops::inline base
