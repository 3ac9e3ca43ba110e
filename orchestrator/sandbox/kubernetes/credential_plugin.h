#pragma once

// The program that a kubeconfig's `exec` names, which is how the clouds hand out tokens.

#include "base/process.h"

namespace loops::sandbox {

struct CredentialPlugin {
    Strings argv;
    Environment env; // With KUBERNETES_EXEC_INFO.
    std::string api_version;
    std::string install_hint;
};

struct PluginCredential {
    std::string token;
    std::string certificate;
    std::string key;
    std::optional<Time> expiry;
};

/// Throws on failure: `unavailable` if the program ran and failed, as it does while its cloud is away.
PluginCredential run_credential_plugin(const CredentialPlugin& plugin);

} // namespace loops::sandbox
