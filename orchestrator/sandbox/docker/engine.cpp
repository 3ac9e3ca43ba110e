#include "sandbox/docker/engine.h"

#include "base/json.h"
#include "base/text.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

constexpr int oldest_minor_version = 41;

std::string chosen_host(std::string setting) {
    const char* variable = std::getenv("DOCKER_HOST");
    if (setting.empty() && variable != nullptr) {
        setting = variable;
    }
    return setting.empty() ? "unix:///var/run/docker.sock" : setting;
}

fs::path socket_of(const std::string& host) {
    if (host.starts_with("unix://")) {
        return host.substr(std::string_view("unix://").size());
    }
    if (host.starts_with('/')) {
        return host;
    }
    throw bad_input(
        "the Docker host " + one_line(host) +
        " is not a unix socket; sandboxes mount this machine's folders, so set docker_host to unix:///PATH");
}

Error silence_of(const fs::path& socket, const Error& cause) {
    const bool denied = access(socket.c_str(), W_OK) != 0 && errno == EACCES;
    const std::string advice = denied ? "add this user to the docker group and log in again"
                                      : "start it, or set docker_host, or set `runtime: local`";
    return Error(fmt::format("Docker does not answer at {} ({}); {}", socket.string(),
                             denied ? "permission denied" : cause.message(), advice),
                 ErrorKind::unavailable);
}

/// Reads the lines of a pull, an import or a build.
struct Progress {
    const Say& say;
    std::string pending;
    std::string recent;
    std::string error;

    void take(std::string_view chunk) {
        pending += chunk;
        for (auto end = pending.find('\n'); end != std::string::npos; end = pending.find('\n')) {
            if (const auto event = parse_json(pending.substr(0, end))) {
                note(*event);
            }
            pending.erase(0, end + 1);
        }
    }

    void note(const Json& event) {
        error += text_member(event, "message") + text_member(member(event, "errorDetail"), "message");
        if (error.empty()) {
            error = text_member(event, "error");
        }
        const std::string output = text_member(event, "stream");
        recent = std::string(tail(recent + output, 2 * kib));
        const std::string status =
            member(event, "progressDetail").empty() ? text_member(event, "status") : "";
        for (const std::string& line : split(printable(output + status), '\n')) {
            if (say && !trim(line).empty()) {
                say(line);
            }
        }
    }
};

} // namespace

Engine::Engine(std::string host) : host_(chosen_host(std::move(host))) {}

fs::path Engine::socket() const { return socket_of(host_); }

HttpReply Engine::exchange(HttpRequest request) {
    request.unix_socket = socket_of(host_);
    request.url = "http://docker" + request.url;
    auto reply = http_send(request);
    if (!reply) {
        // The engine may come back with another API version, so the version is forgotten.
        const std::scoped_lock lock(mutex_);
        version_.clear();
        throw silence_of(request.unix_socket, reply.error());
    }
    return std::move(*reply);
}

void Engine::negotiate() {
    const HttpReply reply = exchange({.url = "/_ping", .timeout = 10s});
    const std::string version = reply.header("api-version");
    if (!reply.ok() || version.empty()) {
        throw Error(fmt::format("{} does not answer as a Docker engine does", host_), ErrorKind::unavailable);
    }
    if (version.starts_with("1.") && std::strtol(version.c_str() + 2, nullptr, 10) < oldest_minor_version) {
        throw Error(fmt::format("this Docker engine speaks API {}; install 20.10 or later", version));
    }
    const std::scoped_lock lock(mutex_);
    version_ = version;
}

HttpReply Engine::send(HttpRequest request) {
    std::unique_lock lock(mutex_);
    while (version_.empty()) {
        lock.unlock();
        negotiate();
        lock.lock();
    }
    request.url = "/v" + version_ + request.url;
    lock.unlock();
    if (!request.body.empty() || !request.body_file.empty()) {
        request.headers.emplace_back("Content-Type",
                                     request.body.empty() ? "application/x-tar" : "application/json");
    }
    return exchange(std::move(request));
}

std::optional<HttpReply> Engine::send_to_podman(HttpRequest request) {
    const std::string version = exchange({.url = "/_ping", .timeout = 10s}).header("libpod-api-version");
    if (version.empty()) {
        return std::nullopt;
    }
    request.url = fmt::format("/v{}/libpod{}", url_encode(version), request.url);
    return exchange(std::move(request));
}

void Engine::follow(HttpRequest request, const Say& say) {
    Progress progress{say};
    request.method = "POST";
    request.timeout = 1h;
    request.on_body = [&](const HttpReply& /*head*/, std::string_view chunk) {
        progress.take(chunk);
        return true;
    };
    const HttpReply reply = send(std::move(request));
    progress.take("\n");
    if (!reply.ok() || !progress.error.empty()) {
        Strings lines = last_lines(trim(printable(progress.recent)), 8);
        lines.insert(lines.begin(),
                     progress.error.empty() ? refusal_of(reply) : one_line(progress.error, 600));
        throw Error(std::string(trim(join(lines, "\n"))));
    }
}

std::string refusal_of(const HttpReply& reply) {
    const auto json = parse_json(reply.body);
    const std::string message = one_line(json ? text_member(*json, "message") : reply.body, 600);
    return message.empty() ? fmt::format("status {}", reply.status) : message;
}

Json document_of(const HttpReply& reply) {
    auto json = parse_json(reply.body);
    if (!reply.ok() || !json) {
        throw Error("Docker gave no usable answer: " + refusal_of(reply), ErrorKind::unavailable);
    }
    return std::move(*json);
}

} // namespace loops::sandbox
