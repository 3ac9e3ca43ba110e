#pragma once

#include "base/ids.h"
#include "model/home.h"
#include "model/repo_url.h"

namespace loops::inline model {

/// Holds the daemon's copies of the repositories in `git_dependencies`. They are apart from the mirrors,
/// which have the work of agents.
inline fs::path dependency_folder(const Home& home) { return home.state() / "dependencies"; }

inline fs::path dependency_copy(const Home& home, std::string_view url) {
    return dependency_folder(home) / (stable_hash(repo_identity(url)) + ".git");
}

} // namespace loops::inline model
