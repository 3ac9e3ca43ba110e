#pragma once

// Brings into a mirror what its commits only point to: the commits of submodules, and the content of Git LFS
// files. All are safe to repeat. Errors name the submodule or file, and carry the server's words.

#include "workspace/workspace.h"

#include <stop_token>

namespace loops::upstream {

/// For a commit that people made. Its URLs are trusted from now on, and its submodules are fetched afresh, so
/// that agents see their latest commits. What it has in common with `agents_work` earns no trust. The caller
/// holds the mirror's lock. Gives notes for the card.
Strings adopt_linked_content(const landing::JobMirror& mirror, const CommitId& commit,
                             const std::vector<CommitId>& agents_work, const std::stop_token& stop);

// The next two take the mirror's lock if they have to fetch, so the caller must have no repository open.
// `allowed_hosts` are those that the job may reach beyond its settings.

/// Fetches what a checkout of `commit` would lack.
void fetch_linked_content(const landing::JobMirror& mirror, const CommitId& commit,
                          const Strings& allowed_hosts, const std::stop_token& stop);

/// Why an agent's move of a submodule may not land. It may if the submodule's own server has the commit, and
/// all of it can be checked out.
std::optional<std::string> objection_to(const landing::JobMirror& mirror,
                                        const workspace::SubmoduleMove& move, const Strings& allowed_hosts,
                                        const std::stop_token& stop);

} // namespace loops::upstream
