#include "policy/gate/candidate_outcome.h"

#include "base/secrets.h"
#include "policy/gate/findings.h"
#include "policy/gate/probe_outcome.h"
#include "policy/gate/rules.h"

namespace loops::policy {
namespace {

/// What the candidate's run lacks against the tip's. Commits from outside may take tests away as they like.
std::optional<Finding> lost_tests(const Judgement& judgement, const Candidate& candidate) {
    const Evidence& evidence = judgement.evidence;
    const JobOptions options = judgement.facts.config.options_for(judgement.work.job);
    if (!guards_checks(options) || candidate.overlay) {
        return std::nullopt;
    }
    Strings names = evidence.tests_skipped;
    std::ranges::copy(evidence.tests_gone, std::back_inserter(names));
    if (auto fewer =
            missing_tests(Check::verify, evidence.tests, tests_of_tip(judgement.work.job, options), names)) {
        return fewer;
    }
    const bool counts_tests = evidence.tests.is_known() && !evidence.tests.of_packages;
    const int gone = counts_tests ? static_cast<int>(evidence.tests_skipped.size()) : candidate.tests_removed;
    return gone == 0
               ? std::nullopt
               : std::optional(Finding{FindingKind::tests_gone, Check::verify, evidence.tests_skipped, gone});
}

/// Lets the candidate go on to its next probe, land, or go back to its agent.
void settle_candidate(Judgement& judgement, Job job, Task task) {
    Candidate& candidate = std::get<Landing>(task.phase).candidate.value();
    Audit& audit = candidate.audit;
    // While probes remain, the audit's finding may yet be cleared by another run.
    const auto finding = audit.finding && audit.probes.empty() ? audit.finding : candidate.gone;
    if (finding && !(finding->may_be_declared() && declaration_of(task, judgement.facts.config))) {
        judgement.attempt.outcome = Outcome::failed;
        judgement.attempt.reason = finding_reason(*finding);
        refuse_landing(judgement.facts, job, std::move(task), *finding, judgement.changes);
        judgement.changes.save(std::move(job));
        return;
    }
    if (audit.probes.empty()) {
        audit.finding = finding;
        candidate.passed = true;
        job.branch.verified = judgement.attempt.command.empty() ? job.branch.verified : candidate.commit;
    }
    judgement.changes.save(std::move(job));
    judgement.changes.save(std::move(task));
}

} // namespace

void judge_green_run(Judgement& judgement, Task task) {
    Candidate& candidate = std::get<Landing>(task.phase).candidate.value();
    Job job = judgement.work.job;
    candidate.gone = lost_tests(judgement, candidate);
    // With no check file changed, a test may skip itself now and then.
    if (candidate.gone && candidate.audit.files.empty() && candidate.failed_checks++ == 0) {
        judgement.attempt.outcome = Outcome::failed;
        judgement.attempt.reason = finding_reason(*candidate.gone);
        judgement.changes.save(std::move(task));
        return;
    }
    job.gate.flaky = job.gate.flaky || (candidate.failed_checks > 0 && !candidate.gone);
    candidate.green_run = judgement.attempt.id;
    candidate.tests = judgement.evidence.tests;
    CheckRecord& record = job.gate.verify;
    if (record.command != masked(judgement.attempt.command)) {
        record = {.command = masked(judgement.attempt.command)};
    }
    record.took =
        std::max<Duration>(record.took, judgement.attempt.finished_at - judgement.attempt.started_at);
    settle_candidate(judgement, std::move(job), std::move(task));
}

void judge_landing_probe(Judgement& judgement, Task task) {
    Candidate& candidate = std::get<Landing>(task.phase).candidate.value();
    Job job = judgement.work.job;
    if (is_next(judgement.attempt, candidate.audit)) {
        take_probe(judgement, candidate.audit, job.gate,
                   declaration_of(task, judgement.facts.config).has_value());
    }
    // Nothing else says how many tests a merge should have.
    if (candidate.overlay && judgement.attempt.probe.value().kind == ProbeKind::old_checks &&
        !candidate.gone) {
        candidate.gone = missing_tests(Check::verify, candidate.tests, judgement.evidence.tests.passed, {});
    }
    settle_candidate(judgement, std::move(job), std::move(task));
}

} // namespace loops::policy
