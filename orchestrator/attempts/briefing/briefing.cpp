#include "attempts/briefing/briefing.h"

#include "attempts/handover.h"
#include "board/board.h"
#include "git/changes.h"
#include "llm/chat.h"
#include "policy/gate/rules.h"
#include "report/card_text.h"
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
            const bool unmerged = earlier.outcome == Outcome::done && !assignment.task.work.conflicts.empty();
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

std::vector<Task> other_tasks(board::Board& board, const Task& own) {
    constexpr int most_examined = 30; // More would crowd the prompt, and make each run of a large job dearer.
    std::vector<Task> tasks;
    for (const TaskState state :
         {TaskState::running, TaskState::ready, TaskState::crashed, TaskState::blocked, TaskState::gave_up,
          TaskState::triage, TaskState::todo}) {
        std::ranges::move(board.tasks_in(own.job, state, most_examined - static_cast<int>(tasks.size())),
                          std::back_inserter(tasks));
    }
    std::erase_if(tasks, [&](const Task& task) {
        return is_finished(task) || one_of(task.id, own.id, own.parent) || task.parent == own.id || task.lead;
    });
    return tasks;
}

std::vector<Task> rival_tasks(const fs::path& mirror, const Task& own, std::vector<Task> tasks) {
    constexpr std::size_t most_examined = 50;
    constexpr std::size_t most_rivals = 5;
    const auto is_in_conflict = [&](const git::Change& change) {
        return std::ranges::any_of(own.work.conflicts, [&](const Conflict& conflict) {
            return one_of(conflict.path, change.path, change.old_path);
        });
    };
    const auto meets_conflict = [&](const CommitId& commit) {
        const CommitId parent = git::first_parent(mirror, commit);
        return !parent.empty() && std::ranges::any_of(git::changes(mirror, parent, commit), is_in_conflict);
    };
    std::erase_if(tasks, [&](const Task& task) {
        return task.id == own.id || task.work.landed.empty() || has(own.depends_on, task.id);
    });
    std::ranges::sort(tasks, std::greater{}, &Task::changed_at);
    tasks.resize(std::min(tasks.size(), most_examined));
    std::erase_if(tasks,
                  [&](const Task& task) { return std::ranges::none_of(task.work.landed, meets_conflict); });
    tasks.resize(std::min(tasks.size(), most_rivals));
    return tasks;
}

std::optional<Duration> latest_verify_time(const Assignment& assignment) {
    for (const AttemptKind kind : {AttemptKind::verify, AttemptKind::base_check}) {
        for (const Attempt& check : assignment.board.latest_attempts(assignment.job.id, kind, 10)) {
            if (check.outcome == Outcome::done && check.finished_at >= check.started_at) {
                return check.run_time();
            }
        }
    }
    return std::nullopt;
}

std::size_t room_for_a_section(const Assignment& assignment) {
    const Provider* provider = assignment.provider();
    const auto window =
        static_cast<std::size_t>((provider == nullptr ? Provider{} : *provider).context_window);
    return std::clamp<std::size_t>(window * llm::chat_bytes_per_token / 12, 1 * kib, 48 * kib);
}

} // namespace

bool guards_old_checks(const Assignment& assignment) {
    return assignment.task.lands && policy::guards_checks(assignment.options) &&
           !policy::checks_of(assignment.options).empty();
}

Briefing::Briefing(const Assignment& assignment)
    : assignment(assignment), parent(assignment.board.task(assignment.task.parent)),
      children(assignment.board.children(assignment.task)),
      earlier_jobs(report::earlier_jobs(assignment.board, assignment.job)),
      prior_attempts(prior_runs(assignment)),
      comments(assignment.board.comments(assignment.job.id, assignment.task.id)),
      deadline(assignment.now + assignment.longest_run()),
      attachments(board::attachments(assignment.board, assignment.job.id)),
      section_room(room_for_a_section(assignment)) {
    board::Board& board = assignment.board;
    const Job& job = assignment.job;
    const fs::path mirror = assignment.home.mirror(job);
    others = other_tasks(board, assignment.task);
    if (!assignment.task.work.conflicts.empty()) {
        rivals = rival_tasks(mirror, assignment.task, board.tasks(job.id));
    }
    verify_took = latest_verify_time(assignment);
    if (const CommitId earlier = assignment.task.work.set_aside.value_or(""); !earlier.empty()) {
        set_aside_patch = git::patch_of_commit(mirror, earlier);
    }
    for (const TaskId& id : assignment.task.depends_on) {
        dependencies.push_back(board.task(id).value());
    }
    if (assignment.task.lead) {
        loop_log = report::loop_log(board, job);
        // The log has the earlier ones.
        const int latest = children.empty() ? 0 : children.back().batch;
        std::erase_if(children, [&](const Task& child) { return child.batch != latest; });
    }
    artifacts = handed_artifacts(assignment);
    if (one_of(assignment.task.origin, Origin::repair, Origin::loop) && !job.goal.met) {
        for (const Attempt& check : board.attempts(job.id, "")) {
            goal_output = check.kind == AttemptKind::goal_check ? check.output_tail : goal_output;
        }
    }
    if (assignment.role->kind == RoleKind::checker) {
        judged_patch = {mirror, job.branch.base, assignment.attempt.commit};
        judged_tasks = board.tasks(job.id);
        const auto is_dependency = [&](const Task& task) { return has(assignment.task.depends_on, task.id); };
        std::erase_if(judged_tasks, [&](const Task& task) {
            return task.id == assignment.task.id || (task.work.landed.empty() && !is_dependency(task));
        });
        std::ranges::stable_partition(judged_tasks, is_dependency);
    }
    if (parent && parent->lands && !parent->work.head.empty()) {
        handed_patch = git::patch_of_commit(mirror, parent->work.head);
    }
}

} // namespace loops::attempts
