#pragma once

#include "git/submodules.h"
#include "git/transport.h"
#include "landing/job_mirror.h"

#include <functional>

namespace loops::upstream {

/// The file in which a mirror lists the URLs that people have written into its repository.
fs::path trusted_urls_file(const fs::path& mirror);

/// What a relative URL starts from. For a clone on this machine, git takes the clone's own origin.
std::string parent_url(const std::string& url);

/// How the URLs in a repository's .gitmodules and .lfsconfig may be reached. Those that people wrote get the
/// daemon's credentials if they are the project's own. Any other gets none, and one that an agent wrote
/// reaches only what the job's sandboxes may.
class Sources {
public:
    /// `allowed_hosts` are those that the job has beyond its settings.
    Sources(const landing::JobMirror& mirror, Strings allowed_hosts, std::stop_token stop);

    /// The caller holds the mirror's lock.
    void trust(const std::string& url);
    /// The URL of the same repository as people wrote it, if they did.
    [[nodiscard]] std::optional<std::string> trusted(const std::string& url) const;

    /// Tries each way to the repository at `url` until `use` throws nothing.
    void with_any_remote(const std::string& url, const std::function<void(const git::Remote&)>& use) const;

    // For the next two, the caller holds the mirror's lock.

    /// Fetches a submodule's branches and tags, unless this object has done so.
    void refresh(const std::string& url);
    /// Brings a commit of a submodule into the mirror, or throws. Most servers also give one by its name that
    /// is on none of their branches.
    void hold(const git::Repository& repository, const std::string& url, const CommitId& commit,
              bool may_ask_by_name);

private:
    [[nodiscard]] std::vector<git::Remote> remotes(const std::string& url) const;
    [[nodiscard]] bool is_projects_own(const std::string& url) const;
    [[nodiscard]] git::Remote remote_without_login(const std::string& url, std::string advice) const;
    [[nodiscard]] git::Remote agents_remote(const std::string& url) const;

    const landing::JobMirror& mirror_;
    Strings allowed_hosts_;
    std::stop_token stop_;
    Strings trusted_;
    Strings refreshed_;
};

} // namespace loops::upstream
