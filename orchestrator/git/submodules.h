#pragma once

// A submodule's objects are fetched into the mirror of the repository that uses it, under references of their
// own. So a sandbox needs no further mount, and they are packed, repaired and removed with that mirror.

#include "git/repository.h"

namespace loops::git {

/// One section of a .gitmodules.
struct Submodule {
    std::string name;
    std::string path;
    std::string url;                // As it is written.
    bool is_skipped = false;        // It has `update = none`.
    bool ignores_new_files = false; // It has `ignore = untracked`.
};

/// By their paths.
using Submodules = std::map<std::string, Submodule>;

constexpr int deepest_submodule = 10;
constexpr int most_submodules = 2000; // In one checkout. A few nested ones can multiply without end.

/// Leaves out a section whose path leads out of the repository.
Submodules parse_gitmodules(std::string_view text);
Submodules declared_submodules(const Repository& repository, const TreeId& tree);

/// Whether `path` stays below the folder that it is taken from, and enters no .git.
bool is_inner_path(const std::string& path);

/// Where a submodule of the repository at `parent` is. Refuses what git would: a transport that runs a
/// program, and a path of this machine in a repository from elsewhere.
Result<std::string> submodule_url(const std::string& parent, const std::string& written);

/// What the references of the submodule at `url` begin with. Below it are heads/, tags/ and HEAD.
std::string submodule_references(const std::string& url);

/// Records that all of `commit` is in the mirror, and that it came from `url`. The caller holds the mirror's
/// lock.
void hold_submodule_commit(const Repository& repository, const std::string& url, const CommitId& commit);

/// The `submodule_references` of each server for which `commit` is held.
Strings holders_of(const Repository& repository, const CommitId& commit);

/// Whether `commit` is on a branch or tag that was fetched from `url`.
bool was_fetched_from(const Repository& repository, const std::string& url, const CommitId& commit);

} // namespace loops::git
