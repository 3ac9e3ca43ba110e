#include "upstream/sources.h"

#include "base/secrets.h"
#include "forge/host.h"
#include "model/repo_url.h"
#include "net/lookup.h"
#include "policy/access/network.h"
#include "upstream/login.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

/// Those of the endpoint's addresses to which a sandbox could connect, as curl writes them.
Strings allowed_addresses(const Strings& allow, const policy::Endpoint& endpoint) {
    const auto found = net::look_up(endpoint.host);
    if (!found) {
        throw Error(fmt::format("cannot look up {}: {}", endpoint.host, found.error().message()),
                    ErrorKind::unavailable);
    }
    Strings addresses;
    for (const std::string& text : *found) {
        const auto address = policy::parse_address(text);
        if (address && policy::allows_address(allow, *address, endpoint.port)) {
            addresses.push_back(contains(text, ":") ? '[' + text + ']' : text);
        }
    }
    return addresses;
}

/// The host's name, and the first folder on it.
std::string owner_of(const RepoUrl& url) {
    const fs::path folder = fs::path(url.path).relative_path().parent_path();
    return url.host.substr(0, url.host.rfind(':')) + '/' +
           (folder.empty() ? "" : lower(folder.begin()->string()));
}

} // namespace

std::string parent_url(const std::string& url) {
    const RepoUrl parts(url);
    const fs::path git_folder = fs::path(parts.path) / ".git";
    const auto origin = !url.empty() && parts.is_local() && fs::exists(git_folder)
                            ? git::setting_of(git_folder, "remote.origin.url")
                            : std::nullopt;
    return origin && !origin->starts_with('.') ? without_credentials(*origin) : url;
}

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
        return {agents_remote(url)};
    }
    const RepoUrl parts(*written);
    if (!is_projects_own(*written)) {
        const auto host = forge::find_host(mirror_.config, *written);
        const std::string origin =
            host ? host->origin : "https://" + parts.host.substr(0, parts.host.rfind(':'));
        return {remote_without_login(parts.scheme == "ssh" ? origin + '/' + parts.path + ".git" : *written,
                                     "It has another owner than the job's repository, so it gets credentials "
                                     "only if that repository's "
                                     "entry in `repos` lists it in `git_dependencies`.")};
    }
    Strings urls{*written};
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

/// Otherwise a stranger's project could name any private repository that the daemon can read.
bool Sources::is_projects_own(const std::string& url) const {
    const RepoUrl project(parent_url(mirror_.job.repo));
    return project.is_local() || RepoUrl(url).is_local() || owner_of(project) == owner_of(RepoUrl(url)) ||
           std::ranges::any_of(
               mirror_.config.options_for(mirror_.job).git_dependencies,
               [&](const std::string& each) { return repo_identity(each) == repo_identity(url); });
}

git::Remote Sources::remote_without_login(const std::string& url, std::string advice) const {
    return {.mirror = mirror_.path,
            .url = url,
            .login_advice = std::move(advice),
            .timeout = mirror_.config.settings.git_timeout,
            .stop = stop_,
            .settings = {"http.emptyAuth=false"},
            // The user's own settings and .netrc hold logins, and can lead a URL elsewhere.
            .env = {{"GIT_CONFIG_GLOBAL", "/dev/null"},
                    {"GIT_CONFIG_NOSYSTEM", "1"},
                    {"GIT_CONFIG_COUNT", "0"},
                    {"GIT_CONFIG_PARAMETERS", ""},
                    {"GIT_ALLOW_PROTOCOL", "http:https:git"},
                    {"HOME", "/nonexistent"},
                    {"NETRC", "/dev/null"}}};
}

git::Remote Sources::agents_remote(const std::string& url) const {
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
    git::Remote remote =
        remote_without_login(parts.scheme + "://" + endpoint->text() + '/' +
                                 url.substr(std::min(url.find('/', url.find("://") + 3), url.size() - 1) + 1),
                             lead + "it gets no credentials.");
    remote.settings.emplace_back("http.followRedirects=false");
    if (!policy::parse_address(endpoint->host)) {
        remote.settings.push_back("http.curloptResolve=" + endpoint->text() + ':' + join(addresses, ","));
    }
    return remote;
}

} // namespace loops::upstream
