#include "upstream/login.h"

#include "base/secrets.h"
#include "forge/host.h"
#include "model/repo_url.h"

#include <charconv>

namespace loops::upstream {
namespace {

/// The file has a folder of its own, so that other users can be shut out before it is written.
fs::path login_file(const fs::path& mirror) { return mirror / "private/login"; }

std::string percent_decoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        if (text[i] == '%' && i + 2 < text.size() &&
            std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte >= ' ') {
            plain += static_cast<char>(byte);
            i += 2;
        } else {
            plain += text[i];
        }
    }
    return plain;
}

git::Login login_in(const RepoUrl& url) {
    const auto colon = url.userinfo.find(':');
    git::Login login{url.scheme + "://" + url.host, percent_decoded(url.userinfo.substr(0, colon))};
    if (colon != std::string::npos) {
        login.password = percent_decoded(url.userinfo.substr(colon + 1));
        remember_secret(url.userinfo.substr(colon + 1));
    }
    // Forges take a token in place of the user too, and nobody's name is this long.
    if (login.user.size() >= 20 && !contains(login.user, "@") &&
        one_of(login.password.value_or(""), "", "x-oauth-basic")) {
        login.password = std::exchange(login.user, "x-access-token");
    }
    remember_secret(login.password.value_or(""));
    return login;
}

} // namespace

void keep_url_credentials(const fs::path& mirror, const std::string& url) {
    const RepoUrl parts(url);
    if (!parts.is_http() || parts.userinfo.empty()) {
        return;
    }
    const fs::path file = login_file(mirror);
    fs::create_directories(file.parent_path());
    // The mode is changed only if it must be, because the folder may belong to another user of the group.
    if ((fs::status(file.parent_path()).permissions() & fs::perms::others_all) != fs::perms::none) {
        fs::permissions(file.parent_path(), fs::perms::others_all, fs::perm_options::remove);
    }
    write_file(file, parts.scheme + "://" + parts.userinfo + '@' + parts.host, Durability::synced);
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read);
    login_in(parts);
}

std::optional<git::Login> kept_login(const fs::path& mirror) {
    const auto url = read_file(login_file(mirror));
    return url ? std::optional(login_in(RepoUrl(*url))) : std::nullopt;
}

git::Remote remote_of(const landing::JobMirror& mirror, const std::stop_token& stop) {
    return remote_at(mirror, mirror.job.repo, stop);
}

git::Remote remote_at(const landing::JobMirror& mirror, const std::string& address,
                      const std::stop_token& stop) {
    git::Remote remote{
        .mirror = mirror.path, .url = address, .timeout = mirror.config.settings.git_timeout, .stop = stop};
    const RepoUrl url(remote.url);
    if (url.scheme == "ssh") {
        remote.login_advice =
            "SSH uses the keys and known_hosts of the daemon's user, and cannot ask anything: try `git "
            "ls-remote " +
            shell_word(remote.url) + "` as that user.";
    }
    if (!url.is_http()) {
        return remote;
    }
    if (url.host == RepoUrl(mirror.job.repo).host) {
        remote.login = kept_login(mirror.path);
    }
    remote.login_advice = forge::token_advice(mirror.config, remote.url);
    if (remote.login && remote.login->password) {
        remote.login_advice = "The password came with this repository's URL in a spec. Submit one with a new "
                              "password, or delete " +
                              login_file(mirror.path).string() + '.';
    } else if (const auto host = forge::find_host(mirror.config, remote.url); host && !host->token.empty()) {
        remote.login = {host->origin, host->kind == ForgeKind::gitlab ? "oauth2" : "x-access-token",
                        host->token};
    }
    return remote;
}

} // namespace loops::upstream
