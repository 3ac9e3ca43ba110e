#include "upstream/server.h"

#include "git/mirror.h"
#include "landing/conflicts.h"
#include "upstream/login.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

Fd lock_and_fetch(const landing::JobMirror& mirror, const std::stop_token& stop) {
    Fd lock = git::lock_mirror(mirror.path, stop);
    if (!mirror.job.repo.empty()) {
        git::fetch(remote_of(mirror, stop));
    }
    return lock;
}

std::string branch_hint(const std::string& wanted, const Server::Branches& branches) {
    const Strings known = keys_of(branches);
    const std::string near = nearest(wanted, known);
    return near.empty() ? "It has: " + one_line(join(known, ", ")) : "Did you mean '" + near + "'?";
}

} // namespace

bool is_work_branch(const std::string& name, const Job& job) {
    return name.starts_with("job/") || name.starts_with("task/") ||
           (name == job.branch.name && !job.branch.pushed.empty());
}

Server::Server(const landing::JobMirror& mirror, const std::stop_token& stop)
    : mirror_(mirror), stop_(stop), lock_(lock_and_fetch(mirror, stop)), repository_(mirror.path),
      branches_(repository_.references(git::fetched_branches)) {}

CommitId Server::head(const std::string& branch) const {
    return branches_.contains(branch) ? branches_.at(branch) : "";
}

std::string Server::trunk(const Job& job) const {
    // What jobs have pushed to a repository that began empty is no base.
    const bool has_no_trunk =
        std::ranges::all_of(branches_, [&](const auto& branch) { return is_work_branch(branch.first, job); });
    if (std::string wanted = mirror_.config.options_for(job).base_branch.value_or(""); !wanted.empty()) {
        if (branches_.empty() || branches_.contains(wanted) ||
            (has_no_trunk && !is_work_branch(wanted, job))) {
            return wanted;
        }
        throw Error(fmt::format("{} has no branch '{}'. {}", job.repo, one_line(wanted),
                                branch_hint(wanted, branches_)));
    }
    if (has_no_trunk || branches_.size() == 1) {
        return has_no_trunk ? "main" : branches_.begin()->first;
    }
    // A bare repository's HEAD often names a branch that was never pushed.
    for (const std::string& name :
         Strings{git::default_branch(remote_of(mirror_, stop_)).value(), "main", "master"}) {
        if (branches_.contains(name)) {
            return name;
        }
    }
    throw Error(fmt::format("{} has no default branch, so the job needs a `base_branch`. {}", job.repo,
                            branch_hint("", branches_)));
}

CommitId Server::peoples_part(const std::string& branch, const CommitId& commit) const {
    if (!is_work_branch(branch, mirror_.job)) {
        return commit;
    }
    const std::string name = git::default_branch(remote_of(mirror_, stop_)).value();
    const CommitId trunk = is_work_branch(name, mirror_.job) ? CommitId() : head(name);
    return trunk.empty() ? trunk : repository_.merge_base(commit, trunk).value_or(CommitId());
}

bool Server::has_merged(const CommitId& target, const CommitId& work) const {
    if (target.empty() || repository_.reaches(target, work)) {
        return !target.empty();
    }
    const landing::MergedTree merged = landing::merge_work(repository_, target, work);
    return merged.conflicts.empty() && merged.tree == repository_.commit(target).tree;
}

bool Server::is_ahead(const std::string& branch, const CommitId& target) const {
    return !head(branch).empty() && !has_merged(target, head(branch));
}

} // namespace loops::upstream
