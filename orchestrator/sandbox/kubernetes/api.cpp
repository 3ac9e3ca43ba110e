#include "sandbox/kubernetes/api.h"

#include "base/json.h"
#include "sandbox/docker/container.h"
#include "sandbox/kubernetes/exec_stream.h"

#include <fmt/core.h>

namespace loops::sandbox {
namespace {

constexpr int http_unauthorized = 401;
constexpr int http_too_many_requests = 429;

} // namespace

std::string PodApi::path(const std::string& rest) const {
    return fmt::format("/api/v1/namespaces/{}/pods{}", name_space_, rest);
}

HttpReply PodApi::send(HttpRequest request) {
    const auto access = guarded([&] { return credentials_.current(); });
    if (!access) {
        throw Error(access.error().message(), ErrorKind::unavailable);
    }
    request.url = access->server + path(request.url);
    request.tls = &access->tls;
    request.timeout = 30s;
    if (!access->token.empty()) {
        request.headers.emplace_back("Authorization", "Bearer " + access->token);
    }
    if (!request.body.empty()) {
        request.headers.emplace_back("Content-Type", "application/json");
    }
    auto reply = http_send(request);
    if (!reply) {
        throw Error(
            fmt::format("Kubernetes does not answer at {} ({})", access->server, reply.error().message()),
            ErrorKind::unavailable);
    }
    if (reply->status == http_unauthorized) {
        credentials_.forget();
        throw Error(fmt::format("Kubernetes at {} refuses the credentials; renew them", access->server),
                    ErrorKind::unavailable);
    }
    if (reply->status == http_too_many_requests || reply->status >= 500) {
        throw Error("Kubernetes cannot answer now: " + refusal_of(*reply), ErrorKind::unavailable);
    }
    return std::move(*reply);
}

Json PodApi::document(const HttpReply& reply) const {
    auto json = parse_json(reply.body);
    if (!reply.ok() || !json) {
        throw Error(fmt::format("Kubernetes does not show the pods of {}: {}; see docs/kubernetes.md for the "
                                "rights that Agent Loops needs",
                                name_space_, refusal_of(reply)),
                    ErrorKind::unavailable);
    }
    return std::move(*json);
}

Json PodApi::find(const std::string& pod, const std::stop_token& stop) {
    const HttpReply reply = send({.url = '/' + pod, .stop = stop});
    // A proxy in front of a server that is away may say 404 too.
    const bool is_missing = reply.status == http_not_found &&
                            text_member(parse_json(reply.body).value_or({}), "reason") == "NotFound";
    return is_missing ? Json() : document(reply);
}

Json PodApi::list(const std::string& label, int limit) {
    const HttpReply reply =
        send({.url = fmt::format("?labelSelector={}{}", url_encode(label),
                                 limit == 0 ? "" : fmt::format("&limit={}", limit)),
              .headers = {{"Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, "
                                     "application/json"}}});
    return member(document(reply), "items");
}

std::optional<std::string> PodApi::create(const Json& pod) {
    const HttpReply reply =
        send({.method = "POST", .url = "?fieldValidation=Strict", .body = json_text(pod)});
    if (reply.status == http_conflict &&
        text_member(parse_json(reply.body).value_or({}), "reason") != "AlreadyExists") {
        throw Error("Kubernetes cannot answer now: " + refusal_of(reply), ErrorKind::unavailable);
    }
    return reply.ok() || reply.status == http_conflict ? std::nullopt : std::optional(refusal_of(reply));
}

void PodApi::remove(const std::string& pod) {
    const HttpReply reply = send({.method = "DELETE", .url = '/' + pod + "?gracePeriodSeconds=0"});
    if (!reply.ok() && reply.status != http_not_found) {
        throw Error("Kubernetes cannot remove the pod: " + refusal_of(reply), ErrorKind::unavailable);
    }
}

std::string PodApi::log(const std::string& pod, const std::string& container) {
    const auto reply = guarded(
        [&] { return send({.url = fmt::format("/{}/log?container={}&tailLines=2000", pod, container)}); });
    return reply && reply->ok() ? reply->body : "";
}

std::unique_ptr<Wire> PodApi::exec(const std::string& pod, const std::string& container,
                                   const Strings& command, const std::stop_token& stop) {
    std::string target =
        path(fmt::format("/{}/exec?container={}&stdin=true&stdout=true&stderr=true", pod, container));
    for (const std::string& word : command) {
        target += "&command=" + url_encode(word);
    }
    auto stream = guarded([&] { return open_exec_stream(credentials_.current(), target, stop); });
    if (!stream) {
        // A right that is missing does not come by waiting, and is no fault of the node.
        const bool is_forbidden = stream.error().kind() == ErrorKind::forbidden;
        throw Error(stream.error().message(), is_forbidden ? ErrorKind::failed : ErrorKind::unavailable);
    }
    return std::move(*stream);
}

} // namespace loops::sandbox
