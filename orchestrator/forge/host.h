#pragma once

#include "model/config.h"

namespace loops::forge {

/// A repository on a host that the settings list in `forges`.
struct Host {
    ForgeKind kind = ForgeKind::github;
    std::string origin;  // "https://host:port": where git may send the token.
    std::string api_url; // With no slash at the end.
    std::string project; // "owner/name", or with GitLab's subgroups.
    std::string token_env;
    std::string token; // "" if that variable is not set.
};

/// Also for the host's SSH address. Remembers the token as a secret.
std::optional<Host> find_host(const Config& config, const std::string& repo);

/// What to add to the settings so that the repository's host has a token.
std::string token_advice(const Config& config, const std::string& repo);

} // namespace loops::forge
