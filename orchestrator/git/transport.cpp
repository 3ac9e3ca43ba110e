#include "git/transport.h"

#include "base/process.h"
#include "base/secrets.h"
#include "git/damage.h"
#include "git/mirror.h"
#include "model/repo_url.h"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

namespace loops::git {
namespace {

// The values come from the environment, which unlike a command line is closed to other users.
constexpr std::string_view login_helper =
    R"(!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$LOOPS_GIT_USER" "$LOOPS_GIT_PASSWORD"; }; f)";

Command git_command(const Remote& remote, const Strings& arguments) {
    Command command{.argv = {"git", "--git-dir=" + remote.mirror.string()},
                    .env = {{"GIT_TERMINAL_PROMPT", "0"},
                            {"GIT_ASKPASS", ""},
                            {"SSH_ASKPASS_REQUIRE", "never"},
                            {"GCM_INTERACTIVE", "never"},
                            {"LC_ALL", "C"}},
                    .timeout = remote.timeout,
                    .stop = remote.stop};
    command.env.insert(remote.env.begin(), remote.env.end());
    for (const std::string& setting : remote.settings) {
        command.argv.insert(command.argv.end(), {"-c", setting});
    }
    if (const auto& login = remote.login) {
        const std::string key = "credential." + login->origin;
        if (login->password) {
            // The empty value drops the user's helpers for this host, or one would store the token.
            command.argv.insert(command.argv.end(),
                                {"-c", key + ".helper=", "-c", key + ".helper=" + std::string(login_helper)});
            command.env.insert({{"LOOPS_GIT_USER", login->user}, {"LOOPS_GIT_PASSWORD", *login->password}});
        } else {
            command.argv.insert(command.argv.end(), {"-c", key + ".username=" + login->user});
        }
    }
    command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
    return command;
}

/// The end of git's output without its hints, which speak of commands that make no sense here.
std::string server_words(const std::string& output) {
    Strings lines;
    for (const std::string& line : last_lines(printable(masked(output)), 30)) {
        const std::string_view words = trim(line);
        if (!words.empty() && words != "remote:" && !words.starts_with("hint:")) {
            lines.push_back(one_line(words, 400));
        }
    }
    return join(lines, "\n");
}

/// git words a fault of the mirror much as it does the server's. A push that breaks off looks like the
/// network's.
std::optional<std::string> local_damage(const Remote& remote, FailureKind kind) {
    return kind == FailureKind::network ? visible_damage(remote.mirror)
                                        : any_damage(remote.mirror, remote.stop);
}

/// A power cut in the middle of a push leaves the branch's lock behind, and git never removes it.
void unlock_local_branch(const std::string& url, const std::string& branch) {
    const RepoUrl parts(url);
    struct sysinfo machine{};
    if (!parts.is_local() || sysinfo(&machine) != 0) {
        return;
    }
    const auto booted = fs::file_time_type::clock::now() - machine.uptime * 1s;
    for (const fs::path& folder : {fs::path(parts.path), fs::path(parts.path) / ".git"}) {
        const fs::path lock = folder / ("refs/heads/" + branch + ".lock");
        if (std::error_code missing; fs::last_write_time(lock, missing) < booted && !missing) {
            fs::remove(lock, missing);
        }
    }
}

/// git never syncs a folder, and this machine is the server.
void sync_local_remote(const std::string& url) {
    const RepoUrl parts(url);
    const Fd folder(parts.is_local() ? open(parts.path.c_str(), O_RDONLY | O_CLOEXEC) : -1);
    if (folder && syncfs(folder.get()) != 0) {
        throw system_failure("cannot sync " + parts.path);
    }
}

/// The cause and the cure, for a failure that no retry mends and that git words as the network's or not at
/// all.
std::optional<std::string> lasting_cause(std::string_view output) {
    if (contains_any(output, {"mismatched algorithms", "this repository's hash algorithm",
                              "this repository's object format"})) {
        return "it is a SHA-256 repository, and only SHA-1 ones can be used. Make a copy with `git init "
               "--object-format=sha1`, and fill it with `git fast-export --all` and `git fast-import`";
    }
    if (contains_any(output, {"promisor remote", "lazy fetching disabled"})) {
        return "it is a partial clone, which lacks some of its files' history. Use the URL that it was "
               "cloned from, or a clone that was made without `--filter`";
    }
    if (contains(output, "'lfs' is not a git command")) {
        return "git-lfs is not installed on this machine. Install it, as with `sudo apt install git-lfs`";
    }
    return std::nullopt;
}

void run_fetch(const Remote& remote, Strings options, const Strings& refspecs) {
    options.insert(options.begin(), {"fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
                                     "--no-auto-gc"});
    options.insert(options.end(), {"--", remote.url});
    options.insert(options.end(), refspecs.begin(), refspecs.end());
    // git passes over a shallow clone's branches with only a warning.
    if (contains(run_git(remote, "fetch", options).value().err, "shallow roots")) {
        throw Error(one_line(remote.url) + " is a shallow clone: run `git fetch --unshallow` in it");
    }
    sync_folder(remote.mirror / "objects/pack");
    sync_folder(remote.mirror / "objects");
}

