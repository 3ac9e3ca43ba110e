#include "gateway/routes.h"

#include "base/process.h"
#include "model/repo_url.h"
#include "net/gzip.h"
#include "policy/access/network.h"
#include "policy/holds.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::gateway {
namespace {

constexpr Bytes max_fetch_request = 4 * mib;
constexpr std::string_view listing_suffix = "/info/refs?service=git-upload-pack";
constexpr std::string_view fetching_suffix = "/git-upload-pack";

bool is_repository_path(std::string_view path) {
    return path.size() > 1 && path.size() <= 256 && !contains(path, "..") &&
           std::ranges::all_of(path, [](char letter) {
               return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
                      contains("/._-~+", {&letter, 1});
           });
}

bool is_fetch_line(std::string_view line) {
    constexpr auto words = names(
        "command", "agent", "object-format", "session-id", "peel", "symrefs", "unborn", "ref-prefix", "want",
        "want-ref", "have", "shallow", "deepen", "deepen-since", "deepen-not", "deepen-relative", "filter",
        "thin-pack", "no-progress", "include-tag", "ofs-delta", "sideband-all", "wait-for-done", "done");
    return line.size() <= 400 && has(words, line.substr(0, line.find_first_of(" =\n")));
}

/// Whether the body is a series of git's packet lines, each of which a fetch may send.
bool is_fetch_request(std::string_view body) {
    while (!body.empty()) {
        std::size_t size = 0;
        const std::string digits(body.substr(0, 4));
        if (digits.size() < 4 ||
            std::from_chars(digits.data(), digits.data() + 4, size, 16).ptr != digits.data() + 4 ||
            size > body.size() || (size > 4 && !is_fetch_line(body.substr(4, size - 4)))) {
            return false;
        }
        body.remove_prefix(std::max<std::size_t>(size, 4)); // The sizes under four are separators.
    }
    return true;
}

Result<std::string> fetch_body(Connection& client, const RequestHead& head) {
    auto body = client.read_body(max_fetch_request);
    if (body && head.header("content-encoding") == "gzip") {
        body = net::gunzipped(std::move(*body), max_fetch_request); // git compresses a request of over 1 kB.
    }
    return !body || is_fetch_request(*body) ? body : bad_input("it is not a request of git's fetch protocol");
}

std::string origin_of(const std::string& host) {
    return (policy::parse_endpoint(host, 443)->is_loopback() ? "http://" : "https://") + host;
}

/// A host sends git on when a repository was renamed, or was named without its ".git".
HttpReply head_for_client(const HttpReply& reply, const std::string& host) {
    HttpReply head{reply.status, {{"content-type", reply.header("content-type")}}};
    const std::string location = reply.header("location");
    const std::string origin = origin_of(host);
    if (location.starts_with(origin + '/') || location.starts_with('/')) {
        head.headers.emplace_back("location", std::string(git_route) + host +
                                                  location.substr(location[0] == '/' ? 0 : origin.size()));
    }
    return head;
}

void relay_fetch(Connection& client, const std::string& host, HttpRequest request) {
    request.timeout = 0s; // The sandbox's own limits end a fetch that takes too long.
    request.stop = client.stop_token();
    request.on_body = [&](const HttpReply& reply, std::string_view chunk) {
        return client.stream(head_for_client(reply, host), chunk);
    };
    const auto reply = http_send(request);
    if (client.is_streaming()) {
        client.end_stream(bool(reply));
    } else {
        client.reply(reply ? head_for_client(*reply, host)
                           : text_reply(502, "cannot reach " + host + ": " + reply.error().message()));
    }
}

/// Answers from the daemon's own copy, so the sandbox's request reaches no server and needs no login.
void serve_copy(Connection& client, const RequestHead& head, const fs::path& copy) {
    const bool is_listing = head.method == "GET";
    const bool is_version_2 = head.header("git-protocol") == "version=2";
    auto body = is_listing ? Result<std::string>("") : fetch_body(client, head);
    if (!body) {
        client.reply(text_reply(400, "cannot serve the request: " + body.error().message()));
        return;
    }
    const HttpReply reply{200,
                          {{"content-type", is_listing ? "application/x-git-upload-pack-advertisement"
                                                       : "application/x-git-upload-pack-result"}}};
    std::stop_source ended;
    const std::stop_callback pass_on(client.stop_token(), [&] { ended.request_stop(); });
    std::string opening = is_listing && !is_version_2 ? "001e# service=git-upload-pack\n0000" : "";
    const auto done = run_command(
        {.argv = {"git", "-c", "uploadpack.hideRefs=refs/remotes", "-c", "uploadpack.allowAnySHA1InWant=true",
                  "-c", "uploadpack.allowFilter=true", "upload-pack", "--stateless-rpc",
                  is_listing ? "--advertise-refs" : "--strict", copy},
         .env = {{"GIT_PROTOCOL", is_version_2 ? "version=2" : ""}},
         .input = std::move(*body),
         .timeout = 1h,
         .stop = ended.get_token(),
         .on_output = [&](std::string_view chunk) {
             if (!client.stream(reply, std::exchange(opening, "").append(chunk))) {
                 ended.request_stop();
             }
         }});
    if (client.is_streaming()) {
        client.end_stream(done && done->succeeded());
    } else {
        client.reply(text_reply(503, "this dependency has not been fetched yet: `loops sync` does that"));
    }
}

} // namespace

