#pragma once

#include "git/repository.h"
#include "model/settings.h"

namespace loops::git {

/// A detached signature of `content` by `git.signing_key`, in the form that git stores. Throws on failure.
std::string sign(const Settings& settings, const std::string& content);

/// Writes a commit that is to reach a server: by `git.author`, with the sign-off and the signature that the
/// settings ask for. The message must end with its trailers, or be one line.
CommitId write_public_commit(const Repository& repository, Commit commit, const Settings& settings,
                             Time time);

} // namespace loops::git
