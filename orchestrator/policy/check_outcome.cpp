// The outcome of an attempt that ran `verify` or `until`.

#include "policy/faults.h"
#include "policy/job_outcome.h"
#include "policy/landing_outcome.h"
#include "policy/outcome.h"

namespace loops::policy {
namespace {

void record_check(Hearing& hearing, const std::string& subject) {
    const Evidence& evidence = hearing.evidence;
    if (evidence.exited_well()) {
        hearing.attempt.outcome = Outcome::done;
    } else {
        hearing.attempt.outcome = evidence.was_interrupted() ? Outcome::interrupted : Outcome::failed;
        hearing.attempt.reason = failure_reason(subject, evidence);
    }
}

/// Code under test that kills its own sandbox looks like a reboot, but reboots do not go on and on.
bool keeps_being_lost(const Hearing& hearing) {
    constexpr int most_in_a_row = 8;
    const Task* task = hearing.work.task(hearing.attempt.task);
    return hearing.attempt.outcome == Outcome::interrupted && hearing.evidence.end == End::lost &&
           (task != nullptr ? task->interruptions : hearing.work.job.interruptions) + 1 >= most_in_a_row;
}

std::string lost_reason(const std::string& check) {
    return "the sandbox of " + check +
           " is ended from outside every time; does it kill processes that are not its own?";
}

void judge_base_check(Hearing& hearing, Job job) {
    const Attempt& attempt = hearing.attempt;
    if (attempt.outcome == Outcome::done) {
        job.verified = attempt.command.empty() ? "" : attempt.commit;
        hearing.changes.save(past_base_check(job));
    } else if (job.strikes++ < hearing.moment.config.settings.verify_reruns) {
        hearing.changes.save(job);
    } else {
        const Incident* refusal = hearing.evidence.incident(IncidentKind::refused_host);
        Explanation why{"on the base, before any change, " + attempt.reason, command_for("retry", job.id)};
        if (refusal != nullptr) {
            why = {why.reason + "; " + refusal->why.reason, refusal->why.command};
        } else if (hearing.evidence.end == End::exited && !attempt.command.empty()) {
            why.reason += ". If the job is to make it pass: " + why.command + " --fix-verify";
        }
        hearing.changes.save(blocked(job, JobHold::base_check, why));
    }
}

void judge_goal_check(Hearing& hearing, Job job) {
    job.goal_met = hearing.attempt.outcome == Outcome::done;
    // On the base it is expected to fail, so there is nothing to suspect of being flaky.
    if (job.goal_met || job.tip == job.base ||
        job.strikes++ >= hearing.moment.config.settings.verify_reruns) {
        job.goal_checked = hearing.attempt.commit;
        job.strikes = 0;
    }
    hearing.changes.save(job);
}

} // namespace

void judge_verify(Hearing& hearing, Task task) {
    if (task.phase != Phase::verifying) {
        return;
    }
    record_check(hearing, "`verify`");
    const Settings& settings = hearing.moment.config.settings;
    const Attempt& attempt = hearing.attempt;
    if (attempt.outcome == Outcome::done) {
        Job job = hearing.work.job;
        job.verified = attempt.command.empty() ? job.verified : attempt.commit;
        task.phase = Phase::advancing;
        hearing.changes.save(job);
        hearing.changes.save(task);
    } else if (keeps_being_lost(hearing)) {
        hearing.changes.save(
            blocked(task, TaskHold::limit, {lost_reason("`verify`"), command_for("retry", task.id)}));
    } else if (is_lasting(hearing.evidence, task.interruptions + 1, settings)) {
        hearing.changes.save(blocked_by_fault(task, attempt.reason));
    } else if (attempt.outcome == Outcome::interrupted) {
        task.why = passing_fault(attempt.reason);
        task.not_before = retry_time(++task.interruptions, settings, hearing.moment.now);
        hearing.changes.save(task);
    } else if (task.failed_checks++ < settings.verify_reruns) {
        hearing.changes.save(task);
    } else if (task.returned.empty() && !task.run_again) {
        strike(hearing, task, std::string(attempt.reason));
    } else {
        // A checker's failing test stays on its branch, and its children get it as a patch.
        task.candidate.clear();
        finish_run(hearing.moment, hearing.work.job, task, hearing.changes);
    }
}

void judge_job_check(Hearing& hearing) {
    Job job = hearing.work.job;
    const bool on_base = hearing.attempt.kind == AttemptKind::base_check;
    record_check(hearing, on_base ? "`verify`" : "`until`");
    const Settings& settings = hearing.moment.config.settings;
    job.interruptions = hearing.attempt.outcome == Outcome::interrupted ? job.interruptions + 1 : 0;
    if (keeps_being_lost(hearing)) {
        hearing.changes.save(
            blocked(job, on_base ? JobHold::base_check : JobHold::goal,
                    {lost_reason(on_base ? "`verify`" : "`until`"), command_for("retry", job.id)}));
    } else if (is_lasting(hearing.evidence, job.interruptions, settings)) {
        hearing.changes.save(blocked_by_fault(job, hearing.attempt.reason));
    } else if (hearing.attempt.outcome == Outcome::interrupted) {
        job.why = passing_fault(hearing.attempt.reason);
        job.not_before = retry_time(job.interruptions, settings, hearing.moment.now);
        hearing.changes.save(job);
    } else if (on_base) {
        judge_base_check(hearing, job);
    } else {
        judge_goal_check(hearing, job);
    }
}

} // namespace loops::policy
