#include "policy/gate/landing_outcome.h"

#include "policy/gate/findings.h"
#include "policy/gate/rules.h"
#include "policy/job/goal_loop.h"
#include "policy/schedule/new_tasks.h"

namespace loops::policy {
namespace {

/// The task, if it is first in its job's queue and still at the step that an effect was started for.
const Task* lander_at(const JobWork* work, const TaskId& id, Step step) {
    const Task* first = work == nullptr ? nullptr : next_to_land(*work);
    return first != nullptr && first->id == id && first->step() == step ? first : nullptr;
}

/// What was known of the old tip gives way to what is known of the candidate.
void move_gate(const Facts& facts, Job& job, const Task& task, const Candidate& candidate) {
    JobGate& gate = job.gate;
    gate.reference = reference_of(job);
    if (!candidate.green_run.empty()) {
        gate.verify.tip = candidate.tests;
        gate.verify.named_by = candidate.green_run;
    }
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
    task.work.changed_checks.clear();
    task.work.incoming.reset();
    task.work.conflicts.clear();
    task.tries.conflicts = 0;
    finish_run(facts, job, std::move(task), landing.follow_up, changes,
               landing.candidate ? "landed as " + job.branch.tip.substr(0, 10) : "");
}

} // namespace

const Task* next_to_land(const JobWork& work) {
    const Task* first = nullptr;
    for (const Task& task : work.tasks) {
        if (task.landing() != nullptr &&
            (first == nullptr || task.landing()->serial < first->landing()->serial)) {
            first = &task;
        }
    }
    return first;
}

Changes after_merge(const Facts& facts, const JobId& job, const TaskId& id, const MergeOutcome& merged) {
    Changes changes;
    const JobWork* work = facts.job(job);
    const Task* waiting = lander_at(work, id, Step::waiting_to_land);
    if (waiting == nullptr || work->job.branch.tip != merged.candidate.onto) {
        return changes;
    }
    Task task = *waiting;
    if (!merged.conflicts.empty()) {
        Strings paths(merged.conflicts.size());
        std::ranges::transform(merged.conflicts, paths.begin(), &Conflict::path);
        note_conflicts(task, merged.conflicts);
        changes.save(
            after_conflict(task, "its work conflicts with the job's branch in " + one_line(join(paths, ", ")),
                           facts.config.settings));
    } else if (merged.candidate.commit == merged.candidate.onto) {
        finish_landed(facts, work->job, task, changes);
    } else if (const auto& finding = merged.candidate.audit.finding) {
        refuse_landing(facts, work->job, task, *finding, changes);
    } else {
        Candidate& candidate = std::get<Landing>(task.phase).candidate.emplace(merged.candidate);
        candidate.passed = check_command(Check::verify, facts.config.options_for(work->job)).empty();
        changes.save(task);
    }
    return changes;
}

Changes after_advance(const Facts& facts, const JobId& job_id, const TaskId& id) {
    Changes changes;
    const JobWork* work = facts.job(job_id);
    if (const Task* advancing = lander_at(work, id, Step::advancing)) {
        finish_landed(facts, work->job, *advancing, changes);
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

Task after_conflict(Task task, const std::string& reason, const Settings& settings) {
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
