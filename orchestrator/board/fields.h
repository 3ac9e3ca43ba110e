#pragma once

// The stored name of each field in a `detail` column. A released name never changes.

#include "model/attempt.h"
#include "model/job.h"
#include "model/task.h"

namespace loops::board {

/// T or const T, so that one list serves for reading and writing.
template <typename Held, typename T>
concept Is = std::is_same_v<std::remove_const_t<Held>, T>;

void fields(Is<Cap> auto& cap, const auto& field) {
    field("usd", cap.usd);
    field("tokens", cap.tokens);
}

void fields(Is<Action> auto& action, const auto& field) {
    field("kind", action.kind);
    field("card", action.card);
    field("value", action.value);
}

void fields(Is<Hold> auto& why, const auto& field) {
    field("reason", why.reason);
    field("remedy", why.remedy);
    field("kind", why.kind);
    field("is_fault", why.is_fault);
}

void fields(Is<LeftOut> auto& entry, const auto& field) {
    field("path", entry.path);
    field("reason", entry.reason);
}

void fields(Is<Conflict> auto& conflict, const auto& field) {
    field("path", conflict.path);
    field("detail", conflict.detail);
}

void fields(Is<LimitOverrides> auto& limits, const auto& field) {
    field("image", limits.image);
    field("memory", limits.memory);
    field("cpus", limits.cpus);
    field("disk", limits.disk);
    field("timeout", limits.timeout);
    field("pids", limits.pids);
    field("idle", limits.idle);
    field("grace", limits.grace);
    field("log", limits.log);
}

void fields(Is<TaskSpec> auto& spec, const auto& field) {
    field("title", spec.title);
    field("body", spec.body);
    field("assignee", spec.assignee);
    field("priority", spec.priority);
    field("depends_on", spec.depends_on);
    field("acceptance_criteria", spec.acceptance_criteria);
    field("files", spec.files);
    field("artifacts", spec.artifacts);
    field("loose", spec.loose);
}

void fields(Is<JobOptions> auto& options, const auto& field) {
    field("base_branch", options.base_branch);
    field("branch", options.branch);
    field("setup", options.setup);
    field("verify", options.verify);
    field("until", options.until);
    field("fix_verify", options.fix_verify);
    field("sandbox", options.sandbox);
    field("env", options.env);
    field("allow", options.allow);
    field("budget_usd", options.budget_usd);
    field("protected_paths", options.protected_paths);
    field("approve_plan", options.approve_plan);
    field("pull_request", options.pull_request);
    field("questions", options.questions);
    field("assignee", options.assignee);
    field("priority", options.priority);
}

void fields(Is<LoopOptions> auto& loop, const auto& field) {
    field("completion_promise", loop.completion_promise);
    field("profile", loop.profile);
    field("min_iterations", loop.min_iterations);
    field("max_iterations", loop.max_iterations);
    field("soft_budget", loop.soft_budget);
}

void fields(Is<JobTries> auto& tries, const auto& field) {
    field("fetches", tries.fetches);
    field("base_checks", tries.base_checks);
    field("plans", tries.plans);
    field("goal_checks", tries.goal_checks);
    field("pushes", tries.pushes);
    field("interruptions", tries.interruptions);
}

void fields(Is<Job> auto& job, const auto& field) {
    field("mode", job.mode);
    field("body", job.body);
    field("repo", job.repo);
    field("after", job.after);
    field("acceptance_criteria", job.acceptance_criteria);
    field("priority", job.priority);
    field("options", job.options);
    field("loop", job.loop);
    field("stage", job.stage);

    field("why", job.why);
    field("tries", job.tries);
    field("obstacle", job.branch.obstacle);
    field("repairs", job.goal.repairs);
    field("plan_approved", job.review.plan_approved);
    field("cap", job.cap);
    field("branch", job.branch.name);
    field("base_branch", job.branch.base_name);
    field("base", job.branch.base);
    field("tip", job.branch.tip);
    field("verified", job.branch.verified);
    field("goal_checked", job.goal.checked);
    field("goal_met", job.goal.met);
    field("approved", job.review.approved);
    field("pushed", job.branch.pushed);
    field("reopened", job.review.reopened);
    field("merged", job.review.merged);
    field("stacked", job.branch.stacked);
    field("pull_request_url", job.review.pull_request_url);
    field("notes", job.review.notes);
    field("left_out", job.review.left_out);
    field("unchanged", job.review.unchanged);
    field("created_at", job.created_at);
    field("not_before", job.not_before);
}

void fields(Is<FollowUp> auto& follow_up, const auto& field) {
    field("children", follow_up.children);
    field("run_again", follow_up.run_again);
}

void fields(Is<Candidate> auto& candidate, const auto& field) {
    field("onto", candidate.onto);
    field("commit", candidate.commit);
    field("failed_checks", candidate.failed_checks);
    field("passed", candidate.passed);
}

void fields(Is<Landing> auto& landing, const auto& field) {
    field("follow_up", landing.follow_up);
    field("candidate", landing.candidate);
}

void fields(Is<Incoming> auto& incoming, const auto& field) {
    field("commit", incoming.commit);
    field("is_base", incoming.is_base);
}

void fields(Is<Lead> auto& lead, const auto& field) {
    field("progress", lead.progress);
    field("feedback", lead.feedback);
    field("iterations", lead.iterations);
    field("idle_iterations", lead.idle_iterations);
}

/// The phase itself comes from the row's columns, and a landing has a row of its own.
void phase_fields(Is<Phase> auto& phase, const auto& field) {
    if (auto* ready = std::get_if<phase::Ready>(&phase)) {
        field("finished_run", ready->finished_run);
    } else if (auto* blocked = std::get_if<phase::Blocked>(&phase)) {
        field("finished_run", blocked->finished_run);
        field("ends_with_new_settings", blocked->ends_with_new_settings);
    }
}

void fields(Is<Task> auto& task, const auto& field) {
    field("origin", task.origin);
    field("body", task.body);
    field("priority", task.priority);
    field("acceptance_criteria", task.acceptance_criteria);
    field("files", task.files);
    field("artifacts", task.artifacts);
    phase_fields(task.phase, field);
    field("why", task.why);
    field("summary", task.report.summary);
    field("notes", task.report.notes);
    field("left_out", task.work.left_out);
    field("sent_back", task.work.sent_back);
    field("assumptions", task.report.assumptions);
    field("cap", task.cap);
    field("refusals", task.report.refusals);
    field("lands", task.lands);
    field("iteration", task.latest_run);
    field("batch", task.batch);
    field("lead", task.lead);
    field("decided_alone", task.report.decided_alone);
    field("strikes", task.tries.strikes);
    field("conflict_count", task.tries.conflicts);
    field("rounds", task.tries.rounds);
    field("runs", task.tries.free_runs);

    field("interruptions", task.tries.interruptions);

    field("work", task.work.head);
    field("set_aside", task.work.set_aside);
    field("merge", task.work.incoming);
    field("landed", task.work.landed);
    field("conflicts", task.work.conflicts);

    field("created_at", task.created_at);
    field("changed_at", task.changed_at);
    field("not_before", task.not_before);
}

void fields(Is<Attempt> auto& attempt, const auto& field) {
    field("number", attempt.number);
    field("runtime", attempt.runtime);
    field("model", attempt.model);
    field("token", attempt.token);
    field("command", attempt.command);
    field("commit", attempt.commit);
    field("stop", attempt.stop);
    field("deadline", attempt.deadline);
    field("time_limit", attempt.time_limit);
    field("finished_at", attempt.finished_at);
    field("exit_code", attempt.exit_code);
    field("outcome", attempt.outcome);
    field("reason", attempt.reason);
    field("summary", attempt.summary);
    field("output_tail", attempt.output_tail);
    field("message", attempt.message);
    field("spawned", attempt.spawned);
    field("heard", attempt.heard);
    field("notes_passed", attempt.notes_passed);
    field("unstored", attempt.unstored);
    field("stored", attempt.stored);
    field("changed", attempt.changed);
}

} // namespace loops::board
