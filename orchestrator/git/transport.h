#pragma once

// Fetch and push, by the `git` program, so that the user's helpers, SSH config and proxies work.
// Errors carry the server's words. A fault of the network is `unavailable`.

#include "base/process.h"
#include "model/common.h"

#include <stop_token>

namespace loops::git {

constexpr const char* fetched_branches = "refs/remotes/origin/";
constexpr const char* fetched_tags = "refs/remotes/tags/";

struct Login {
    std::string origin; // "https://host:port": the only place that it is sent to.
    std::string user;
    std::optional<std::string> password; // With none, the user's own helpers are asked for it.
};

struct Remote {
    fs::path mirror;
    std::string url;
    std::optional<Login> login;
    std::string login_advice; // Added to the error when the server does not let us in.
    Duration timeout = 10min;
    std::stop_token stop;
    Strings settings; // For git, each as "KEY=VALUE".
    Environment env;
};

/// Runs a git command that talks to the server. `doing` is for the error: "cannot `doing` URL: ...".
Result<Finished> run_git(const Remote& remote, const std::string& doing, const Strings& arguments);

/// One of git's settings as it holds in the repository at `git_folder`, the user's own included.
std::optional<std::string> setting_of(const fs::path& git_folder, const std::string& key);

/// Brings all branches and tags under refs/remotes/. The caller holds the mirror's lock.
void fetch(const Remote& remote);

/// The same for a submodule, whose heads/, tags/ and HEAD go under `prefix`.
void fetch_submodule(const Remote& remote, const std::string& prefix);

/// Asks for one commit by its name, and makes no reference. The caller holds the mirror's lock.
void fetch_commit(const Remote& remote, const CommitId& commit);

/// The branch that the server's HEAD names, or "".
Result<std::string> default_branch(const Remote& remote);

/// Never pushes by force. Throws on failure, as `fetch` does.
void push(const Remote& remote, const CommitId& commit, const std::string& branch);

/// Logs in as a push does, and sends nothing. So the server's hooks and branch rules are not asked.
Result<void> rehearse_push(const Remote& remote, const CommitId& commit, const std::string& branch);

enum class FailureKind : std::uint8_t { network, login, refusal };

/// What kind of failure git's output tells of.
FailureKind failure_kind_in(std::string_view output);

} // namespace loops::git
