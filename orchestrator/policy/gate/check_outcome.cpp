// The outcome of an attempt that ran `verify` or `until`.

#include "policy/attempt/outcome.h"
#include "policy/gate/landing_outcome.h"
#include "policy/job/job_outcome.h"
#include "policy/schedule/faults.h"

namespace loops::policy {
namespace {

void record_check(Judgement& judgement, const std::string& subject) {
    const Evidence& evidence = judgement.evidence;
    if (evidence.exited_well()) {
        judgement.attempt.outcome = Outcome::done;
    } else {
        judgement.attempt.outcome = evidence.was_interrupted() ? Outcome::interrupted : Outcome::failed;
        judgement.attempt.reason = failure_reason(subject, evidence);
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

void judge_base_check(Judgement& judgement, Job job) {
    const Attempt& attempt = judgement.attempt;
    if (attempt.outcome == Outcome::done) {
        job.branch.verified = attempt.command.empty() ? "" : attempt.commit;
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
    job.goal.met = judgement.attempt.outcome == Outcome::done;
    // On the base it is expected to fail, so there is nothing to suspect of being flaky.
    if (job.goal.met || job.branch.tip == job.branch.base ||
        job.tries.goal_checks++ >= judgement.facts.config.settings.verify_reruns) {
        job.goal.checked = judgement.attempt.commit;
        job.tries.goal_checks = 0;
    }
    judgement.changes.save(job);
}

} // namespace

void judge_verify(Judgement& judgement, Task task) {
    if (task.step() != Step::verifying) {
        return;
    }
    auto& [serial, follow_up, candidate] = std::get<Landing>(task.phase);
    record_check(judgement, "`verify`");
    const Settings& settings = judgement.facts.config.settings;
    const Attempt& attempt = judgement.attempt;
    if (attempt.outcome == Outcome::done) {
        Job job = judgement.work.job;
        job.branch.verified = attempt.command.empty() ? job.branch.verified : attempt.commit;
        candidate.value().passed = true;
        judgement.changes.save(job);
        judgement.changes.save(task);
    } else if (keeps_being_lost(judgement)) {
        judgement.changes.save(blocked(task, holds::lost_check(HoldKind::limit, task.id, "`verify`")));
    } else if (is_lasting(judgement.evidence, task.tries.interruptions + 1, settings)) {
        judgement.changes.save(blocked_by_fault(task, attempt.reason, true));
    } else if (attempt.outcome == Outcome::interrupted) {
        task.why = holds::interrupted(attempt.reason);
        task.not_before = retry_time(++task.tries.interruptions, settings, judgement.facts.now);
        judgement.changes.save(task);
    } else if (candidate.value().failed_checks++ < settings.verify_reruns) {
        judgement.changes.save(task);
    } else if (follow_up.empty()) {
        strike(judgement, task, std::string(attempt.reason));
    } else {
        // A checker's failing test stays on its branch, and its children get it as a patch.
        finish_run(judgement.facts, judgement.work.job, task, follow_up, judgement.changes);
    }
}

void judge_job_check(Judgement& judgement) {
    Job job = judgement.work.job;
    const bool on_base = judgement.attempt.kind == AttemptKind::base_check;
    record_check(judgement, on_base ? "`verify`" : "`until`");
    const Settings& settings = judgement.facts.config.settings;
    job.tries.interruptions =
        judgement.attempt.outcome == Outcome::interrupted ? job.tries.interruptions + 1 : 0;
    if (keeps_being_lost(judgement)) {
        judgement.changes.save(blocked(job, holds::lost_check(on_base ? HoldKind::base_check : HoldKind::goal,
                                                              job.id, on_base ? "`verify`" : "`until`")));
    } else if (is_lasting(judgement.evidence, job.tries.interruptions, settings)) {
        judgement.changes.save(blocked_by_fault(job, judgement.attempt.reason));
    } else if (judgement.attempt.outcome == Outcome::interrupted) {
        job.why = holds::interrupted(judgement.attempt.reason);
        job.not_before = retry_time(job.tries.interruptions, settings, judgement.facts.now);
        judgement.changes.save(job);
    } else if (on_base) {
        judge_base_check(judgement, job);
    } else {
        judge_goal_check(judgement, job);
    }
}

} // namespace loops::policy
