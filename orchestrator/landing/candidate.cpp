#include "landing/candidate.h"

#include "git/changes.h"
#include "git/signing.h"
#include "landing/conflicts.h"
#include "landing/inspection.h"
#include "landing/job_mirror.h"
#include "landing/mergeable_files.h"
#include "landing/messages.h"

namespace loops::landing {
namespace {

Candidate merge_onto(const JobMirror& mirror, const git::Repository& repository, const Task& task,
                     const CommitId& onto) {
    const CommitId incoming = task.work.incoming.value_or(Incoming{}).commit;
    if (task.work.head.empty() || (task.work.head == incoming && repository.reaches(onto, incoming))) {
        return {onto, onto, Standing::empty};
    }
    if (task.work.head == incoming && repository.reaches(incoming, onto)) {
        return {onto, incoming, Standing::testing};
    }
    MergedTree merged = merge_work(repository, onto, task.work.head);
    if (!merged.conflicts.empty()) {
        return {.onto = onto, .standing = Standing::conflicted, .conflicts = std::move(merged.conflicts)};
    }
    git::Commit commit{merged.tree, {onto}, landing_message(task)};
    if (!incoming.empty()) {
        commit.parents.push_back(incoming);
    } else if (merged.tree == repository.commit(onto).tree) {
        return {onto, onto, Standing::empty};
    }
    return {onto, git::write_public_commit(repository, commit, mirror.config.settings, mirror.now),
            Standing::testing};
}

std::set<std::string> unlanded_paths(const git::Repository& repository, const Task& task,
                                     const CommitId& onto) {
    const auto start = task.work.head.empty() ? std::nullopt : repository.merge_base(onto, task.work.head);
    const Strings paths = start ? repository.changed_paths(repository.commit(*start).tree,
                                                           repository.commit(task.work.head).tree)
                                : Strings{};
    return {paths.begin(), paths.end()};
}

} // namespace

policy::MergeOutcome make_candidate(const JobMirror& mirror, const Task& task, const CommitId& onto,
                                    const std::vector<Task>& place_keepers) {
    const git::Repository repository(mirror.path);
    const auto own = place_keepers.empty() ? std::set<std::string>{} : unlanded_paths(repository, task, onto);
    for (const Task& keeper : place_keepers) {
        const auto kept = unlanded_paths(repository, keeper, onto);
        const auto is_contested = [&](const std::string& path) {
            return kept.contains(path) && !is_changelog(path);
        };
        if (std::ranges::any_of(own, is_contested)) {
            return {{onto}, keeper.id};
        }
    }
    Candidate candidate = merge_onto(mirror, repository, task, onto);
    if (candidate.may_land()) {
        inspect_candidate(mirror, repository, task, candidate);
    }
    return {std::move(candidate)};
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

} // namespace loops::landing
