#include "sandbox/kubernetes/credentials.h"

#include "base/secrets.h"
#include "sandbox/kubernetes/credential_plugin.h"
#include "sandbox/kubernetes/kubeconfig.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace loops::sandbox {
namespace {

/// A plugin that fails is not run again by each of the calls that wait for it.
constexpr Duration credentials_failure_lifetime = 5s;
constexpr Duration credentials_renewal_lead = 30s;

/// Changes whenever the file is written or replaced. "" if it is missing.
std::string credentials_stamp(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        return errno == ENOENT ? "" : "closed";
    }
    return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

/// Remembers its secrets, and refuses what would otherwise fail later with a riddle.
ClusterAccess credentials_checked(ClusterAccess access) {
    access.token = std::string(trim(access.token));
    const auto& [authority, certificate, key] = access.tls;
    remember_secret(access.token);
    remember_secret(trim(key));
    if (!std::ranges::all_of(access.token, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
        throw bad_input("the token has a space, a line break or another character that no token has");
    }
    if (certificate.empty() != key.empty()) {
        throw bad_input("a client certificate and its key must be given together");
    }
    for (const auto& [what, text] : {std::pair{"certificate authority", authority},
                                     {"client certificate", certificate},
                                     {"client key", key}}) {
        if (!text.empty() && !(contains(text, "-----BEGIN ") && contains(text, "-----END "))) {
            throw bad_input(fmt::format("the {} is not in PEM form", what));
        }
    }
    if (contains_any(key, {"BEGIN ENCRYPTED", "4,ENCRYPTED"})) {
        throw bad_input("the client key has a passphrase; store it without one");
    }
    return access;
}

} // namespace

Credentials::Credentials(Cluster settings)
    : Credentials(std::move(settings), own_environment(), "/var/run/secrets/kubernetes.io/serviceaccount") {}

Credentials::Credentials(Cluster settings, Environment env, fs::path service_account)
    : settings_(std::move(settings)), env_(std::move(env)), service_account_(std::move(service_account)) {}

ClusterAccess Credentials::current() {
    const std::scoped_lock lock(mutex_);
    const auto has_changed = [](const auto& file) { return credentials_stamp(file.first) != file.second; };
    if (!loaded_ || wall_time() >= renew_at_ || std::ranges::any_of(stamps_, has_changed)) {
        load();
    }
    return loaded_.value().value();
}

void Credentials::forget() {
    const std::scoped_lock lock(mutex_);
    loaded_.reset();
}

void Credentials::load() {
    stamps_.clear();
    renew_at_ = Time::max();
    std::string source = settings_.kubeconfig.empty() ? env_["KUBECONFIG"] : settings_.kubeconfig;
    const auto access = guarded([&] {
        if (source.empty() && is_in_pod()) {
            source = "the daemon's service account";
            return from_service_account();
        }
        if (source.empty()) {
            source = fs::path(env_["HOME"]) / ".kube/config";
        } else if (settings_.kubeconfig.empty()) {
            const Strings listed = split(source, ':');
            return from_kubeconfigs({listed.begin(), listed.end()});
        }
        return from_kubeconfigs({source});
    });
    if (access) {
        loaded_.emplace(*access);
        return;
    }
    loaded_.emplace(Error(masked(fmt::format("cannot get the cluster's credentials from {}: {}", source,
                                             access.error().message())),
                          access.error().kind()));
    renew_at_ = wall_time() + credentials_failure_lifetime;
}

bool Credentials::is_in_pod() {
    return !env_["KUBERNETES_SERVICE_HOST"].empty() && watch(service_account_ / "token");
}

ClusterAccess Credentials::from_service_account() {
    if (!settings_.context.empty()) {
        throw bad_input("it has no contexts; remove `kubernetes.context`, or set `kubernetes.kubeconfig`");
    }
    const std::string& host = env_["KUBERNETES_SERVICE_HOST"];
    const std::string& port = env_["KUBERNETES_SERVICE_PORT"];
    return credentials_checked(
        {.server = fmt::format("https://{}:{}", contains(host, ":") ? '[' + host + ']' : host,
                               port.empty() ? "443" : port),
         .tls = {.authority = read(service_account_ / "ca.crt")},
         .token = read(service_account_ / "token")});
}

ClusterAccess Credentials::from_kubeconfigs(const std::vector<fs::path>& paths) {
    std::vector<fs::path> present;
    std::ranges::copy_if(paths, std::back_inserter(present),
                         [&](const fs::path& path) { return watch(path); });
    if (present.empty()) {
        throw bad_input("there is no such file. Set `kubernetes.kubeconfig` to the cluster's kubeconfig; k3s "
                        "writes one to /etc/rancher/k3s/k3s.yaml");
    }
    auto [access, plugin] =
        read_kubeconfig(present, settings_.context, [this](const fs::path& path) { return read(path); });
    if (plugin) {
        const PluginCredential given = run_credential_plugin(*plugin);
        access.token = given.token;
        access.tls.certificate = given.certificate;
        access.tls.key = given.key;
        if (given.expiry) {
            // A plugin may give the same token until its very end, and is then not asked at every call.
            const Duration left = *given.expiry - wall_time();
            renew_at_ = *given.expiry - (left > credentials_renewal_lead ? credentials_renewal_lead : 0s);
        }
    }
    return credentials_checked(std::move(access));
}

bool Credentials::watch(const fs::path& path) {
    return !stamps_.try_emplace(path, credentials_stamp(path)).first->second.empty();
}

std::string Credentials::read(const fs::path& path) {
    watch(path);
    const auto text = read_file(path, 4 * mib);
    if (!text) {
        throw bad_input(text.error().message() + ". The daemon's user must be able to read that file");
    }
    return *text;
}

} // namespace loops::sandbox
