#pragma once

#include "base/http.h"
#include "base/json_fwd.h"
#include "forge/host.h"

namespace loops::forge {

using Transport = std::function<Result<HttpReply>(HttpRequest)>;

/// Sends with `http_send`, until `stop`.
Transport live_transport(const std::stop_token& stop);

/// What lasts from one poll of a host to the next.
struct PollMemory {
    /// The replies with an ETag, by URL. GitHub does not count a request that is answered 304.
    std::map<std::string, HttpReply> replies;
    std::map<std::string, HttpReply> older_replies;
    Duration asked_to_wait{}; // By the latest refusal.

    /// Forgets the replies that the last poll did not use.
    void begin_poll() {
        older_replies = std::exchange(replies, {});
        asked_to_wait = {};
    }
};

/// The API of one repository, which it follows if it has been renamed. A path begins with a slash, and goes
/// on from the repository's own. Each call throws on failure: a fault that may pass by itself is
/// `unavailable`, and a 404 or a 403 is `not_found` or `forbidden`.
class Client {
public:
    Client(Host host, Transport send, PollMemory* memory = nullptr);

    [[nodiscard]] const Host& host() const { return host_; }
    [[nodiscard]] bool has_moved() const { return has_moved_; }

    Json get(const std::string& path);
    /// For a path that goes on from the API's own.
    Json get_from_root(const std::string& path);
    /// The items of all pages. With a `key`, each page is an object that has them under it.
    Json list(const std::string& path, const std::string& key = "");
    Json send(const char* method, const std::string& path, const Json& body);
    /// The last `size` bytes of a text of any length.
    std::string end_of(const std::string& path, Bytes size);
    /// For GitHub. Gives the reply's `data`.
    Json graphql(const std::string& query, const Json& variables);

private:
    HttpReply exchange(HttpRequest request);
    HttpReply send_once(HttpRequest request);
    void note_move(const std::string& from, const std::string& to);
    [[nodiscard]] Json document_in(const HttpReply& reply) const;
    [[nodiscard]] Error refusal(const HttpReply& reply) const;

    Host host_;
    Transport send_;
    PollMemory* memory_;
    std::string project_url_;
    bool has_moved_ = false;
};

/// A member that is a whole number, else zero.
std::int64_t number_member(const Json& object, std::string_view key);
/// A member that is a time in ISO 8601, else `Time{}`.
Time time_member(const Json& object, std::string_view key);

} // namespace loops::forge