Result<void> run_push(const Remote& remote, const CommitId& commit, const std::string& branch,
                      const std::string& mode) {
    Strings arguments{"push", mode, "--no-follow-tags", "--recurse-submodules=no", "--no-signed"};
    if (RepoUrl(remote.url).is_local()) {
        // By default git names an object or a branch before its content is on the disk.
        arguments.emplace_back("--receive-pack=git -c core.fsync=all receive-pack");
    }
    arguments.insert(arguments.end(), {"--", remote.url, commit + ":refs/heads/" + branch});
    const auto finished = run_git(remote, "push " + branch + " to", arguments);
    return finished ? Result<void>() : finished.error();
}

} // namespace

Result<Finished> run_git(const Remote& remote, const std::string& doing, const Strings& arguments) {
    auto finished = run_command(git_command(remote, arguments));
    if (!finished || finished->succeeded()) {
        return finished;
    }
    const std::string lead = masked("cannot " + doing + ' ' + one_line(remote.url) + ": ");
    if (finished->timed_out) {
        const std::string late = "not finished after " + duration_text(remote.timeout) + " (git.timeout)";
        return Error(lead + (remote.stop.stop_requested() ? "stopped" : late), ErrorKind::unavailable);
    }
    if (const auto cause = lasting_cause(finished->err)) {
        return Error(lead + *cause);
    }
    const FailureKind kind = failure_kind_in(finished->err);
    if (const auto damage = kind == FailureKind::login ? std::nullopt : local_damage(remote, kind)) {
        return Error(lead + *damage, ErrorKind::damaged);
    }
    if (contains(finished->err, "fetch first") || contains(finished->err, "non-fast-forward")) {
        return Error(lead + server_words(finished->err), ErrorKind::stale);
    }
    const bool advise = kind == FailureKind::login && !remote.login_advice.empty();
    return Error(lead + server_words(finished->err) + (advise ? '\n' + remote.login_advice : ""),
                 kind == FailureKind::network ? ErrorKind::unavailable : ErrorKind::failed);
}

std::optional<std::string> setting_of(const fs::path& git_folder, const std::string& key) {
    const Finished read = run_in_mirror(git_folder, {"config", "--get", key});
    return read.succeeded() ? std::optional(std::string(trim(read.out))) : std::nullopt;
}

FailureKind failure_kind_in(std::string_view output) {
    const std::string text = lower(output);
    // The push of a daemon that was killed may still be under way.
    if (contains(text, "cannot lock ref") &&
        contains_any(text, {"but expected", "reference already exists", "file exists"})) {
        return FailureKind::network;
    }
    // A hook's own words could be anything, so its refusal is recognised first.
    if (contains_any(text, {"[rejected]", "[remote rejected]", "returned error: 413", "http 413"})) {
        return FailureKind::refusal;
    }
    if (contains_any(text, {"authentication failed", "could not read username", "could not read password",
                            "permission denied (", "returned error: 401", "returned error: 403",
                            "repository not found", "/' not found", "host key verification failed",
                            "authorization error", "git credentials for"})) {
        return FailureKind::login;
    }
    if (contains_any(text, {"could not resolve",
                            "failed to connect",
                            "couldn't connect",
                            "connection refused",
                            "timed out",
                            "connection reset",
                            "connection closed",
                            "network is unreachable",
                            "no route to host",
                            "returned error: 5",
                            "returned error: 429",
                            "early eof",
                            "hung up unexpectedly",
                            "rpc failed",
                            "empty reply from server",
                            "unexpected disconnect",
                            "recv failure",
                            "non-properly terminated",
                            "no such host",
                            "i/o timeout",
                            "server error"})) {
        return FailureKind::network;
    }
    return FailureKind::refusal;
}

void fetch(const Remote& remote) {
    run_fetch(remote, {"--prune"},
              {std::string("+refs/heads/*:") + fetched_branches + '*',
               std::string("+refs/tags/*:") + fetched_tags + '*'});
}

void fetch_submodule(const Remote& remote, const std::string& prefix) {
    // The server is told nothing of the mirror's other commits. As a pattern, HEAD may be missing.
    run_fetch(remote, {"--prune", "--negotiation-tip=" + prefix + '*'},
              {"+refs/heads/*:" + prefix + "heads/*", "+refs/tags/*:" + prefix + "tags/*",
               "+HEAD*:" + prefix + "HEAD*"});
}

void fetch_commit(const Remote& remote, const CommitId& commit) {
    run_fetch(remote, {"--negotiation-tip=refs/none/*"}, {commit});
}

Result<std::string> default_branch(const Remote& remote) {
    const auto finished = run_git(remote, "read", {"ls-remote", "--symref", "--", remote.url, "HEAD"});
    if (!finished) {
        return finished.error();
    }
    constexpr std::string_view lead = "ref: refs/heads/";
    for (const std::string& line : split(finished->out, '\n')) {
        if (line.starts_with(lead) && line.ends_with("\tHEAD")) {
            return line.substr(lead.size(), line.find('\t') - lead.size());
        }
    }
    return std::string();
}

void push(const Remote& remote, const CommitId& commit, const std::string& branch) {
    unlock_local_branch(remote.url, branch);
    run_push(remote, commit, branch, "--no-dry-run").value();
    sync_local_remote(remote.url);
}

Result<void> rehearse_push(const Remote& remote, const CommitId& commit, const std::string& branch) {
    return run_push(remote, commit, branch, "--dry-run");
}

} // namespace loops::git
