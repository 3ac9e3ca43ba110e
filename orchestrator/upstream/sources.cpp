#include "upstream/sources.h"

#include "forge/host.h"
#include "model/repo_url.h"
#include "policy/access/network.h"
#include "upstream/login.h"

#include <fmt/core.h>
#include <netdb.h>

namespace loops::upstream {
namespace {

/// Those of the endpoint's addresses to which a sandbox could connect, as curl writes them.
Strings allowed_addresses(const Strings& allow, const policy::Endpoint& endpoint) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int fault = getaddrinfo(endpoint.host.c_str(), nullptr, &hints, &found); fault != 0) {
        throw Error(fmt::format("cannot look up {}: {}", endpoint.host, gai_strerror(fault)),
                    ErrorKind::unavailable);
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    Strings addresses;
    for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
        std::array<char, NI_MAXHOST> name{};
        getnameinfo(next->ai_addr, next->ai_addrlen, name.data(), name.size(), nullptr, 0, NI_NUMERICHOST);
        const std::string text = name.data();
        const auto address = policy::parse_address(text);
        if (address && policy::allows_address(allow, *address, endpoint.port)) {
            addresses.push_back(contains(text, ":") ? '[' + text + ']' : text);
        }
    }
    return addresses;
}

} // namespace

fs::path trusted_urls_file(const fs::path& mirror) { return mirror / "trusted-urls"; }

Sources::Sources(const landing::JobMirror& mirror, Strings allowed_hosts, std::stop_token stop)
    : mirror_(mirror), allowed_hosts_(std::move(allowed_hosts)), stop_(std::move(stop)),
      trusted_(split(read_file(trusted_urls_file(mirror.path)).value_or(""), '\n')) {
    std::erase(trusted_, "");
}

void Sources::trust(const std::string& url) {
    if (trusted(url) != url) {
        std::erase(trusted_, trusted(url).value_or(""));
        trusted_.push_back(url);
        write_file(trusted_urls_file(mirror_.path), join(trusted_, "\n") + '\n', Durability::synced);
    }
}

std::optional<std::string> Sources::trusted(const std::string& url) const {
    const auto found = std::ranges::find(trusted_, repo_identity(url), repo_identity);
    return found == trusted_.end() ? std::nullopt : std::optional(*found);
}

void Sources::with_any_remote(const std::string& url,
                              const std::function<void(const git::Remote&)>& use) const {
    Result<void> first;
    for (const git::Remote& remote : remotes(url)) {
        const auto used = unless_damaged([&] { use(remote); });
        if (used) {
            return;
        }
        first = first ? used : first;
    }
    first.value();
}

void Sources::refresh(const std::string& url) {
    if (!has(refreshed_, url)) {
        with_any_remote(url, [&](const git::Remote& remote) {
            git::fetch_submodule(remote, git::submodule_references(url));
        });
        refreshed_.push_back(url);
    }
}

void Sources::hold(const git::Repository& repository, const std::string& url, const CommitId& commit,
                   bool may_ask_by_name) {
    if (!git::was_fetched_from(repository, url, commit)) {
        refresh(url);
    }
    if (!git::was_fetched_from(repository, url, commit)) {
        const Error lacking(fmt::format("{} has no commit {}", one_line(without_credentials(url)), commit));
        const auto ask = [&](const git::Remote& remote) { git::fetch_commit(remote, commit); };
        const auto asked = may_ask_by_name ? guarded([&] { with_any_remote(url, ask); }) : lacking;
        if (!asked || !repository.has_commit(commit)) {
            throw Error(!asked && asked.error().can_pass() ? asked.error() : lacking);
        }
    }
    git::hold_submodule_commit(repository, url, commit);
}

std::vector<git::Remote> Sources::remotes(const std::string& url) const {
    const auto written = trusted(url);
    if (!written) {
        return {anonymous_remote(url)};
    }
    Strings urls{*written};
    const RepoUrl parts(*written);
    // Many projects name their submodules by SSH, for which a server that has a token often has no key.
    if (const auto host = parts.is_http() ? std::nullopt : forge::find_host(mirror_.config, *written)) {
        const bool prefers_ssh = parts.scheme == "ssh" && RepoUrl(mirror_.job.repo).scheme == "ssh";
        urls.insert(prefers_ssh ? urls.end() : urls.begin(), host->origin + '/' + parts.path + ".git");
    }
    std::vector<git::Remote> remotes;
    for (const std::string& each : urls) {
        git::Remote& remote = remotes.emplace_back(remote_at(mirror_, each, stop_));
        remote.env["GIT_PROTOCOL_FROM_USER"] = "0"; // As for git's own submodules.
        if (parts.is_local()) {                     // Only a repository on this machine can have named it.
            remote.settings.emplace_back("protocol.file.allow=always");
        }
    }
    return remotes;
}

git::Remote Sources::anonymous_remote(const std::string& url) const {
    const Settings& settings = mirror_.config.settings;
    Strings allow = allowed_hosts_;
    for (const Strings& more :
         {mirror_.config.options_for(mirror_.job).allow, settings.allow, settings.fetch}) {
        allow.insert(allow.end(), more.begin(), more.end());
    }
    const RepoUrl parts(url);
    const auto endpoint = policy::parse_endpoint(parts.host, parts.scheme == "http" ? 80 : 443);
    const std::string lead = one_line(without_credentials(url)) + " is not in the base's .gitmodules, so ";
    if (!parts.is_http() || !parts.userinfo.empty() || !endpoint || contains_any(url, {"?", "#"})) {
        throw Error(lead + "it must be a plain HTTPS URL that needs no login");
    }
    const Strings addresses =
        policy::allows_host(allow, *endpoint) ? allowed_addresses(allow, *endpoint) : Strings{};
    if (addresses.empty()) {
        throw Error(lead + "its host, " + endpoint->entry() + ", must be one that the job may reach");
    }
    git::Remote remote{.mirror = mirror_.path,
                       .url = parts.scheme + "://" + endpoint->text() + '/' +
                              url.substr(std::min(url.find('/', url.find("://") + 3), url.size() - 1) + 1),
                       .login_advice = lead + "it gets no credentials.",
                       .timeout = settings.git_timeout,
                       .stop = stop_,
                       .settings = {"http.followRedirects=false", "http.emptyAuth=false"},
                       // The user's own settings and .netrc hold logins, and can lead a URL elsewhere.
                       .env = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                               {"GIT_CONFIG_NOSYSTEM", "1"},
                               {"GIT_CONFIG_COUNT", "0"},
                               {"GIT_CONFIG_PARAMETERS", ""},
                               {"GIT_ALLOW_PROTOCOL", "http:https"},
                               {"HOME", "/nonexistent"},
                               {"NETRC", "/dev/null"}}};
    if (!policy::parse_address(endpoint->host)) {
        remote.settings.push_back("http.curloptResolve=" + endpoint->text() + ':' + join(addresses, ","));
    }
    return remote;
}

} // namespace loops::upstream
