#pragma once

#include "base/http.h"
#include "base/json_fwd.h"

#include <mutex>

namespace loops::sandbox {

using Say = std::function<void(std::string_view)>;

/// The Docker Engine API. Thread-safe. Calls throw an `unavailable` Error when no reply comes.
class Engine {
public:
    /// `host` is the docker_host setting, or "".
    explicit Engine(std::string host);

    /// The request's `url` is a path without the API version.
    HttpReply send(HttpRequest request);

    /// For a call of Podman's own API. Empty if this engine is not Podman.
    std::optional<HttpReply> send_to_podman(HttpRequest request);

    /// For the calls that answer with a stream of progress. Throws an error that comes in the stream.
    void follow(HttpRequest request, const Say& say);

    /// Asks the engine anew for its version.
    void negotiate();

    [[nodiscard]] fs::path socket() const;

private:
    HttpReply exchange(HttpRequest request);

    std::string host_;
    std::mutex mutex_;
    std::string version_;
};

/// The engine's own words for a refusal.
std::string refusal_of(const HttpReply& reply);

/// The document in a successful reply. Any other leaves the answer unknown, and throws `unavailable`.
Json document_of(const HttpReply& reply);

} // namespace loops::sandbox
