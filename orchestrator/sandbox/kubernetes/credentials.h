#pragma once

#include "base/http.h"
#include "base/process.h"
#include "model/settings.h"

#include <mutex>

namespace loops::sandbox {

struct ClusterAccess {
    std::string server; // A URL with no slash at its end.
    TlsFiles tls;
    std::string token; // "" for none.
};

/// Finds the way into the cluster, in the first of: `kubernetes.kubeconfig`, $KUBECONFIG, the daemon's own
/// service account, and ~/.kube/config. Thread-safe.
class Credentials {
public:
    explicit Credentials(Cluster settings);
    Credentials(Cluster settings, Environment env, fs::path service_account);

    /// Reads them anew if a file has changed, or they are about to expire. Throws the cause and the cure.
    ClusterAccess current();

    /// For when the server has answered 401.
    void forget();

private:
    void load();
    [[nodiscard]] bool is_in_pod();
    ClusterAccess from_service_account();
    ClusterAccess from_kubeconfigs(const std::vector<fs::path>& paths);
    /// Notes the file's state, so that a change is seen. False if it is missing.
    bool watch(const fs::path& path);
    std::string read(const fs::path& path);

    Cluster settings_;
    Environment env_;
    fs::path service_account_;
    std::mutex mutex_;
    std::optional<Result<ClusterAccess>> loaded_;
    std::map<fs::path, std::string> stamps_;
    Time renew_at_;
};

} // namespace loops::sandbox
