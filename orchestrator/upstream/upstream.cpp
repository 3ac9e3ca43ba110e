#include "upstream/upstream.h"

#include "git/index.h"
#include "git/signing.h"
#include "landing/job_mirror.h"
#include "policy/gate/rules.h"
#include "upstream/linked_content.h"
#include "upstream/server.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

using policy::Fetched;

/// A `base_branch` may be an earlier job's branch, whose URLs earn no trust.
Strings adopt_base(const landing::JobMirror& mirror, const Server& server, const std::string& branch,
                   const CommitId& base, const std::stop_token& stop) {
    const CommitId peoples = server.peoples_part(branch, base);
    const Strings notes = peoples.empty() ? Strings{} : adopt_linked_content(mirror, peoples, {}, stop);
    return peoples == base ? notes : adopt_linked_content(mirror, base, {base}, stop);
}

/// Refuses now what the push would refuse after all the work.
void check_branch(const Server& server, const std::string& branch, const Fetched& opened) {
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
    for (const auto& [name, commit] : server.branches()) {
        if (name == branch && !server.repository().reaches(opened.base, commit)) {
            throw Error(
                fmt::format("the repository already has a branch '{0}', with commits that are not in '{1}'. "
                            "Merge or delete it, or give the job another `branch`; to build on it, make "
                            "'{0}' the `base_branch`",
                            branch, opened.base_branch));
        }
        if (name.starts_with(branch + '/') || branch.starts_with(name + '/')) {
            throw Error(fmt::format(
                "git cannot have a branch '{}' beside the repository's '{}': give the job another `branch`",
                branch, name));
        }
    }
}

/// Starts from the earlier jobs' work that the base lacks: on the first such branch, with the others
/// to be merged in.
void stack_on(const Server& server, const std::vector<Job>& earlier_jobs, Fetched& opened) {
    const CommitId trunk = opened.base;
    for (const Job& earlier : earlier_jobs) {
        // A job that changed nothing passes on the branch that it was stacked on.
        const bool is_unchanged = earlier.branch.pushed.empty() && earlier.branch.stacked;
        const std::string& branch = is_unchanged ? earlier.branch.base_name : earlier.branch.name;
        const CommitId head = server.head(branch);
        if (!earlier.review.merged && !earlier.branch.pushed.empty() && head.empty() &&
            !server.has_merged(trunk, earlier.branch.tip)) {
            opened.notes.push_back(fmt::format(
                "the branch of job {} is gone, and its work may not be in this job's base", earlier.id));
        }
        if (earlier.review.merged || !server.is_ahead(branch, trunk) ||
            server.repository().reaches(opened.base, head)) {
            continue;
        }
        for (Declaration declaration : earlier.gate.declarations) {
            if (declaration.finding && !declaration.approved) {
                declaration.is_inherited = true;
                opened.declarations.push_back(std::move(declaration));
            }
        }
        if (!opened.stacked || server.repository().reaches(head, opened.base)) {
            opened.base_branch = branch;
            opened.base = head;
            opened.stacked = true;
            // One job cannot weaken the check for the next. What a person pushed since is their own doing.
            opened.reference =
                head == earlier.branch.tip ? std::optional(policy::reference_of(earlier)) : std::nullopt;
        } else {
            opened.merges.push_back({{head}, "Merge " + branch});
        }
    }
}

} // namespace

Fetched open_job(const landing::JobMirror& mirror, const std::vector<Job>& earlier_jobs,
                 const std::stop_token& stop) {
    const Job& job = mirror.job;
    const Server server(mirror, stop);
    const git::Repository& repository = server.repository();

    Fetched opened{.base_branch = job.branch.base_name, .base = job.branch.base};
    // Once work has landed, the branch stays where it is.
    if (job.branch.tip == job.branch.base) {
        opened.base_branch = server.trunk(job);
        opened.base = server.head(opened.base_branch);
        if (opened.base.empty()) {
            opened.base = git::write_public_commit(
                repository, {git::Index(repository).write_tree(), {}, "Start the repository\n"},
                mirror.config.settings, job.created_at);
        }
        check_branch(server, landing::public_branch(job), opened);
        // A stacked base is the work of agents, so this comes first.
        opened.notes = adopt_base(mirror, server, opened.base_branch, opened.base, stop);
        stack_on(server, earlier_jobs, opened);
        check_branch(server, landing::public_branch(job), opened); // Stacking may have changed the base.
        repository.set_branch(landing::mirror_branch(job), opened.base);
    }
    return opened;
}

