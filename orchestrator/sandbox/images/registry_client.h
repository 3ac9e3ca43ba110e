#pragma once

#include "base/http.h"
#include "base/json_fwd.h"
#include "sandbox/images/image_names.h"
#include "sandbox/url.h"

#include <map>

namespace loops::sandbox {

struct RegistryImage {
    std::string digest; // Of the manifest or the index that the name stands for.
    std::string id;     // The digest of its config, for this machine's architecture.
    std::string config; // JSON, as in the engine's `Config`.
};

/// A WWW-Authenticate header. The scheme and the parameters' names are in lower case.
struct RegistryChallenge {
    std::string scheme;
    std::map<std::string, std::string> parameters;
};

RegistryChallenge read_registry_challenge(const std::string& header);

/// Asks about one image through the OCI distribution API, with what `docker login` has stored. For one
/// caller. Calls throw: `not_found` if the registry lacks the image, and `unavailable` if it is silent or
/// busy.
class RegistryClient {
public:
    RegistryClient(const std::string& image, std::stop_token stop);

    /// "" if the registry has the image, but does not say its digest. Docker Hub counts this as no pull.
    std::string digest();

    RegistryImage image();

private:
    HttpReply fetch(const std::string& method, const std::string& path);
    HttpReply send_to_registry(const std::string& method, const std::string& path);
    HttpReply send(HttpRequest request) const;
    void log_in(RegistryChallenge challenge);
    std::string fetch_token(RegistryChallenge challenge, const Json& login) const;
    /// Where the registry sends us. Throws if that would leave HTTPS.
    [[nodiscard]] Url next_url(const std::string& location, const std::string& from) const;
    [[nodiscard]] Error refusal(const HttpReply& reply) const;
    [[nodiscard]] Error fault(const std::string& what, ErrorKind kind = ErrorKind::failed) const;

    std::string name_;
    ImageReference reference_;
    std::stop_token stop_;
    Url root_;
    Headers authorization_;
};

} // namespace loops::sandbox
