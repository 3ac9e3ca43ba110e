#include "forge/host.h"

#include "base/secrets.h"
#include "model/repo_url.h"

#include <arpa/inet.h>
#include <fmt/core.h>

namespace loops::forge {
namespace {

std::string without_port(const std::string& host) {
    const auto colon = host.rfind(':');
    return colon == std::string::npos || host.ends_with(']') ? host : host.substr(0, colon);
}

bool is_loopback(const std::string& host) {
    const std::string name = without_port(host);
    in_addr address{};
    return name == "localhost" || name == "[::1]" ||
           (name.starts_with("127.") && inet_pton(AF_INET, name.c_str(), &address) == 1);
}

std::string usual_token_env(ForgeKind kind) {
    constexpr auto variables = names("GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN");
    return std::string(variables.at(static_cast<std::size_t>(kind)));
}

/// An SSH port says nothing of the web server's, so there the name decides, if only one entry has it.
std::string forge_key(const std::map<std::string, Forge>& forges, const RepoUrl& url) {
    if (forges.contains(url.host)) {
        return url.host;
    }
    std::string name = without_port(url.host);
    if (url.is_http()) {
        const bool usual_port = url.host.ends_with(url.scheme == "https" ? ":443" : ":80");
        return usual_port && forges.contains(name) ? name : "";
    }
    Strings keys;
    for (const auto& [key, forge] : forges) {
        if (without_port(key) == name) {
            keys.push_back(key);
        }
    }
    if (has(keys, name)) {
        return name;
    }
    return keys.size() == 1 ? keys.front() : "";
}

std::string usual_api_url(ForgeKind kind, const std::string& key, const std::string& site) {
    if (kind == ForgeKind::github) {
        return key == "github.com" || key.ends_with(".ghe.com") ? "https://api." + key : site + "/api/v3";
    }
    return site + (kind == ForgeKind::gitlab ? "/api/v4" : "/api/v1");
}

/// The folder under which the forge is served: "" or, say, "git/".
std::string site_folder(const Forge& forge, const RepoUrl& url) {
    if (forge.kind == ForgeKind::gitlab) {
        const std::string api = RepoUrl(forge.api_url).path;
        const std::string folder = api.substr(0, api.rfind("api/"));
        return url.is_http() && url.path.starts_with(folder) ? folder : "";
    }
    Strings parts = split(url.path, '/');
    parts.resize(parts.size() > 2 ? parts.size() - 2 : 0);
    return parts.empty() ? "" : join(parts, "/") + '/';
}

} // namespace

std::optional<Host> find_host(const Config& config, const std::string& repo) {
    const RepoUrl url(repo);
    const std::string key = url.host.empty() ? "" : forge_key(config.settings.forges, url);
    if (key.empty()) {
        return std::nullopt;
    }
    const Forge& forge = config.settings.forges.at(key);
    // A spec's URL alone must not send a token over the network in the clear.
    const bool plain = url.scheme != "https" && (is_loopback(key) || forge.api_url.starts_with("http://"));
    const std::string folder = site_folder(forge, url);
    Host host{.kind = forge.kind,
              .origin = (plain ? "http://" : "https://") + key,
              .api_url = forge.api_url,
              .project = url.path.substr(folder.size()),
              .token_env = forge.token_env.empty() ? usual_token_env(forge.kind) : forge.token_env};
    if (host.api_url.empty()) {
        const std::string site = folder.empty() ? "" : '/' + folder.substr(0, folder.size() - 1);
        host.api_url = usual_api_url(forge.kind, key, host.origin + site);
    }
    while (host.api_url.ends_with('/')) {
        host.api_url.pop_back();
    }
    host.token = trim(config.variable(host.token_env));
    remember_secret(host.token);
    return host;
}

std::string token_advice(const Config& config, const std::string& repo) {
    const RepoUrl url(repo);
    const auto host = find_host(config, repo);
    if (host && (url.scheme != "http" || host->origin.starts_with("http://"))) {
        return host->token.empty() ? fmt::format("Add {}=... to config/.env.", host->token_env)
                                   : fmt::format("Check that {} is still valid and may write to {}.",
                                                 host->token_env, host->project);
    }
    if (host) {
        return fmt::format("{} is not sent over plain HTTP. Use an https:// URL, or give this host an "
                           "http:// `api_url` under `forges` in config/loops.yaml.",
                           host->token_env);
    }
    ForgeKind kind = ForgeKind::gitea;
    for (const ForgeKind named : {ForgeKind::github, ForgeKind::gitlab}) {
        kind = contains(url.host, name_of(named)) ? named : kind;
    }
    const std::string key = url.is_http() ? url.host : without_port(url.host);
    const std::string api = url.scheme == "http" && !is_loopback(key)
                                ? fmt::format(R"(, api_url: "{}")", usual_api_url(kind, key, "http://" + key))
                                : "";
    return fmt::format(
        R"(Add `forges: {{"{}": {{kind: {}{}}}}}` to config/loops.yaml (the kinds are github, )"
        "gitlab and gitea), and {}=... to config/.env.",
        key, name_of(kind), api, usual_token_env(kind));
}

} // namespace loops::forge
