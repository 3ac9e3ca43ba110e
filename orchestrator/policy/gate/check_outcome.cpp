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
           (task != nullptr ? task->interruptions : judgement.work.job.interruptions) + 1 >= most_in_a_row;
}

std::string lost_reason(const std::string& check) {
    return "the sandbox of " + check +
           " is ended from outside every time; does it kill processes that are not its own?";
}

void judge_base_check(Judgement& judgement, Job job) {
    const Attempt& attempt = judgement.attempt;
    if (attempt.outcome == Outcome::done) {
        job.verified = attempt.command.empty() ? "" : attempt.commit;
        judgement.changes.save(past_base_check(job));
    } else if (job.strikes++ < judgement.facts.config.settings.verify_reruns) {
        judgement.changes.save(job);
    } else {
        const Incident* refusal = judgement.evidence.incident(IncidentKind::refused_host);
        Explanation why{"on the base, before any change, " + attempt.reason, command_for("retry", job.id)};
        if (refusal != nullptr) {
            why = {why.reason + "; " + refusal->why.reason, refusal->why.command};
        } else if (judgement.evidence.end == End::exited && !attempt.command.empty()) {
            why.reason += ". If the job is to make it pass: " + why.command + " --fix-verify";
        }
        judgement.changes.save(blocked(job, JobHold::base_check, why));
    }
}

void judge_goal_check(Judgement& judgement, Job job) {
    job.goal_met = judgement.attempt.outcome == Outcome::done;
    // On the base it is expected to fail, so there is nothing to suspect of being flaky.
    if (job.goal_met || job.tip == job.base ||
        job.strikes++ >= judgement.facts.config.settings.verify_reruns) {
        job.goal_checked = judgement.attempt.commit;
        job.strikes = 0;
    }
    judgement.changes.save(job);
}

} // namespace

void judge_verify(Judgement& judgement, Task task) {
    if (task.phase != Phase::verifying) {
        return;
    }
    record_check(judgement, "`verify`");
    const Settings& settings = judgement.facts.config.settings;
    const Attempt& attempt = judgement.attempt;
    if (attempt.outcome == Outcome::done) {
        Job job = judgement.work.job;
        job.verified = attempt.command.empty() ? job.verified : attempt.commit;
        task.phase = Phase::advancing;
        judgement.changes.save(job);
        judgement.changes.save(task);
    } else if (keeps_being_lost(judgement)) {
        judgement.changes.save(
            blocked(task, TaskHold::limit, {lost_reason("`verify`"), command_for("retry", task.id)}));
    } else if (is_lasting(judgement.evidence, task.interruptions + 1, settings)) {
        judgement.changes.save(blocked_by_fault(task, attempt.reason));
    } else if (attempt.outcome == Outcome::interrupted) {
        task.why = passing_fault(attempt.reason);
        task.not_before = retry_time(++task.interruptions, settings, judgement.facts.now);
        judgement.changes.save(task);
    } else if (task.failed_checks++ < settings.verify_reruns) {
        judgement.changes.save(task);
    } else if (task.returned.empty() && !task.run_again) {
        strike(judgement, task, std::string(attempt.reason));
    } else {
        // A checker's failing test stays on its branch, and its children get it as a patch.
        task.candidate.clear();
        finish_run(judgement.facts, judgement.work.job, task, judgement.changes);
    }
}

void judge_job_check(Judgement& judgement) {
    Job job = judgement.work.job;
    const bool on_base = judgement.attempt.kind == AttemptKind::base_check;
    record_check(judgement, on_base ? "`verify`" : "`until`");
    const Settings& settings = judgement.facts.config.settings;
    job.interruptions = judgement.attempt.outcome == Outcome::interrupted ? job.interruptions + 1 : 0;
    if (keeps_being_lost(judgement)) {
        judgement.changes.save(
            blocked(job, on_base ? JobHold::base_check : JobHold::goal,
                    {lost_reason(on_base ? "`verify`" : "`until`"), command_for("retry", job.id)}));
    } else if (is_lasting(judgement.evidence, job.interruptions, settings)) {
        judgement.changes.save(blocked_by_fault(job, judgement.attempt.reason));
    } else if (judgement.attempt.outcome == Outcome::interrupted) {
        job.why = passing_fault(judgement.attempt.reason);
        job.not_before = retry_time(job.interruptions, settings, judgement.facts.now);
        judgement.changes.save(job);
    } else if (on_base) {
        judge_base_check(judgement, job);
    } else {
        judge_goal_check(judgement, job);
    }
}

} // namespace loops::policy
