#pragma once

// The members that each `detail` column holds, under their own names. Renaming one takes a migration.

#include "model/attempt.h"
#include "model/job.h"
#include "model/task.h"

#include <boost/describe.hpp>

namespace loops::inline model {

BOOST_DESCRIBE_STRUCT(Cap, (), (usd, tokens))
BOOST_DESCRIBE_STRUCT(Action, (), (kind, card, value))
BOOST_DESCRIBE_STRUCT(Hold, (), (reason, remedy, kind, is_fault))

BOOST_DESCRIBE_STRUCT(LimitOverrides, (), (image, memory, cpus, disk, timeout, pids, idle, grace, log))
BOOST_DESCRIBE_STRUCT(JobOptions, (),
                      (base_branch, branch, setup, verify, until, fix_verify, sandbox, env, allow, budget_usd,
                       protected_paths, approve_plan, pull_request, questions, assignee, priority))
BOOST_DESCRIBE_STRUCT(LoopOptions, (),
                      (completion_promise, profile, min_iterations, max_iterations, soft_budget))
BOOST_DESCRIBE_STRUCT(JobTries, (), (fetches, base_checks, plans, goal_checks, pushes, interruptions))
BOOST_DESCRIBE_STRUCT(JobBranch, (), (name, base_name, stacked, base, tip, verified, pushed, obstacle))
BOOST_DESCRIBE_STRUCT(Goal, (), (checked, met, repairs))
BOOST_DESCRIBE_STRUCT(JobReview, (),
                      (plan_approved, approved, reopened, pull_request_url, notes, left_out, unchanged,
                       merged))
BOOST_DESCRIBE_STRUCT(Job, (),
                      (mode, body, repo, after, acceptance_criteria, priority, options, loop, cap, stage, why,
                       not_before, tries, branch, goal, review, created_at))

BOOST_DESCRIBE_STRUCT(TaskSpec, (),
                      (title, body, assignee, priority, depends_on, acceptance_criteria, files, artifacts,
                       loose))
BOOST_DESCRIBE_STRUCT(FollowUp, (), (children, run_again))
BOOST_DESCRIBE_STRUCT(Candidate, (), (onto, commit, failed_checks, passed))
BOOST_DESCRIBE_STRUCT(Landing, (), (follow_up, candidate))
BOOST_DESCRIBE_STRUCT(LeftOut, (), (path, reason))
BOOST_DESCRIBE_STRUCT(Conflict, (), (path, detail))
BOOST_DESCRIBE_STRUCT(Incoming, (), (commit, is_base))
BOOST_DESCRIBE_STRUCT(TaskTries, (), (strikes, conflicts, rounds, free_runs, interruptions))
BOOST_DESCRIBE_STRUCT(TaskWork, (), (head, set_aside, incoming, conflicts, landed, left_out, sent_back))
BOOST_DESCRIBE_STRUCT(TaskReport, (), (summary, notes, assumptions, decided_alone, refusals))
BOOST_DESCRIBE_STRUCT(Lead, (), (progress, feedback, iterations, idle_iterations))
BOOST_DESCRIBE_STRUCT(Task, (),
                      (origin, body, priority, acceptance_criteria, files, artifacts, lands, batch, cap,
                       phase, why, not_before, latest_run, tries, work, report, lead, created_at, changed_at))

BOOST_DESCRIBE_STRUCT(Attempt, (),
                      (number, runtime, model, token, command, commit, stop, deadline, time_limit,
                       finished_at, exit_code, outcome, reason, summary, output_tail, message, spawned, heard,
                       notes_passed, unstored, stored, changed))

namespace phase {
BOOST_DESCRIBE_STRUCT(Ready, (), (finished_run))
BOOST_DESCRIBE_STRUCT(Blocked, (), (finished_run, ends_with_new_settings))
} // namespace phase

} // namespace loops::inline model
