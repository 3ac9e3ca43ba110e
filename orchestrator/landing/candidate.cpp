#include "landing/candidate.h"

#include "git/changes.h"
#include "landing/conflicts.h"
#include "landing/inspection.h"
#include "landing/job_mirror.h"
#include "landing/messages.h"

namespace loops::landing {
namespace {

policy::MergeOutcome merge_onto_tip(const JobMirror& mirror, const git::Repository& repository,
                                    const Task& task) {
    const CommitId& tip = mirror.job.branch.tip;
    const CommitId incoming = task.work.incoming.value_or(Incoming{}).commit;
    if (task.work.head == incoming && repository.reaches(tip, incoming)) {
        return {{tip, tip}};
    }
    if (task.work.head == incoming && repository.reaches(incoming, tip)) {
        return {{tip, incoming}};
    }
    MergedTree merged = merge_work(repository, tip, task.work.head);
    if (!merged.conflicts.empty()) {
        return {{tip}, std::move(merged.conflicts)};
    }
    git::Commit commit{merged.tree, {tip}, landing_message(task)};
    if (!incoming.empty()) {
        commit.parents.push_back(incoming);
    } else if (merged.tree == repository.commit(tip).tree) {
        return {{tip, tip}};
    }
    return {{tip, repository.write_commit(commit, mirror.config.settings.author, mirror.now)}};
}

} // namespace

policy::MergeOutcome make_candidate(const JobMirror& mirror, const Task& task) {
    const CommitId& tip = mirror.job.branch.tip;
    if (task.work.head.empty()) {
        return {{tip, tip}};
    }
    const git::Repository repository(mirror.path);
    policy::MergeOutcome merged = merge_onto_tip(mirror, repository, task);
    if (merged.conflicts.empty() && merged.candidate.commit != tip) {
        inspect_candidate(mirror, repository, task, merged.candidate);
    }
    return merged;
}

void advance_branch(const JobMirror& mirror, const CommitId& candidate) {
    const git::Repository repository(mirror.path);
    const CommitId& tip = mirror.job.branch.tip;
    if (!repository.reaches(candidate, tip)) {
        throw Error("commit " + candidate + " does not build on the tip of " + mirror.job.branch.name);
    }
    if (!repository.branch(mirror_branch(mirror.job))) {
        repository.set_branch(mirror_branch(mirror.job), tip); // A repaired mirror may have lost it.
    }
    if (!repository.swap_branch(mirror_branch(mirror.job), tip, candidate)) {
        throw Error(mirror.job.branch.name + " is no longer at " + tip + " in the mirror");
    }
}

std::string unlanded_patch(const fs::path& mirror, const Task& task) {
    const CommitId& work = task.work.head;
    return work.empty() ? "" : git::patch(mirror, git::first_parent(mirror, work), work);
}

} // namespace loops::landing
