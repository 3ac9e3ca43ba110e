#include "policy/gate/landing_outcome.h"

#include "policy/gate/findings.h"
#include "policy/gate/landing_queue.h"
#include "policy/gate/rules.h"
#include "policy/job/goal_loop.h"
#include "policy/schedule/new_tasks.h"

namespace loops::policy {
namespace {

/// What was known of the old tip gives way to what is known of the candidate.
void move_gate(const Facts& facts, Job& job, const Task& task, const Candidate& candidate) {
    JobGate& gate = job.gate;
    gate.reference = reference_of(job);
    if (!candidate.run.attempt.empty()) {
        job.branch.verified = candidate.commit;
        gate.verify.tip = candidate.run.tests;
        gate.verify.named_by = candidate.run.attempt;
    }
    gate.passed_warm = gate.owes_cold_run = candidate.run.was_warm && !candidate.run.attempt.empty();
    job.tries.cold_runs = 0;
    auto declaration = declaration_of(task, facts.config);
    const bool is_allowed = declaration && declaration->approved;
    const bool changed_checks = candidate.audit.finding || !candidate.audit.files.empty();
    if (declaration && (changed_checks || !is_allowed)) {
        declaration->files = candidate.audit.files;
        declaration->finding = candidate.audit.finding;
        gate.declarations.push_back(*declaration);
    }
    if (is_allowed && changed_checks) {
        add_overlay(job, {candidate.onto, candidate.commit});
    } else if (candidate.audit.finding) {
        move_reference(job, candidate.commit);
    } else if (candidate.overlay) {
        add_overlay(job, *candidate.overlay);
    }
    const bool needs_proof = facts.config.options_for(job).proof == ProofRule::require;
    gate.state = candidate.owes_tip_audit || needs_proof ? TipState::owed : TipState::settled;
    gate.audit = {.is_whole = candidate.audit.is_whole};
    gate.seen_to_fail = candidate.audit.seen_to_fail;
    gate.proof = Proof::untried;
    gate.proving_tests.clear();
    gate.altered.clear();
}

/// The task's work is on the job's branch, or adds nothing to it.
void finish_landed(const Facts& facts, Job job, Task task, Changes& changes) {
    const Landing landing = *task.landing();
    if (landing.candidate) {
        move_gate(facts, job, task, *landing.candidate);
    }
    if (task.work.incoming && task.work.incoming->is_base) {
        job.branch.base = task.work.incoming->commit;
    }
    if (landing.candidate) {
        job.branch.tip = task.work.landed.emplace_back(landing.candidate->commit);
    }
    changes.save(job);
    task.work.head.clear();
    task.report.commit_message.clear();
    task.work.changed_checks.clear();
    task.work.incoming.reset();
    task.work.conflicts.clear();
    task.tries.conflicts = 0;
    finish_run(facts, job, std::move(task), landing.follow_up, changes,
               landing.candidate ? "landed as " + job.branch.tip.substr(0, 10) : "");
}

Task sent_to_resolve(Task task) {
    const std::vector<Conflict> conflicts = task.candidate()->conflicts;
    Strings paths(conflicts.size());
    std::ranges::transform(conflicts, paths.begin(), &Conflict::path);
    note_conflicts(task, conflicts);
    task.work.keeps_place = true;
    return moved(std::move(task), phase::Ready{},
                 {"its work conflicts with the job's branch in " + one_line(join(paths, ", "))});
}

} // namespace

std::optional<Task> task_standing(const Facts& facts, const JobId& job, const TaskId& id, Standing standing) {
    const JobWork* work = facts.job(job);
    const Task* task = work == nullptr ? nullptr : work->task(id);
    return task != nullptr && stands_as(*task, standing) ? std::optional(*task) : std::nullopt;
}

Changes after_merge(const Facts& facts, const JobId& job, const TaskId& id, const MergeOutcome& merged) {
    Changes changes;
    auto task = task_standing(facts, job, id, Standing::merging);
    if (!task || task->candidate()->onto != merged.candidate.onto) {
        return changes;
    }
    auto& landing = std::get<Landing>(task->phase);
    landing.waits_for = merged.waits_for;
    landing.candidate = merged.waits_for.empty() ? std::optional(merged.candidate) : std::nullopt;
    const Job& owner = facts.job(job)->job;
    if (landing.candidate && landing.candidate->may_land() && landing.candidate->onto == owner.branch.tip &&
        check_command(Check::verify, facts.config.options_for(owner)).empty()) {
        landing.candidate->standing = Standing::passed;
    }
    changes.save(std::move(*task));
    return changes;
}

void leave_queue(const Facts& facts, const Job& job, Task task, Changes& changes) {
    const Landing landing = *task.landing();
    const Candidate& candidate = landing.candidate.value();
    if (candidate.standing == Standing::empty) {
        std::get<Landing>(task.phase).candidate.reset();
        finish_landed(facts, job, std::move(task), changes);
    } else if (candidate.standing == Standing::conflicted) {
        changes.save(sent_to_resolve(std::move(task)));
    } else if (candidate.standing == Standing::sealed) {
        refuse_landing(facts, job, std::move(task), candidate.audit.finding.value(), changes);
    } else if (landing.follow_up.empty()) {
        changes.save(struck(std::move(task), candidate.failure, facts));
    } else {
        // A checker's failing test stays on its branch, and its children get it as a patch.
        finish_run(facts, job, std::move(task), landing.follow_up, changes);
    }
}

Changes after_advance(const Facts& facts, const JobId& job, const TaskId& id) {
    Changes changes;
    if (auto task = task_standing(facts, job, id, Standing::passed)) {
        finish_landed(facts, facts.job(job)->job, std::move(*task), changes);
    }
    return changes;
}

void keep_declaration(const Facts& facts, Job job, Task& task, Changes& changes) {
    job.gate.declarations.push_back(declaration_of(task, facts.config).value());
    job.gate.declarations.back().approved = false;
    job.gate.state = TipState::owed;
    job.gate.audit = {};
    task.work.changed_checks.clear();
    changes.save(std::move(job));
}

void finish_run(const Facts& facts, const Job& job, Task task, const FollowUp& follow_up, Changes& changes,
                const std::string& note) {
    if (follow_up.empty() && task.lead) {
        finish_iteration(job, std::move(task), changes);
        return;
    }
    if (follow_up.empty()) {
        changes.save(moved(std::move(task), phase::Done{}), note);
        return;
    }
    if (follow_up.children.empty()) {
        changes.save(moved(std::move(task), phase::Todo{}), "it asked to run again");
        return;
    }
    auto children = make_tasks(follow_up.children, job, &task, Origin::agent, facts.config, facts.new_id);
    changes.save(moved(std::move(task), phase::Todo{}), "it returned " + count_of(children.size(), "task"));
    for (Task& child : children) {
        changes.save(std::move(child));
    }
}

Task after_failed_resolution(Task task, const std::string& reason, const Settings& settings) {
    if (++task.tries.conflicts < settings.max_conflicts) {
        return moved(std::move(task), phase::Ready{}, {reason});
    }
    return blocked(task, holds::conflicts(task, reason));
}

void note_conflicts(Task& task, const std::vector<Conflict>& conflicts) {
    for (const Conflict& conflict : conflicts) {
        std::erase_if(task.work.conflicts,
                      [&](const Conflict& known) { return known.path == conflict.path; });
        task.work.conflicts.push_back(conflict);
    }
}

} // namespace loops::policy
