#pragma once

// The members that each `detail` column holds, under their own names. Renaming one takes a migration.

#include "model/attempt.h"
#include "model/job.h"
#include "model/task.h"

#include <boost/describe.hpp>

namespace loops::inline model {

BOOST_DESCRIBE_STRUCT(Cap, (), (usd, tokens))
BOOST_DESCRIBE_STRUCT(Action, (), (kind, card, value))
BOOST_DESCRIBE_STRUCT(Hold, (), (reason, remedy, kind, is_fault, awaits_provider))

BOOST_DESCRIBE_STRUCT(TestCounts, (), (runner, passed, failed, errors, skipped, of_packages, failures))
BOOST_DESCRIBE_STRUCT(ReusedCheck, (), (job, took))
BOOST_DESCRIBE_STRUCT(Probe, (), (kind, check, commit, question, least_tests, warm, file, only_lacks_tests))
BOOST_DESCRIBE_STRUCT(Finding, (), (kind, check, names, gone, output))
BOOST_DESCRIBE_STRUCT(Question, (), (probes, red_runs, finding))
BOOST_DESCRIBE_STRUCT(Audit, (), (questions, files, finding, is_whole, seen_to_fail))
BOOST_DESCRIBE_STRUCT(Declaration, (), (task, reason, files, finding, approved, is_inherited))
BOOST_DESCRIBE_STRUCT(Overlay, (), (from, to))
BOOST_DESCRIBE_STRUCT(Reference, (), (commit, overlays))
BOOST_DESCRIBE_STRUCT(CheckRecord, (), (command, base, tip, named_by, held_to, took))
BOOST_DESCRIBE_STRUCT(JobGate, (),
                      (reference, verify, until, declarations, flaky, repairs, warm_misses, passed_warm,
                       owes_cold_run, state, audit, altered, seen_to_fail, proof, proving_tests))

BOOST_DESCRIBE_STRUCT(LimitOverrides, (), (image, memory, cpus, disk, timeout, pids, idle, grace, log))
BOOST_DESCRIBE_STRUCT(PublishedPort, (), (outer, inner))
BOOST_DESCRIBE_STRUCT(Service, (),
                      (name, image, command, env, memory, ready, entrypoint, ports, depends_on, timeout,
                       is_off))
BOOST_DESCRIBE_STRUCT(JobOptions, (),
                      (base_branch, branch, setup, verify, until, fix_verify, sandbox, env, allow, budget_usd,
                       protected_paths, approve_plan, pull_request, questions, assignee, priority,
                       guard_checks, checks, sealed, proof, services, compose_file, follow))
BOOST_DESCRIBE_STRUCT(LoopOptions, (),
                      (completion_promise, profile, min_iterations, max_iterations, soft_budget))
BOOST_DESCRIBE_STRUCT(JobTries, (),
                      (fetches, base_checks, plans, goal_checks, cold_runs, pushes, interruptions))
BOOST_DESCRIBE_STRUCT(JobBranch, (), (name, base_name, stacked, base, tip, verified, pushed, obstacle))
BOOST_DESCRIBE_STRUCT(Goal, (), (checked, met, repairs))
BOOST_DESCRIBE_STRUCT(ChangeSize, (), (files, added, removed))
BOOST_DESCRIBE_STRUCT(JobReview, (),
                      (plan_approved, approved, reopened, pull_request_url, notes, left_out, size, unchanged,
                       merged))
BOOST_DESCRIBE_STRUCT(Description, (), (commit, title, body))
BOOST_DESCRIBE_STRUCT(ReviewRound, (), (task, comments))
BOOST_DESCRIBE_STRUCT(JobRequest, (),
                      (number, base, state, checks, description, is_in_round, rounds, repairs, unanswered))
BOOST_DESCRIBE_STRUCT(JobIssue, (), (number, url, told))
BOOST_DESCRIBE_STRUCT(JobForge, (), (is_watched, request, issue, handled, trouble))
BOOST_DESCRIBE_STRUCT(Job, (),
                      (mode, body, repo, after, acceptance_criteria, priority, options, loop, cap, stage, why,
                       not_before, tries, branch, goal, gate, review, forge, compose_commit, compose_services,
                       created_at))

BOOST_DESCRIBE_STRUCT(TaskSpec, (),
                      (title, body, assignee, priority, depends_on, acceptance_criteria, files, artifacts,
                       loose))
BOOST_DESCRIBE_STRUCT(FollowUp, (), (children, run_again))
BOOST_DESCRIBE_STRUCT(Conflict, (), (path, detail))
BOOST_DESCRIBE_STRUCT(GreenRun, (), (attempt, command, was_warm, tests, tests_gone, tests_skipped))
BOOST_DESCRIBE_STRUCT(Candidate, (),
                      (onto, commit, standing, place_keepers, conflicts, failed_checks, failed_warm, failure,
                       run, audit, gone, tests_removed, linters_removed, needs_probes, owes_tip_audit,
                       overlay))
BOOST_DESCRIBE_STRUCT(Landing, (), (follow_up, candidate, waits_for))
BOOST_DESCRIBE_STRUCT(LeftOut, (), (path, reason))
BOOST_DESCRIBE_STRUCT(Incoming, (), (commit, is_base))
BOOST_DESCRIBE_STRUCT(TaskTries, (), (strikes, conflicts, rounds, free_runs, interruptions, findings))
BOOST_DESCRIBE_STRUCT(TaskWork, (),
                      (head, set_aside, incoming, conflicts, keeps_place, landed, left_out, sent_back,
                       changed_checks))
BOOST_DESCRIBE_STRUCT(TaskReport, (), (summary, commit_message, notes, assumptions, decided_alone, refusals))
BOOST_DESCRIBE_STRUCT(Lead, (), (progress, feedback, iterations, idle_iterations))
BOOST_DESCRIBE_STRUCT(Task, (),
                      (origin, body, priority, acceptance_criteria, files, artifacts, lands, batch, cap,
                       phase, why, not_before, latest_run, tries, work, report, lead, created_at, changed_at))

BOOST_DESCRIBE_STRUCT(Attempt, (),
                      (number, runtime, model, token, command, commit, probe, warm, reused, stop, deadline,
                       time_limit, finished_at, setup_took, exit_code, outcome, reason, summary, output_tail,
                       tests, message, spawned, heard, notes_passed, unstored, stored, changed, memory,
                       has_services))

namespace phase {
BOOST_DESCRIBE_STRUCT(Ready, (), (finished_run))
BOOST_DESCRIBE_STRUCT(Blocked, (), (finished_run, ends_with_new_settings))
} // namespace phase

} // namespace loops::inline model
