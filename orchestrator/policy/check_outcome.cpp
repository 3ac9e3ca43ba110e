// The outcome of an attempt that ran `verify` or `until`.

#include "policy/job_outcome.h"
#include "policy/landing_outcome.h"
#include "policy/outcome.h"

namespace loops::policy {
namespace {

void record_check(Trial& trial, const std::string& subject) {
    const Evidence& evidence = trial.evidence;
    if (evidence.exited_well()) {
        trial.attempt.outcome = Outcome::done;
    } else {
        trial.attempt.outcome = evidence.was_interrupted() ? Outcome::interrupted : Outcome::failed;
        trial.attempt.reason = failure_reason(subject, evidence);
    }
}

/// Code under test that kills its own sandbox looks like a reboot, but reboots do not go on and on.
bool keeps_being_lost(const Trial& trial) {
    constexpr int most_in_a_row = 8;
    const Task* task = trial.work.task(trial.attempt.task);
    return trial.attempt.outcome == Outcome::interrupted && trial.evidence.end == End::lost &&
           (task != nullptr ? task->interruptions : trial.work.job.strikes) + 1 >= most_in_a_row;
}

std::string lost_reason(const std::string& check) {
    return "the sandbox of " + check +
           " is ended from outside every time; does it kill processes that are not its own?";
}

void judge_base_check(Trial& trial, Job job) {
    const Attempt& attempt = trial.attempt;
    if (attempt.outcome == Outcome::done) {
        job.verified = attempt.command.empty() ? "" : attempt.commit;
        trial.changes.save(past_base_check(job));
    } else if (job.strikes++ < trial.moment.config.settings.verify_reruns) {
        trial.changes.save(job);
    } else {
        const Incident* refusal = trial.evidence.incident(IncidentKind::refused_host);
        Explanation why{"on the base, before any change, " + attempt.reason, command_for("retry", job.id)};
        if (refusal != nullptr) {
            why = {why.reason + "; " + refusal->why.reason, refusal->why.command};
        }
        trial.changes.save(blocked(job, JobHold::base_check, why));
    }
}

void judge_goal_check(Trial& trial, Job job) {
    job.goal_met = trial.attempt.outcome == Outcome::done;
    // On the base it is expected to fail, so there is nothing to suspect of being flaky.
    if (job.goal_met || job.tip == job.base || job.strikes++ >= trial.moment.config.settings.verify_reruns) {
        job.goal_checked = trial.attempt.commit;
        job.strikes = 0;
    }
    trial.changes.save(job);
}

} // namespace

void judge_verify(Trial& trial, Task task) {
    if (task.phase != Phase::verifying) {
        return;
    }
    record_check(trial, "`verify`");
    const Settings& settings = trial.moment.config.settings;
    const Attempt& attempt = trial.attempt;
    if (attempt.outcome == Outcome::done) {
        Job job = trial.work.job;
        job.verified = attempt.command.empty() ? job.verified : attempt.commit;
        task.phase = Phase::advancing;
        trial.changes.save(job);
        trial.changes.save(task);
    } else if (keeps_being_lost(trial)) {
        trial.changes.save(
            blocked(task, TaskHold::limit, {lost_reason("`verify`"), command_for("retry", task.id)}));
    } else if (attempt.outcome == Outcome::interrupted) {
        task.why = {attempt.reason, "loops doctor"};
        task.not_before = retry_time(++task.interruptions, settings, trial.moment.now);
        trial.changes.save(task);
    } else if (task.failed_checks++ < settings.verify_reruns) {
        trial.changes.save(task);
    } else if (task.returned.empty() && !task.run_again) {
        strike(trial, task, std::string(attempt.reason));
    } else {
        // A checker's failing test stays on its branch, and its children get it as a patch.
        task.candidate.clear();
        finish_run(trial.moment, trial.work.job, task, trial.changes);
    }
}

void judge_job_check(Trial& trial) {
    Job job = trial.work.job;
    const bool on_base = trial.attempt.kind == AttemptKind::base_check;
    record_check(trial, on_base ? "`verify`" : "`until`");
    if (keeps_being_lost(trial)) {
        trial.changes.save(
            blocked(job, on_base ? JobHold::base_check : JobHold::goal,
                    {lost_reason(on_base ? "`verify`" : "`until`"), command_for("retry", job.id)}));
    } else if (trial.attempt.outcome == Outcome::interrupted) {
        job.why = {trial.attempt.reason, "loops doctor"};
        job.not_before = retry_time(++job.strikes, trial.moment.config.settings, trial.moment.now);
        trial.changes.save(job);
    } else if (on_base) {
        judge_base_check(trial, job);
    } else {
        judge_goal_check(trial, job);
    }
}

} // namespace loops::policy
