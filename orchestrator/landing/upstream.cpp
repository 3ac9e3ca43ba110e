#include "landing/upstream.h"

#include "git/index.h"
#include "git/mirror.h"
#include "landing/absent.h"
#include "landing/branches.h"
#include "landing/conflicts.h"
#include "landing/login.h"

#include <fmt/core.h>

namespace loops::landing {
namespace {

using policy::Fetched;
using Branches = std::map<std::string, CommitId>;

std::string branch_hint(const std::string& wanted, const Branches& branches) {
    Strings known;
    for (const auto& [name, commit] : branches) {
        known.push_back(name);
    }
    const std::string near = nearest(wanted, known);
    return near.empty() ? "It has: " + one_line(join(known, ", ")) : "Did you mean '" + near + "'?";
}

std::string choose_base(const Site& site, const Branches& branches, const std::stop_token& stop) {
    if (const std::string wanted = site.config.options_for(site.job).base_branch.value_or("");
        !wanted.empty()) {
        if (!branches.empty() && !branches.contains(wanted)) {
            throw Error(fmt::format("{} has no branch '{}'. {}", site.job.repo, one_line(wanted),
                                    branch_hint(wanted, branches)));
        }
        return wanted;
    }
    if (branches.size() <= 1) {
        return branches.empty() ? "main" : branches.begin()->first;
    }
    // A bare repository's HEAD often names a branch that was never pushed.
    for (const std::string& name :
         Strings{git::default_branch(remote_of(site, stop)).value(), "main", "master"}) {
        if (branches.contains(name)) {
            return name;
        }
    }
    throw Error(fmt::format("{} has no default branch, so the job needs a `base_branch`. {}", site.job.repo,
                            branch_hint("", branches)));
}

/// Refuses now what the push would refuse after all the work.
void check_branch(const git::Repository& repository, const std::string& branch, const Fetched& opened,
                  const Branches& branches) {
    for (const std::string& name : {branch, opened.base_branch}) {
        if (!git::is_branch_name(name)) {
            throw bad_input(fmt::format("git does not take '{}' as the name of a branch", one_line(name)));
        }
    }
    if (branch == opened.base_branch) {
        throw bad_input(fmt::format("`branch` is the base branch, '{}', which is never written: give the job "
                                    "a branch of its own",
                                    branch));
    }
    for (const auto& [name, commit] : branches) {
        if (name == branch && !repository.reaches(opened.base, commit)) {
            throw Error(
                fmt::format("the repository already has a branch '{0}', with commits that are not in '{1}'. "
                            "Merge or delete it, or give the job another `branch`; to build on it, make "
                            "'{0}' the `base_branch`",
                            branch, opened.base_branch));
        }
        if (name.starts_with(branch + '/') || branch.starts_with(name + '/')) {
            throw Error(
                fmt::format("git cannot have a branch '{}' beside the repository's '{}': give the job "
                            "another `branch`",
                            branch, name));
        }
    }
}

Fd claimed_and_fetched(const Site& site, const std::stop_token& stop) {
    Fd claim = git::claim_mirror(site.mirror, stop);
    if (!site.job.repo.empty()) {
        git::fetch(remote_of(site, stop)).value();
    }
    return claim;
}

/// The server's branches as they are now. No other fetch moves them while this lives.
struct Server {
    Server(const Site& site, const std::stop_token& stop)
        : claim(claimed_and_fetched(site, stop)), repository(site.mirror),
          branches(repository.references(git::fetched_branches)) {}

    [[nodiscard]] CommitId head(const std::string& branch) const {
        return branches.contains(branch) ? branches.at(branch) : "";
    }

    /// Whether `work` is in `target`, also by a squash or a rebase.
    [[nodiscard]] bool has_merged(const CommitId& target, const CommitId& work) const {
        if (target.empty() || repository.reaches(target, work)) {
            return !target.empty();
        }
        const Merged merged = merge_work(repository, target, work);
        return merged.conflicts.empty() && merged.tree == repository.commit(target).tree;
    }

    /// Whether a branch still has work that `target` lacks. Forges delete one once it is merged.
    [[nodiscard]] bool is_ahead(const std::string& branch, const CommitId& target) const {
        return !head(branch).empty() && !has_merged(target, head(branch));
    }

