#pragma once

#include "base/process.h"

namespace loops {

/// Runs a shell script in which `git` is free of the user's settings, and gives its output. Throws if it
/// fails.
inline std::string sh(const fs::path& folder, const std::string& script) {
    const Finished finished =
        run_command({.argv = {"sh", "-ec", script},
                     .env = {{"GIT_CONFIG_GLOBAL", "/dev/null"}, {"GIT_CONFIG_NOSYSTEM", "1"}},
                     .folder = folder})
            .value();
    if (!finished.succeeded()) {
        throw Error(script + ": " + finished.out + finished.err);
    }
    return std::string(trim(finished.out));
}

/// Makes a repository on `main` and commits what `script` writes.
inline void make_repository(const fs::path& folder, const std::string& script) {
    fs::create_directories(folder);
    sh(folder, "git init -qb main; git config user.name Test; git config user.email test@localhost\n" +
                   script + "\ngit add -A; git commit -q --allow-empty -m base");
}

} // namespace loops
