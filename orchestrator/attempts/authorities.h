#pragma once

// A machine behind a firewall that inspects TLS trusts a certificate authority that no image knows.

#include "sandbox/launch.h"

namespace loops::attempts {

/// The certificates that this machine trusts, as PEM. "" if they are only its distribution's.
std::string own_authorities();

/// The certificates in `pem` as a Java key store, which needs no password.
std::string java_trust_store(std::string_view pem);

/// Writes them into a sandbox's folder, and gives the variables that point tools at them.
Variables lend_authorities(const std::string& pem, const sandbox::Folder& folder,
                           const sandbox::Places& places);

} // namespace loops::attempts
