#pragma once

#include "base/base64.h"
#include "base/json.h"
#include "sandbox/bench.h"

#include <fmt/core.h>
#include <mutex>

namespace loops::sandbox {

inline std::string test_digest(char digit) { return "sha256:" + std::string(64, digit); }

/// A registry that has team/db:1 for three platforms, and keeps its blobs on another server. While it lives,
/// `docker login` has stored only what `store_login` is given.
struct ScriptedRegistry {
    enum class Login : std::uint8_t { none, basic, token };

    explicit ScriptedRegistry(Login wanted = Login::none) : login(wanted) {
        setenv("DOCKER_CONFIG", scratch.path.c_str(), 1);
    }
    ~ScriptedRegistry() { unsetenv("DOCKER_CONFIG"); }

    void store_login(const Json& entry) const {
        write_file(scratch.path / "config.json", json_text({{"auths", {{server.host(), entry}}}}));
    }

    /// Gives this answer to whatever path holds `part`.
    void script(const std::string& part, const std::string& answer) {
        const std::scoped_lock lock(mutex);
        scripted[part] = answer;
    }

    /// How many of the requests to either server hold `part`.
    long count(const std::string& part) {
        const std::scoped_lock lock(mutex);
        return std::ranges::count_if(requests, [&](const std::string& text) { return contains(text, part); });
    }

    [[nodiscard]] std::string image() const { return server.host() + "/team/db:1"; }

    static std::string index() {
        Json entries;
        for (const auto& [os, architecture, digit] : {std::tuple{"windows", "amd64", '0'},
                                                      {"linux", "s390x", '0'},
                                                      {"linux", "amd64", 'b'},
                                                      {"linux", "arm64", 'b'}}) {
            entries.push_back(
                {{"digest", test_digest(digit)}, {"platform", {{"os", os}, {"architecture", architecture}}}});
        }
        return json_text({{"manifests", entries}});
    }

    std::string answer(const std::string& request) {
        const std::scoped_lock lock(mutex);
        requests.push_back(request);
        const std::string path = split(request, ' ').at(1);
        for (const auto& [part, answer] : scripted) {
            if (contains(path, part)) {
                return answer;
            }
        }
        const bool has_password = contains(request, "Authorization: Basic " + to_base64("ann:registry-word"));
        if (path.starts_with("/token")) {
            const bool is_known = has_password || contains(request, "&refresh_token=lasting-token");
            return is_known && contains(request, "service=a%2Cb&scope=repository%3Ateam%2Fdb%3Apull")
                       ? http_answer(200, has_password ? R"({"token": "t1"})" : R"({"access_token": "t1"})")
                       : http_answer(401, "");
        }
        if (login == Login::basic && !has_password) {
            return http_answer(401, "", R"(WWW-Authenticate: Basic realm="registry")");
        }
        if (login == Login::token && !contains(request, "Authorization: Bearer t1\r")) {
            return http_answer(
                401, "",
                fmt::format(R"(WWW-Authenticate: Bearer realm="http://{}/token", service="a,b")",
                            server.host()));
        }
        if (path == "/v2/team/db/manifests/1" || path == "/v2/team/db/manifests/" + test_digest('a')) {
            return http_answer(200, index(), "Docker-Content-Digest: " + test_digest('a'));
        }
        if (path == "/v2/team/db/manifests/" + test_digest('b')) {
            return http_answer(200, json_text({{"config", {{"digest", test_digest('c')}}}}));
        }
        if (path == "/v2/team/db/blobs/" + test_digest('c')) {
            return http_answer(307, "", "Location: /moved");
        }
        return path == "/moved" ? http_answer(307, "", "Location: http://" + store.host() + "/blob")
                                : http_answer(404, "{}");
    }

    Scratch scratch;
    Login login;
    std::mutex mutex;
    Strings requests;
    std::map<std::string, std::string> scripted;
    // As at Amazon's, a signed address that comes with a login is refused.
    SocketServer store{[](const std::string& request) {
        return contains(request, "Authorization")
                   ? http_answer(400, "")
                   : http_answer(200, R"({"rootfs": {}, "config": {"Cmd": ["db"]}})");
    }};
    SocketServer server{[this](const std::string& request) { return answer(request); }};
};

} // namespace loops::sandbox
