// The outcome of an attempt that ran `verify` or `until`.

#include "policy/attempt/outcome.h"
#include "policy/gate/candidate_outcome.h"
#include "policy/gate/cold_run.h"
#include "policy/gate/probe_outcome.h"
#include "policy/gate/tip_audit.h"
#include "policy/job/job_outcome.h"
#include "policy/schedule/faults.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

std::string subject_of(const Attempt& attempt) { return fmt::format("`{}`", name_of(attempt.check())); }

/// A run that reports a failure has failed, whatever its exit code.
void record_check(Judgement& judgement) {
    const Evidence& evidence = judgement.evidence;
    Attempt& attempt = judgement.attempt;
    attempt.tests = evidence.tests;
    if (!evidence.exited_well()) {
        attempt.outcome = evidence.was_interrupted() ? Outcome::interrupted : Outcome::failed;
        attempt.reason = failure_reason(subject_of(attempt), evidence);
    } else if (evidence.tests.failed > 0 &&
               guards_checks(judgement.facts.config.options_for(judgement.work.job))) {
        attempt.outcome = Outcome::failed;
        attempt.reason = fmt::format(
            "{} exited with code 0, but {} reported that {} failed{}{}", subject_of(attempt),
            evidence.tests.runner, count_of(static_cast<std::size_t>(evidence.tests.failed), "test"),
            evidence.tests.failures.empty() ? "" : ": ", one_line(join(evidence.tests.failures, ", ")));
    } else {
        attempt.outcome = Outcome::done;
    }
}

/// Code under test that kills its own sandbox looks like a reboot, but reboots do not go on and on.
bool keeps_being_lost(const Judgement& judgement) {
    constexpr int most_in_a_row = 8;
    const Task* task = judgement.work.task(judgement.attempt.task);
    return judgement.attempt.outcome == Outcome::interrupted && judgement.evidence.end == End::lost &&
           (task != nullptr ? task->tries.interruptions : judgement.work.job.tries.interruptions) + 1 >=
               most_in_a_row;
}

void note_base_run(Job& job, const Attempt& run) {
    CheckRecord& record = job.gate.of(run.check());
    note_run(record, run);
    record.base = run.tests;
    // A stacked job is held to checks from before its base.
    record.held_to = reference_of(job).commit == run.commit ? run.tests.passed + run.tests.failed : 0;
}

void judge_base_check(Judgement& judgement, Job job) {
    const Attempt& attempt = judgement.attempt;
    if (attempt.outcome == Outcome::done) {
        job.branch.verified = attempt.command.empty() ? "" : attempt.commit;
        job.gate.flaky = job.gate.flaky || job.tries.base_checks > 0;
        note_base_run(job, attempt);
        judgement.changes.save(past_base_check(job));
    } else if (job.tries.base_checks++ < judgement.facts.config.settings.verify_reruns) {
        judgement.changes.save(job);
    } else {
        const Incident* refusal = judgement.evidence.incident(IncidentKind::refused_host);
        const bool may_become_goal =
            refusal == nullptr && judgement.evidence.end == End::exited && !attempt.command.empty();
        judgement.changes.save(
            blocked(job, holds::with_refusals(holds::base_check(job, attempt.reason, may_become_goal),
                                              refusal, nullptr)));
    }
}

void judge_goal_check(Judgement& judgement, Job job) {
    const Attempt& attempt = judgement.attempt;
    job.goal.met = attempt.outcome == Outcome::done;
    if (attempt.commit == job.branch.base) {
        note_base_run(job, attempt);
    } else if (job.goal.met) {
        note_run(job.gate.until, attempt);
    }
    // On the base it is expected to fail, so there is nothing to suspect of being flaky.
    if (job.goal.met || job.branch.tip == job.branch.base ||
        job.tries.goal_checks++ >= judgement.facts.config.settings.verify_reruns) {
        job.goal.checked = attempt.commit;
        job.tries.goal_checks = 0;
    }
    judgement.changes.save(job);
}

void judge_tip_probe(Judgement& judgement, Job job) {
    if (job.gate.state == TipState::probing && is_next(judgement.attempt, job.gate.audit)) {
        take_probe(judgement, job.gate.audit, job.gate, has_open_declaration(job));
        job = job.gate.audit.questions.empty() ? audited(job, judgement.facts.config.options_for(job)) : job;
    }
    judgement.changes.save(job);
}

} // namespace

void judge_verify(Judgement& judgement, Task task) {
    const Candidate* candidate = task.candidate();
    const bool is_awaited =
        candidate != nullptr &&
        (judgement.attempt.probe
             ? candidate->standing == Standing::probing && is_next(judgement.attempt, candidate->audit)
             : candidate->standing == Standing::testing && candidate->commit == judgement.attempt.commit);
    if (!is_awaited) {
        return;
    }
    record_check(judgement);
    const Settings& settings = judgement.facts.config.settings;
    const Attempt& attempt = judgement.attempt;
    if (keeps_being_lost(judgement)) {
        judgement.changes.save(blocked(task, holds::lost_check(HoldKind::limit, task.id, "`verify`")));
    } else if (is_lasting(judgement.evidence, task.tries.interruptions + 1, settings)) {
        judgement.changes.save(blocked_by_fault(task, attempt.reason, true));
    } else if (attempt.outcome == Outcome::interrupted) {
        task.why = holds::interrupted(attempt.reason);
        task.not_before = retry_time(++task.tries.interruptions, settings, judgement.facts.now);
        judgement.changes.save(task);
    } else if (attempt.probe) {
        judge_landing_probe(judgement, std::move(task));
    } else if (attempt.outcome == Outcome::done) {
        judge_green_run(judgement, std::move(task));
    } else {
        judge_red_run(judgement, std::move(task));
    }
}

void judge_job_check(Judgement& judgement) {
    Job job = judgement.work.job;
    const Attempt& attempt = judgement.attempt;
    record_check(judgement);
    const Settings& settings = judgement.facts.config.settings;
    job.tries.interruptions = attempt.outcome == Outcome::interrupted ? job.tries.interruptions + 1 : 0;
    if (keeps_being_lost(judgement)) {
        const HoldKind later = attempt.kind == AttemptKind::goal_check ? HoldKind::goal : HoldKind::checks;
        judgement.changes.save(blocked(
            job, holds::lost_check(attempt.kind == AttemptKind::base_check ? HoldKind::base_check : later,
                                   job.id, subject_of(attempt))));
    } else if (is_lasting(judgement.evidence, job.tries.interruptions, settings)) {
        judgement.changes.save(blocked_by_fault(job, attempt.reason));
    } else if (attempt.outcome == Outcome::interrupted) {
        job.why = holds::interrupted(attempt.reason);
        job.not_before = retry_time(job.tries.interruptions, settings, judgement.facts.now);
        judgement.changes.save(job);
    } else if (attempt.probe) {
        judge_tip_probe(judgement, job);
    } else if (attempt.kind == AttemptKind::base_check) {
        judge_base_check(judgement, job);
    } else if (attempt.kind == AttemptKind::verify) {
        judge_cold_run(judgement, job);
    } else {
        judge_goal_check(judgement, job);
    }
}

} // namespace loops::policy
