#pragma once

#include "base/json_fwd.h"
#include "base/text.h"
#include "sandbox/kubernetes/credentials.h"
#include "sandbox/transfer/mux.h"

#include <memory>

namespace loops::sandbox {

/// The pods of one namespace. Thread-safe. A call throws `unavailable` if the API server gives no answer that
/// can be relied on.
class PodApi {
public:
    explicit PodApi(const Cluster& settings) : credentials_(settings), name_space_(settings.name_space) {}

    /// Null if there is none.
    Json find(const std::string& pod, const std::stop_token& stop = {});

    /// The metadata of those with this label, LABEL=VALUE.
    Json list(const std::string& label, int limit = 0);

    /// One that is there already is fine. Gives the server's words if it refuses.
    std::optional<std::string> create(const Json& pod);

    /// Does not wait for the pod's node, which may be gone. One that is missing is fine.
    void remove(const std::string& pod);

    /// The end of it, or "".
    std::string log(const std::string& pod, const std::string& container);

    /// Runs a command in a container. The wire has its stdin and stdout. When it ends, its error has the
    /// stderr.
    std::unique_ptr<Wire> exec(const std::string& pod, const std::string& container, const Strings& command,
                               const std::stop_token& stop);

private:
    [[nodiscard]] std::string path(const std::string& rest) const;
    HttpReply send(HttpRequest request);
    [[nodiscard]] Json document(const HttpReply& reply) const;

    Credentials credentials_;
    std::string name_space_;
};

} // namespace loops::sandbox
