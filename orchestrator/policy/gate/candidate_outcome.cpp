#include "policy/gate/candidate_outcome.h"

#include "base/secrets.h"
#include "policy/gate/findings.h"
#include "policy/gate/landing_outcome.h"
#include "policy/gate/probe_outcome.h"
#include "policy/gate/rules.h"

namespace loops::policy {
namespace {

/// What the candidate's run lacks against the tip's. Commits from outside may take tests away as they like.
std::optional<Finding> lost_tests(const Job& job, const JobOptions& options, const Candidate& candidate) {
    if (!guards_checks(options) || candidate.overlay) {
        return std::nullopt;
    }
    const GreenRun& run = candidate.run;
    Strings names = run.tests_skipped;
    std::ranges::copy(run.tests_gone, std::back_inserter(names));
    const int expected = tests_to_expect(job.gate, tests_of_tip(job, options), run.was_warm);
    if (auto fewer = missing_tests(Check::verify, run.tests, expected, names)) {
        return fewer;
    }
    if (const Strings& linters = candidate.linters_removed; !linters.empty()) {
        return Finding{FindingKind::tests_gone, Check::verify, linters, static_cast<int>(linters.size())};
    }
    const bool counts_tests = run.tests.is_known() && !run.tests.of_packages;
    const int gone = counts_tests ? static_cast<int>(run.tests_skipped.size()) : candidate.tests_removed;
    return gone == 0
               ? std::nullopt
               : std::optional(Finding{FindingKind::tests_gone, Check::verify, run.tests_skipped, gone});
}

/// Lets the candidate go on to its probes or land. Gives the finding if it goes back to its agent.
std::optional<Finding> settle_candidate(const Facts& facts, Job job, Task task, Changes& changes) {
    Candidate& candidate = *task.candidate();
    Audit& audit = candidate.audit;
    auto finding = audit.finding ? audit.finding : candidate.gone;
    if (finding && !(finding->may_be_declared() && declaration_of(task, facts.config))) {
        refuse_landing(facts, job, std::move(task), *finding, changes);
        changes.save(std::move(job));
        return finding;
    }
    if (candidate.standing == Standing::green && candidate.needs_probes) {
        candidate.standing = Standing::inspecting;
    } else if (!audit.questions.empty()) {
        candidate.standing = Standing::probing;
    } else {
        audit.finding = finding;
        candidate.standing = Standing::passed;
    }
    changes.save(std::move(job));
    changes.save(std::move(task));
    return std::nullopt;
}

void mark_run(Attempt& attempt, const std::optional<Finding>& finding) {
    if (finding) {
        attempt.outcome = Outcome::failed;
        attempt.reason = finding_reason(*finding);
    }
}

} // namespace

std::optional<Finding> weigh_green_run(const Facts& facts, Job job, Task task, Changes& changes) {
    Candidate& candidate = *task.candidate();
    const JobOptions options = facts.config.options_for(job);
    if (candidate.run.command != masked(check_command(Check::verify, options))) {
        candidate.standing = Standing::testing; // The settings have changed since the run began.
        changes.save(std::move(task));
        return std::nullopt;
    }
    candidate.gone = lost_tests(job, options, candidate);
    // A test may skip itself now and then with no check file changed, and a warm run may pass over some.
    if (candidate.gone &&
        (candidate.run.was_warm || (candidate.audit.files.empty() && candidate.failed_checks == 0))) {
        auto finding = candidate.gone;
        ++candidate.failed_checks;
        candidate.failed_warm = candidate.run.was_warm;
        candidate.standing = Standing::testing;
        changes.save(std::move(task));
        return finding;
    }
    if (candidate.failed_checks > 0 && !candidate.gone) {
        job.gate.flaky = job.gate.flaky || candidate.failed_checks > 1 || !candidate.failed_warm;
        job.gate.warm_misses += candidate.failed_warm ? 1 : 0;
    }
    return settle_candidate(facts, std::move(job), std::move(task), changes);
}

void judge_green_run(Judgement& judgement, Task task) {
    const Evidence& evidence = judgement.evidence;
    const Attempt& attempt = judgement.attempt;
    Candidate& candidate = *task.candidate();
    candidate.standing = Standing::green;
    candidate.run = {.attempt = attempt.command.empty() ? AttemptId() : attempt.id,
                     .command = masked(attempt.command),
                     .was_warm = attempt.warm,
                     .tests = evidence.tests,
                     .tests_gone = evidence.tests_gone,
                     .tests_skipped = evidence.tests_skipped};
    Job job = judgement.work.job;
    CheckRecord& record = job.gate.verify;
    if (record.command != masked(attempt.command)) {
        record = {.command = masked(attempt.command)};
    }
    record.took = std::max<Duration>(record.took, attempt.finished_at - attempt.started_at);
    if (candidate.onto == job.branch.tip) {
        mark_run(judgement.attempt,
                 weigh_green_run(judgement.facts, std::move(job), std::move(task), judgement.changes));
    } else {
        judgement.changes.save(std::move(job));
        judgement.changes.save(std::move(task));
    }
}

void judge_red_run(Judgement& judgement, Task task) {
    Attempt& attempt = judgement.attempt;
    Candidate& candidate = *task.candidate();
    candidate.failed_warm = candidate.failed_warm || attempt.warm;
    // A rerun starts cold, so stale output never costs a strike.
    if (candidate.failed_checks++ >= judgement.facts.config.settings.verify_reruns && !attempt.warm) {
        candidate.standing = Standing::failed;
        candidate.failure = failure_hold(judgement.evidence, task.id, attempt.reason);
        attempt.reason = candidate.failure.reason;
    }
    judgement.changes.save(std::move(task));
}

void judge_landing_probe(Judgement& judgement, Task task) {
    Candidate& candidate = *task.candidate();
    Job job = judgement.work.job;
    take_probe(judgement, candidate.audit, job.gate,
               declaration_of(task, judgement.facts.config).has_value());
    // Nothing else says how many tests a merge should have.
    if (candidate.overlay && judgement.attempt.probe.value().kind == ProbeKind::old_checks &&
        !candidate.gone) {
        candidate.gone =
            missing_tests(Check::verify, candidate.run.tests, judgement.evidence.tests.passed, {});
    }
    mark_run(judgement.attempt,
             settle_candidate(judgement.facts, std::move(job), std::move(task), judgement.changes));
}

Changes after_candidate_inspection(const Facts& facts, const JobId& job, const TaskId& id,
                                   const CommitId& commit, const Audit& audit) {
    Changes changes;
    if (auto task = task_standing(facts, job, id, Standing::inspecting);
        task && task->candidate()->commit == commit) {
        task->candidate()->audit = audit;
        settle_candidate(facts, facts.job(job)->job, std::move(*task), changes);
    }
    return changes;
}

} // namespace loops::policy