void serve_git_fetch(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                     std::string_view target) {
    target.remove_prefix(git_route.size());
    const std::string host(target.substr(0, target.find('/')));
    const std::string_view path = target.substr(host.size());
    const std::string_view suffix = head.method == "GET" ? listing_suffix : fetching_suffix;
    const bool is_fetch = one_of(head.method, "GET", "POST") && path.ends_with(suffix) &&
                          is_repository_path(path.substr(0, path.size() - suffix.size()));
    const std::string repository =
        is_fetch ? repo_identity(fmt::format("https://{}", target.substr(0, target.size() - suffix.size())))
                 : "";
    bool extends_a_dependency = false;
    for (const auto& [identity, copy] : meter.git_dependencies(payer.job)) {
        if (lower(repository) == lower(identity)) {
            serve_copy(client, head, copy);
            return;
        }
        extends_a_dependency = extends_a_dependency || repository.starts_with(identity);
    }
    if (!has(meter.config()->settings.fetch, host)) {
        // git matches a URL by its beginning, so "lib-extra" comes here for "lib". It is sent back to the
        // proxy.
        client.reply(extends_a_dependency
                         ? HttpReply{302, {{"location", origin_of(host) + std::string(path)}}}
                         : text_reply(403, one_line(host, 80) + " is not in network.fetch"));
        return;
    }
    if (!is_fetch) {
        const std::string entry = policy::parse_endpoint(host, 443)->entry();
        const Hold why = policy::holds::refused_host(
            payer.job, entry, host + " may only be fetched from, and nothing can be sent there");
        meter.record_refusal(payer, IncidentKind::refused_host, entry, why);
        client.reply(text_reply(403, why.reason));
        return;
    }
    // None of the sandbox's headers is passed on. Some hosts serve git only to a client of that name.
    HttpRequest request{.method = head.method,
                        .url = origin_of(host) + std::string(path),
                        .headers = {{"User-Agent", "git/2 (agent-loops)"}}};
    if (head.header("git-protocol") == "version=2") {
        request.headers.emplace_back("Git-Protocol", "version=2");
    }
    if (head.method == "POST") {
        auto body = fetch_body(client, head);
        if (!body) {
            client.reply(text_reply(400, "cannot pass the request on: " + body.error().message()));
            return;
        }
        request.body = std::move(*body);
        request.headers.emplace_back("Content-Type", "application/x-git-upload-pack-request");
    }
    relay_fetch(client, host, std::move(request));
}

} // namespace loops::gateway
