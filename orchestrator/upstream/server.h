#pragma once

#include "git/repository.h"
#include "landing/job_mirror.h"

#include <stop_token>

namespace loops::upstream {

/// Whether agents wrote it.
bool is_work_branch(const std::string& name, const Job& job);

/// A repository's branches on its server, freshly fetched. No other fetch moves them while this lives.
/// Throws the server's words; a fault of the network is `unavailable`.
class Server {
public:
    using Branches = std::map<std::string, CommitId>;

    Server(const landing::JobMirror& mirror, const std::stop_token& stop);

    [[nodiscard]] const git::Repository& repository() const { return repository_; }
    [[nodiscard]] const Branches& branches() const { return branches_; }
    /// "" if there is no such branch.
    [[nodiscard]] CommitId head(const std::string& branch) const;

    /// The job's `base_branch`, else the default branch. It has no head if the repository began empty and
    /// nobody has made it since.
    [[nodiscard]] std::string trunk(const Job& job) const;

    /// What people made of a branch: all of it, but of a job's branch only what the default branch has too.
    [[nodiscard]] CommitId peoples_part(const std::string& branch, const CommitId& commit) const;

    /// Whether `work` is in `target`, also by a squash or a rebase.
    [[nodiscard]] bool has_merged(const CommitId& target, const CommitId& work) const;

    /// Whether a branch still has work that `target` lacks. Forges delete one once it is merged.
    [[nodiscard]] bool is_ahead(const std::string& branch, const CommitId& target) const;

private:
    const landing::JobMirror& mirror_;
    std::stop_token stop_;
    Fd lock_;
    git::Repository repository_;
    Branches branches_;
};

} // namespace loops::upstream
