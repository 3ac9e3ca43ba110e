#include "landing/candidate.h"

#include "git/changes.h"
#include "landing/branches.h"
#include "landing/conflicts.h"
#include "landing/messages.h"

namespace loops::landing {

Candidate make_candidate(const JobMirror& mirror, const Task& task) {
    const CommitId& tip = mirror.job.tip;
    if (task.work.empty()) {
        return {tip};
    }
    const git::Repository repository(mirror.path);
    if (task.work == task.incoming && repository.reaches(tip, task.incoming)) {
        return {tip};
    }
    if (task.work == task.incoming && repository.reaches(task.incoming, tip)) {
        return {task.incoming};
    }
    MergedTree merged = merge_work(repository, tip, task.work);
    if (!merged.conflicts.empty()) {
        return {.conflicts = std::move(merged.conflicts)};
    }
    git::Commit commit{merged.tree, {tip}, landing_message(task)};
    if (!task.incoming.empty()) {
        commit.parents.push_back(task.incoming);
    } else if (merged.tree == repository.commit(tip).tree) {
        return {tip};
    }
    return {repository.write_commit(commit, mirror.config.settings.author, mirror.now)};
}

Result<void> advance_branch(const JobMirror& mirror, const CommitId& candidate) {
    return guarded([&] {
        const git::Repository repository(mirror.path);
        const CommitId& tip = mirror.job.tip;
        if (!repository.reaches(candidate, tip)) {
            throw Error("commit " + candidate + " does not build on the tip of " + mirror.job.branch);
        }
        if (!repository.branch(mirror_branch(mirror.job))) {
            repository.set_branch(mirror_branch(mirror.job), tip); // A repaired mirror may have lost it.
        }
        if (!repository.swap_branch(mirror_branch(mirror.job), tip, candidate)) {
            throw Error(mirror.job.branch + " is no longer at " + tip + " in the mirror");
        }
    });
}

std::string unlanded_patch(const fs::path& mirror, const Task& task) {
    return task.work.empty() ? "" : git::patch(mirror, git::first_parent(mirror, task.work), task.work);
}

} // namespace loops::landing
