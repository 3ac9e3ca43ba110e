#include "sandbox/images/registry_client.h"

#include "base/base64.h"
#include "base/json.h"
#include "base/process.h"
#include "sandbox/images/registry_login.h"

#include <fmt/core.h>
#include <iomanip>
#include <sstream>
#include <sys/utsname.h>

namespace loops::sandbox {
namespace {

constexpr const char* registry_manifest_types =
    "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json, "
    "application/vnd.docker.distribution.manifest.v2+json";
constexpr int registry_redirect_limit = 5;

/// This machine's, under the name that images use. The guest that runs in them is built for it.
std::string registry_architecture() {
    utsname system{};
    uname(&system);
    const std::string machine = system.machine;
    return replace_all(replace_all(machine, "x86_64", "amd64"), "aarch64", "arm64");
}

/// The digest of the index's manifest for this machine, or "".
std::string registry_manifest_in(const Json& index) {
    for (const Json& entry : member(index, "manifests")) {
        const Json& platform = member(entry, "platform");
        if (text_member(platform, "os") == "linux" &&
            text_member(platform, "architecture") == registry_architecture()) {
            return text_member(entry, "digest");
        }
    }
    return "";
}

/// Some registries leave the header out.
std::string registry_digest_of(const HttpReply& manifest) {
    const std::string said = manifest.header("docker-content-digest");
    return is_digest(said)
               ? said
               : "sha256:" + run_command({.argv = {"sha256sum"}, .input = manifest.body})->out.substr(0, 64);
}

Headers registry_basic_login(const Json& login) {
    const std::string password = text_member(login, "password");
    return password.empty()
               ? Headers{}
               : Headers{{"Authorization",
                          "Basic " + to_base64(text_member(login, "username") + ':' + password)}};
}

Json registry_document(const HttpReply& reply) { return parse_json(reply.body).value_or(Json()); }

} // namespace

RegistryChallenge read_registry_challenge(const std::string& header) {
    RegistryChallenge challenge;
    std::istringstream text(header);
    text >> challenge.scheme;
    challenge.scheme = lower(challenge.scheme);
    for (std::string name; std::getline(text >> std::ws, name, '=');) {
        std::string quoted;
        std::string bare;
        if (text.peek() == '"') {
            text >> std::quoted(quoted);
        }
        std::getline(text, bare, ',');
        challenge.parameters.emplace(lower(name), quoted.append(trim(bare)));
    }
    return challenge;
}

RegistryClient::RegistryClient(const std::string& image, std::stop_token stop)
    : name_(image), reference_(parse_reference(image)), stop_(std::move(stop)),
      root_(parse_url("https://" + reference_.host).value()) {
    if (root_.is_loopback()) {
        root_ = parse_url("http://" + reference_.host).value();
    }
}

std::string RegistryClient::digest() {
    return fetch("HEAD", "manifests/" + reference_.version()).header("docker-content-digest");
}

RegistryImage RegistryClient::image() {
    const HttpReply named = fetch("GET", "manifests/" + reference_.version());
    Json manifest = registry_document(named);
    if (manifest.contains("manifests")) {
        const std::string own = registry_manifest_in(manifest);
        if (!is_digest(own)) {
            throw fault(fmt::format("has no image {} for linux/{}", name_, registry_architecture()));
        }
        manifest = registry_document(fetch("GET", "manifests/" + own));
    }
    const std::string id = text_member(member(manifest, "config"), "digest");
    const Json details = is_digest(id) ? registry_document(fetch("GET", "blobs/" + id)) : Json();
    if (!details.contains("rootfs")) {
        throw fault(fmt::format("has something under the name {} that is not an OCI or Docker image", name_));
    }
    const Json& config = member(details, "config");
    return {.digest = reference_.digest.empty() ? registry_digest_of(named) : reference_.digest,
            .id = id,
            .config = config.is_object() ? json_text(config) : "{}"};
}

HttpReply RegistryClient::fetch(const std::string& method, const std::string& path) {
    const std::string whole = fmt::format("/v2/{}/{}", reference_.repository, path);
    HttpReply reply = send_to_registry(method, whole);
    if (reply.status == 401) {
        log_in(read_registry_challenge(reply.header("www-authenticate")));
        reply = send_to_registry(method, whole);
    }
    std::string place = root_.origin + whole;
    for (int hops = 0; one_of(reply.status, 301, 302, 303, 307, 308); ++hops) {
        if (hops == registry_redirect_limit) {
            throw fault("redirects without end");
        }
        const Url next = next_url(reply.header("location"), place);
        place = next.text;
        // Blobs are often kept by someone else, who must not get the login.
        reply = send({.method = method,
                      .url = place,
                      .headers = next.origin == root_.origin ? authorization_ : Headers{}});
    }
    if (!reply.ok()) {
        throw refusal(reply);
    }
    return reply;
}

HttpReply RegistryClient::send_to_registry(const std::string& method, const std::string& path) {
    const auto ask = [&] {
        return send({.method = method, .url = root_.origin + path, .headers = authorization_});
    };
    HttpReply reply = ask();
    // This is how a registry on loopback that wants HTTPS answers plain HTTP.
    if (reply.status == 400 && !root_.is_https) {
        root_ = parse_url("https://" + reference_.host).value();
        reply = ask();
    }
    return reply;
}

HttpReply RegistryClient::send(HttpRequest request) const {
    request.headers.emplace_back("Accept", fmt::format("{}, application/json", registry_manifest_types));
    request.timeout = 5s;
    request.reply_limit = 4 * mib;
    request.stop = stop_;
    auto reply = http_send(request);
    if (!reply) {
        throw fault(fmt::format("does not answer ({})", reply.error().message()), ErrorKind::unavailable);
    }
    return std::move(*reply);
}

void RegistryClient::log_in(RegistryChallenge challenge) {
    const Json login = stored_login(name_);
    authorization_ = challenge.scheme == "bearer"
                         ? Headers{{"Authorization", "Bearer " + fetch_token(std::move(challenge), login)}}
                         : registry_basic_login(login);
}

std::string RegistryClient::fetch_token(RegistryChallenge challenge, const Json& login) const {
    HttpRequest request{.url = next_url(challenge.parameters["realm"], root_.text).text};
    const std::string form = fmt::format("service={}&scope={}", url_encode(challenge.parameters["service"]),
                                         url_encode("repository:" + reference_.repository + ":pull"));
    if (const std::string identity = text_member(login, "identitytoken"); identity.empty()) {
        request.url += (contains(request.url, "?") ? '&' : '?') + form;
        request.headers = registry_basic_login(login);
    } else {
        request.method = "POST";
        request.body =
            form + "&client_id=agent-loops&grant_type=refresh_token&refresh_token=" + url_encode(identity);
    }
    const HttpReply reply = send(std::move(request));
    if (!reply.ok()) {
        throw refusal(reply);
    }
    const Json granted = registry_document(reply);
    return text_member(granted, text_member(granted, "token").empty() ? "access_token" : "token");
}

Url RegistryClient::next_url(const std::string& location, const std::string& from) const {
    auto url = parse_url(location, from);
    if (location.empty() || !url || !(url->is_https || (url->is_loopback() && root_.is_loopback()))) {
        throw fault("points to an address that is not HTTPS");
    }
    return std::move(*url);
}

Error RegistryClient::refusal(const HttpReply& reply) const {
    if (reply.status == 404) {
        return fault("has no image " + name_, ErrorKind::not_found);
    }
    if (one_of(reply.status, 401, 403)) {
        return fault(fmt::format("does not let this user read {}; check the name, or run `docker login{}` as "
                                 "the daemon's user",
                                 name_, reference_.host == hub_host ? "" : ' ' + reference_.host));
    }
    const Json document = registry_document(reply);
    const Json& errors = member(document, "errors");
    const std::string words = errors.empty() ? "" : ": " + one_line(text_member(errors.front(), "message"));
    return fault(fmt::format("answers with status {}{}", reply.status, words),
                 reply.status == 429 || reply.status >= 500 ? ErrorKind::unavailable : ErrorKind::failed);
}

Error RegistryClient::fault(const std::string& what, ErrorKind kind) const {
    return Error(fmt::format("the registry {} {}", reference_.host, what), kind);
}

} // namespace loops::sandbox
