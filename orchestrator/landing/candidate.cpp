#include "landing/candidate.h"

#include "git/changes.h"
#include "landing/branches.h"
#include "landing/conflicts.h"
#include "landing/messages.h"

namespace loops::landing {

Candidate make_candidate(const Site& site, const Task& task) {
    const CommitId& tip = site.job.tip;
    if (task.work.empty()) {
        return {tip};
    }
    const git::Repository repository(site.mirror);
    if (task.work == task.incoming && repository.reaches(tip, task.incoming)) {
        return {tip};
    }
    if (task.work == task.incoming && repository.reaches(task.incoming, tip)) {
        return {task.incoming};
    }
    Merged merged = merge_work(repository, tip, task.work);
    if (!merged.conflicts.empty()) {
        return {.conflicts = std::move(merged.conflicts)};
    }
    git::Commit commit{merged.tree, {tip}, landing_message(task)};
    if (!task.incoming.empty()) {
        commit.parents.push_back(task.incoming);
    } else if (merged.tree == repository.commit(tip).tree) {
        return {tip};
    }
    return {repository.write_commit(commit, site.config.settings.author, site.now)};
}

Result<void> advance_branch(const Site& site, const CommitId& candidate) {
    return guarded([&] {
        const git::Repository repository(site.mirror);
        const CommitId& tip = site.job.tip;
        if (!repository.reaches(candidate, tip)) {
            throw Error("commit " + candidate + " does not build on the tip of " + site.job.branch);
        }
        if (!repository.branch(mirror_branch(site.job))) {
            repository.set_branch(mirror_branch(site.job), tip); // A repaired mirror may have lost it.
        }
        if (!repository.swap_branch(mirror_branch(site.job), tip, candidate)) {
            throw Error(site.job.branch + " is no longer at " + tip + " in the mirror");
        }
    });
}

std::string unlanded_patch(const fs::path& mirror, const Task& task) {
    return task.work.empty() ? "" : git::patch(mirror, git::first_parent(mirror, task.work), task.work);
}

} // namespace loops::landing
