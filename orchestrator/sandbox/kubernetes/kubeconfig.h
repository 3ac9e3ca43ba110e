#pragma once

#include "sandbox/kubernetes/credential_plugin.h"
#include "sandbox/kubernetes/credentials.h"

namespace loops::sandbox {

struct KubeconfigContext {
    ClusterAccess access;
    std::optional<CredentialPlugin> plugin; // It gives the token or the client certificate.
};

using KubeconfigReader = std::function<std::string(const fs::path&)>;

/// The context of that name, or the current one for "". As in kubectl, the first file to define a name wins.
/// Throws `bad_input`, also for an option that would be wrong to ignore.
KubeconfigContext read_kubeconfig(const std::vector<fs::path>& paths, std::string context,
                                  const KubeconfigReader& read);

} // namespace loops::sandbox
