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

void fields(Is<Explanation> auto& why, const auto& field) {
    field("reason", why.reason);
    field("command", why.command);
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
    field("hold", job.hold);
    field("why", job.why);
    field("strikes", job.strikes);
    field("interruptions", job.interruptions);
    field("repairs", job.repairs);
    field("plan_approved", job.plan_approved);
    field("cap", job.cap);
    field("branch", job.branch);
    field("base_branch", job.base_branch);
    field("base", job.base);
    field("tip", job.tip);
    field("verified", job.verified);
    field("goal_checked", job.goal_checked);
    field("goal_met", job.goal_met);
    field("approved", job.approved);
    field("pushed", job.pushed);
    field("reopened", job.reopened);
    field("merged", job.merged);
    field("stacked", job.stacked);
    field("pull_request_url", job.pull_request_url);
    field("notes", job.notes);
    field("left_out", job.left_out);
    field("unchanged", job.unchanged);
    field("created_at", job.created_at);
    field("not_before", job.not_before);
}

void fields(Is<Task> auto& task, const auto& field) {
    field("origin", task.origin);
    field("body", task.body);
    field("priority", task.priority);
    field("acceptance_criteria", task.acceptance_criteria);
    field("files", task.files);
    field("artifacts", task.artifacts);
    field("hold", task.hold);
    field("why", task.why);
    field("summary", task.summary);
    field("notes", task.notes);
    field("left_out", task.left_out);
    field("sent_back", task.sent_back);
    field("assumptions", task.assumptions);
    field("cap", task.cap);
    field("refusals", task.refusals);
    field("lands", task.lands);
    field("iteration", task.iteration);
    field("batch", task.batch);
    field("progress", task.progress);
    field("feedback", task.feedback);
    field("strikes", task.strikes);
    field("conflict_count", task.conflict_count);
    field("rounds", task.rounds);
    field("runs", task.runs);
    field("failed_checks", task.failed_checks);
    field("interruptions", task.interruptions);
    field("at_job_cap", task.at_job_cap);
    field("work", task.work);
    field("set_aside", task.set_aside);
    field("incoming", task.incoming);
    field("moves_base", task.moves_base);
    field("candidate", task.candidate);
    field("landed", task.landed);
    field("conflicts", task.conflicts);
    field("run_again", task.run_again);
    field("returned", task.returned);
    field("resumes_landing", task.resumes_landing);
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
