#include "policy/gate/cold_run.h"

#include "policy/gate/findings.h"
#include "policy/gate/tip_audit.h"

namespace loops::policy {

bool may_start_warm(const Job& job, const Task* task, const Attempt& attempt) {
    if (job.gate.warm_misses >= JobGate::most_warm_misses) {
        return false;
    }
    switch (attempt.kind) {
    case AttemptKind::agent: return true;
    case AttemptKind::verify:
        return task != nullptr && task->candidate()->failed_checks == 0 && !task->work.incoming;
    case AttemptKind::probe: return attempt.probe.value().warm;
    case AttemptKind::base_check:
    case AttemptKind::goal_check: break;
    }
    return false;
}

void judge_cold_run(Judgement& judgement, Job job) {
    const JobOptions options = judgement.facts.config.options_for(job);
    Attempt& attempt = judgement.attempt;
    JobGate& gate = job.gate;
    if (attempt.commit != job.branch.tip || gate.state == TipState::refused) {
        return;
    }
    const int expected = guards_checks(options) ? tests_of_reference(job, options, Check::verify) : 0;
    auto finding = attempt.outcome == Outcome::done
                       ? missing_tests(Check::verify, attempt.tests, expected, {})
                       : Finding{.kind = FindingKind::fails_cold, .names = attempt.tests.failures};
    if (!finding) {
        gate.owes_cold_run = false;
        gate.flaky = gate.flaky || std::exchange(job.tries.cold_runs, 0) > 0;
        note_run(gate.verify, attempt);
        judgement.changes.save(gate.state == TipState::settled ? audited(job, options) : job);
        return;
    }
    if (attempt.outcome == Outcome::done) {
        attempt.outcome = Outcome::failed;
        attempt.reason = finding_reason(*finding);
    }
    if (job.tries.cold_runs++ >= judgement.facts.config.settings.verify_reruns) {
        finding->output = tail(attempt.output_tail, 3 * kib);
        give_up_warmth(gate); // The repair must be able to see what is wrong.
        gate.audit = {.files = gate.audit.files, .finding = std::move(finding)};
        job = audited(job, options);
    }
    judgement.changes.save(std::move(job));
}

} // namespace loops::policy