    Fd claim;
    git::Repository repository;
    Branches branches;
};

/// Starts from the earlier jobs' work that the base lacks: on the first such branch, with the others
/// to be merged in.
void stack_on(const Server& server, const std::vector<Job>& earlier_jobs, Fetched& opened) {
    const CommitId trunk = opened.base;
    for (const Job& earlier : earlier_jobs) {
        // One that changed nothing passes on what it stood on.
        const std::string& branch =
            earlier.pushed.empty() && earlier.stacked ? earlier.base_branch : earlier.branch;
        const CommitId head = server.head(branch);
        if (!earlier.merged && !earlier.pushed.empty() && head.empty() &&
            !server.has_merged(trunk, earlier.tip)) {
            opened.notes.push_back(fmt::format(
                "the branch of job {} is gone, and its work may not be in this job's base", earlier.id));
        }
        if (earlier.merged || !server.is_ahead(branch, trunk) ||
            server.repository.reaches(opened.base, head)) {
            continue;
        }
        if (!opened.stacked || server.repository.reaches(head, opened.base)) {
            opened.base_branch = branch;
            opened.base = head;
            opened.stacked = true;
        } else {
            opened.incoming.push_back({head, "Merge " + branch});
        }
    }
}

Fetched branch_off(const Site& site, const std::vector<Job>& earlier_jobs, const std::stop_token& stop) {
    const Job& job = site.job;
    const Server server(site, stop);
    const git::Repository& repository = server.repository;
    git::Index index(repository);
    Fetched opened{.base_branch = job.base_branch, .base = job.base};
    // Once work has landed, the branch stays where it is.
    if (job.tip == job.base) {
        // In a repository that began empty, other jobs' branches are no base.
        const bool is_empty =
            site.config.options_for(job).base_branch.value_or("").empty() &&
            std::ranges::all_of(server.branches, [](const auto& branch) {
                return branch.first.starts_with("job/") || branch.first.starts_with("task/");
            });
        opened.base_branch = is_empty ? "main" : choose_base(site, server.branches, stop);
        opened.base = is_empty || server.branches.empty()
                          ? repository.write_commit({index.write_tree(), {}, "Start the repository\n"},
                                                    site.config.settings.author, job.created_at)
                          : server.head(opened.base_branch);
        const std::string branch = job.branch.empty() ? mirror_branch(job) : job.branch;
        check_branch(repository, branch, opened, server.branches);
        stack_on(server, earlier_jobs, opened);
        check_branch(repository, branch, opened, server.branches);
        repository.set_branch(mirror_branch(job), opened.base);
    }
    index.read_tree(repository.commit(opened.base).tree);
    std::ranges::move(absent_content(repository, index.entries()), std::back_inserter(opened.notes));
    return opened;
}

Fetched compare_with_server(const Site& site, const std::stop_token& stop) {
    const Job& job = site.job;
    const Server server(site, stop);
    Fetched found{job.base_branch, job.stacked, job.base, server.head(job.branch)};
    if (job.stacked || server.head(job.base_branch).empty()) {
        // Once the job under it is merged, or its base is gone, it stands on the repository's own base.
        const std::string trunk = choose_base(site, server.branches, stop);
        if (trunk != job.branch && !server.is_ahead(job.base_branch, server.head(trunk))) {
            found.base_branch = trunk;
            found.stacked = false;
        }
    }
    found.rewritten =
        !job.pushed.empty() && !found.pushed.empty() && !server.repository.reaches(found.pushed, job.pushed);
    if (found.rewritten && job.tip != job.pushed) {
        throw Error(
            fmt::format("{0} was rewritten on the server, and this job has work that was never pushed. "
                        "`loops diff {1}` prints it; delete the branch there to have it pushed anew",
                        job.branch, job.id));
    }
    const CommitId& tip = found.rewritten ? job.base : job.tip;
    if (found.rewritten) {
        // Merging would bring back whatever the reviewer took out.
        server.repository.set_branch(mirror_branch(job), tip);
    }
    if (!found.pushed.empty() && !server.repository.reaches(tip, found.pushed)) {
        found.incoming.push_back({found.pushed, "Merge the commits pushed to " + job.branch});
    }
    const CommitId base = server.head(found.base_branch);
    if (!base.empty() && server.repository.reaches(tip, base)) {
        found.base = base;
    } else if (!base.empty()) {
        found.incoming.push_back({base, "Merge " + found.base_branch, true});
    }
    return found;
}

} // namespace

Result<Fetched> open_job(const Site& site, const std::vector<Job>& earlier_jobs,
                         const std::stop_token& stop) {
    return guarded([&] { return branch_off(site, earlier_jobs, stop); });
}

Result<Fetched> sync_job(const Site& site, const std::stop_token& stop) {
    return guarded([&] { return compare_with_server(site, stop); });
}

Result<std::map<JobId, Review>> reviewed_jobs(const Site& site, const std::vector<Job>& jobs,
                                              const std::stop_token& stop) {
    return guarded([&] {
        const Server server(site, stop);
        std::map<JobId, Review> reviewed;
        for (const Job& job : jobs) {
            const CommitId head = server.head(job.branch);
            const auto is_in = [&](const std::string& base) {
                return server.has_merged(server.head(base), head.empty() ? job.tip : head);
            };
            const Site own{site.mirror, site.config, job, site.now};
            if (is_in(job.base_branch) || (job.stacked && is_in(choose_base(own, server.branches, stop)))) {
                reviewed[job.id] = Review::merged;
            } else if (head.empty()) {
                reviewed[job.id] = Review::deleted;
            }
        }
        return reviewed;
    });
}

} // namespace loops::landing
