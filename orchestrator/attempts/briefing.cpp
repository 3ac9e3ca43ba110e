#include "attempts/briefing.h"

#include "attempts/handover.h"
#include "git/changes.h"
#include "landing/candidate.h"
#include "report/facts.h"
#include "report/loop_log.h"

namespace loops::attempts {
namespace {

std::vector<PriorAttempt> prior_runs(const Assignment& assignment) {
    std::vector<PriorAttempt> runs;
    for (const Attempt& earlier : assignment.board.attempts(assignment.job.id, assignment.task.id)) {
        if (earlier.is_live() || !earlier.has_run()) {
            continue;
        }
        if (earlier.kind == AttemptKind::agent) {
            const bool unmerged = earlier.outcome == Outcome::done && !assignment.task.conflicts.empty();
            const std::string fallback =
                unmerged ? "it finished, but its work did not merge" : std::string(name_of(earlier.outcome));
            runs.push_back(
                {earlier, earlier.reason.empty() ? fallback : earlier.reason, earlier.output_tail});
        } else if (earlier.outcome == Outcome::failed) {
            if (runs.empty()) {
                runs.push_back({earlier}); // A merge meets the gate before any agent has run.
            }
            runs.back().reason = earlier.reason;
            runs.back().output = earlier.output_tail;
        }
    }
    return runs;
}

} // namespace

Briefing::Briefing(const Assignment& assignment)
    : assignment(assignment), parent(assignment.board.task(assignment.task.parent)),
      children(assignment.board.children(assignment.task)),
      earlier_jobs(report::earlier_jobs(assignment.board, assignment.job)),
      prior_attempts(prior_runs(assignment)),
      comments(assignment.board.comments(assignment.job.id, assignment.task.id)),
      deadline(assignment.now + assignment.longest_run()) {
    board::Board& board = assignment.board;
    const Job& job = assignment.job;
    const fs::path mirror = assignment.home.mirror(job);
    for (const TaskId& id : assignment.task.depends_on) {
        dependencies.push_back(board.task(id).value());
    }
    if (assignment.task.origin == Origin::lead) {
        loop_log = report::loop_log(board, job);
        // The log has the earlier ones.
        const int latest = children.empty() ? 0 : children.back().batch;
        std::erase_if(children, [&](const Task& child) { return child.batch != latest; });
    }
    artifacts = handed_artifacts(assignment);
    if (one_of(assignment.task.origin, Origin::repair, Origin::lead) && !job.goal_met) {
        for (const Attempt& check : board.attempts(job.id, "")) {
            goal_output = check.kind == AttemptKind::goal_check ? check.output_tail : goal_output;
        }
    }
    if (assignment.role->kind == RoleKind::checker) {
        judged_patch = git::patch(mirror, job.base, assignment.attempt.commit);
        judged_tasks = board.tasks(job.id);
        const auto is_dependency = [&](const Task& task) { return has(assignment.task.depends_on, task.id); };
        std::erase_if(judged_tasks, [&](const Task& task) {
            return task.id == assignment.task.id || (task.landed.empty() && !is_dependency(task));
        });
        std::ranges::stable_partition(judged_tasks, is_dependency);
    }
    if (parent && parent->lands && !parent->work.empty()) {
        handed_patch = landing::unlanded_patch(mirror, *parent);
    }
}

} // namespace loops::attempts