Fetched sync_job(const landing::JobMirror& mirror, const std::stop_token& stop) {
    const Job& job = mirror.job;
    const Server server(mirror, stop);
    Fetched found{job.branch.base_name, job.branch.stacked, job.branch.base, server.head(job.branch.name)};
    if (job.branch.stacked || server.head(job.branch.base_name).empty()) {
        // Once the job under it is merged, or its base is gone, it stands on the repository's own base.
        const std::string trunk = server.trunk(job);
        if (trunk != job.branch.name && !server.head(trunk).empty() &&
            !server.is_ahead(job.branch.base_name, server.head(trunk))) {
            found.base_branch = trunk;
            found.stacked = false;
        }
    }
    found.rewritten = !job.branch.pushed.empty() && !found.pushed.empty() &&
                      !server.repository().reaches(found.pushed, job.branch.pushed);
    if (found.rewritten && job.branch.tip != job.branch.pushed) {
        throw Error(
            fmt::format("{0} was rewritten on the server, and this job has work that was never pushed. "
                        "`loops diff {1}` prints it; delete the branch there to have it pushed anew",
                        job.branch.name, job.id));
    }
    const CommitId& tip = found.rewritten ? job.branch.base : job.branch.tip;
    if (found.rewritten) {
        // Merging would bring back whatever the reviewer took out.
        server.repository().set_branch(landing::mirror_branch(job), tip);
    }
    if (!found.pushed.empty() && !server.repository().reaches(tip, found.pushed)) {
        found.merges.push_back({{found.pushed}, "Merge the commits pushed to " + job.branch.name});
        std::vector<CommitId> agents_work{job.branch.tip, job.branch.pushed};
        std::erase(agents_work, "");
        adopt_linked_content(mirror, found.pushed, agents_work, stop);
    }
    const CommitId base = server.head(found.base_branch);
    if (!base.empty() && server.repository().reaches(tip, base)) {
        found.base = base;
    } else if (!base.empty()) {
        found.merges.push_back({{base, true}, "Merge " + found.base_branch});
    }
    if (!base.empty() && !found.stacked) {
        adopt_base(mirror, server, found.base_branch, base, stop);
    }
    return found;
}

std::set<JobId> jobs_on_server(const landing::JobMirror& mirror, const std::vector<Job>& jobs,
                               const std::stop_token& stop) {
    const Server server(mirror, stop);
    std::set<JobId> found;
    for (const Job& job : jobs) {
        const auto is_in = [&](const std::string& branch) {
            return server.has_merged(server.head(branch), job.branch.pushed);
        };
        const auto is_there = [&] {
            return is_in(job.branch.name) || is_in(job.branch.base_name) || is_in(server.trunk(job));
        };
        if (guarded(is_there).value_or(false)) {
            found.insert(job.id);
        }
    }
    return found;
}

std::map<JobId, Review> reviewed_jobs(const landing::JobMirror& mirror, const std::vector<Job>& jobs,
                                      const std::stop_token& stop) {
    const Server server(mirror, stop);
    std::map<JobId, Review> reviewed;
    for (const Job& job : jobs) {
        const CommitId head = server.head(job.branch.name);
        // A branch that was reset to its base counts as merged to git, and yet the work is gone.
        const bool holds_work = !head.empty() && server.has_merged(head, job.branch.tip);
        const auto is_in = [&](const std::string& base) {
            return server.has_merged(server.head(base), holds_work ? head : job.branch.tip);
        };
        if (is_in(job.branch.base_name) || (job.branch.stacked && is_in(server.trunk(job)))) {
            reviewed[job.id] = Review::merged;
        } else if (head.empty() || server.has_merged(server.head(job.branch.base_name), head)) {
            reviewed[job.id] = Review::deleted;
        }
    }
    return reviewed;
}

} // namespace loops::upstream
