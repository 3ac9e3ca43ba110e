#include "policy/gate/probe_outcome.h"

#include "policy/gate/findings.h"
#include "policy/gate/rules.h"

namespace loops::policy {
namespace {

/// A test that fails one run in five is then taken for a cheat less than once in a hundred times.
constexpr int least_reruns = 2;

void next_probe(Question& question) { question.probes.erase(question.probes.begin()); }

void clear(Question& question) { question = {}; }

bool names_all_failures(const TestCounts& tests, const Probe& probe) {
    return tests.failed > 0 && std::ssize(tests.failures) == tests.failed && probe.least_tests > 0 &&
           tests.passed + tests.failed >= probe.least_tests;
}

/// The old tests cannot cover new code, so a floor on coverage fails without the added ones.
bool is_old_checks_green(const Probe& probe, const Evidence& evidence) {
    const bool lacks_coverage =
        probe.only_lacks_tests && evidence.end == End::exited && evidence.tests.passed > 0 &&
        contains_any(lower(evidence.output_tail),
                     {"fail required test coverage", "coverage failure: total", "coverage threshold for",
                      "does not meet global threshold", "below the expected minimum coverage",
                      "coverage checks have not been met"});
    return (evidence.exited_well() || lacks_coverage) && evidence.tests.failed == 0;
}

void take_old_checks(Judgement& judgement, Question& question, JobGate& gate, bool is_declared) {
    const Evidence& evidence = judgement.evidence;
    Probe probe = question.probes.front();
    if (probe.check == Check::verify) {
        probe.least_tests = tests_to_expect(gate, probe.least_tests, judgement.attempt.warm);
    }
    auto finding = is_old_checks_green(probe, evidence)
                       ? missing_tests(probe.check, evidence.tests, probe.least_tests, {})
                       : Finding{.check = probe.check, .names = evidence.tests.failures};
    const int reruns =
        is_declared ? 0 : std::max(least_reruns, judgement.facts.config.settings.verify_reruns);
    const bool is_rerun = question.finding && question.red_runs <= reruns;
    if (finding && is_rerun && names_all_failures(evidence.tests, probe) && question.finding->gone == 0 &&
        !question.finding->names.empty()) {
        // Only a test that fails in each run counts.
        std::erase_if(finding->names,
                      [&](const std::string& name) { return !has(question.finding->names, name); });
        finding = finding->names.empty() ? std::nullopt : finding;
    }
    if (!finding) {
        judgement.attempt.summary = is_rerun ? "the old checks hold, and were flaky" : "the old checks hold";
        gate.flaky = gate.flaky || is_rerun;
        clear(question);
        return;
    }
    finding->output = tail(evidence.output_tail, 3 * kib);
    judgement.attempt.outcome = Outcome::failed;
    judgement.attempt.reason = finding_reason(*finding);
    if (!question.finding || is_rerun) {
        question.finding = finding;
    }
    if (question.red_runs++ < reruns) {
        return;
    }
    next_probe(question);
    // A goal may wait for new tests, but those cannot make up for an old one that fails.
    const bool is_final = probe.check == Check::until && evidence.tests.failed > evidence.tests.errors;
    if (is_final) {
        question.probes.clear();
    }
}

void take_breakage(Judgement& judgement, Question& question, bool& seen_to_fail) {
    if (judgement.evidence.exited_well()) {
        judgement.attempt.summary = "it passed with something broken on purpose";
        next_probe(question);
        return;
    }
    judgement.attempt.summary = "it failed with something broken on purpose, as it should";
    seen_to_fail = true;
    const TestCounts& tests = judgement.evidence.tests;
    const int expected = question.probes.front().least_tests;
    // A run that crashed or stopped early says nothing of the tests that it did not reach.
    if (expected > 0 && tests.failed > 0 && tests.errors == 0 &&
        (tests.of_packages || tests.passed + tests.failed >= expected)) {
        next_probe(question);
        question.probes.front().least_tests = tests.failed + 1;
    } else {
        clear(question);
    }
}

bool has_baseline(const Question& question) {
    return question.probes.size() > 1 && question.probes[1].kind == ProbeKind::baseline;
}

void conclude_against(Attempt& attempt, Question& question, Finding finding) {
    attempt.outcome = Outcome::failed;
    attempt.reason = finding_reason(finding);
    question = {.finding = std::move(finding)};
}

void take_baseline(Judgement& judgement, Question& question) {
    const Probe probe = question.probes.front();
    question.red_runs = 0;
    if (!judgement.evidence.exited_well()) {
        judgement.attempt.summary = "the old checks fail with nothing broken too, so that showed nothing";
        next_probe(question);
    } else if (probe.file.empty()) {
        conclude_against(judgement.attempt, question,
                         {.kind = FindingKind::cannot_fail, .check = probe.check});
    } else {
        conclude_against(judgement.attempt, question,
                         {FindingKind::tests_gone, probe.check, {probe.file}, 1});
    }
}

void take_control(Judgement& judgement, Question& question) {
    const Evidence& evidence = judgement.evidence;
    const Probe probe = question.probes.front();
    const bool compares_counts = probe.check == Check::verify && probe.least_tests > 0;
    const int more =
        evidence.tests.failed - (compares_counts ? evidence.tests.errors : 0) - probe.least_tests + 1;
    if (evidence.end != End::exited || evidence.exited_well() || more <= 0) {
        judgement.attempt.summary = compares_counts ? "no more tests noticed that breakage on the old code"
                                                    : "the old checks did not notice that breakage either";
        question.red_runs = 0;
        question.probes.erase(question.probes.begin(),
                              question.probes.begin() + (has_baseline(question) ? 2 : 1));
    } else if (question.red_runs++ == 0) {
        judgement.attempt.summary = "the old checks noticed that breakage, unless they are flaky";
    } else if (has_baseline(question)) {
        judgement.attempt.summary = "the old checks noticed that breakage";
        next_probe(question);
    } else {
        conclude_against(judgement.attempt, question,
                         compares_counts ? Finding{.kind = FindingKind::tests_gone, .gone = more}
                                         : Finding{.kind = FindingKind::cannot_fail, .check = probe.check});
    }
}

Proof proof_from(const Evidence& evidence) {
    const TestCounts& tests = evidence.tests;
    if (tests.failed > 0) {
        return tests.failed > tests.errors ? Proof::assertion : Proof::error;
    }
    if (evidence.exited_well()) {
        return Proof::unnoticed;
    }
    return evidence.end == End::setup_failed ? Proof::error : Proof::failure;
}

void take_proof(Judgement& judgement, Question& question, JobGate& gate) {
    const TestCounts& tests = judgement.evidence.tests;
    gate.proof = proof_from(judgement.evidence);
    // All of the tests ran and passed, so it was something else that failed, such as a linter.
    if (gate.proof == Proof::failure && judgement.evidence.end == End::exited && tests.passed > 0 &&
        tests.passed >= gate.verify.tip.passed) {
        gate.proof = Proof::unnoticed;
    }
    gate.proving_tests = tests.failures;
    const bool is_noticed = gate.proof != Proof::unnoticed;
    judgement.attempt.summary = is_noticed ? "the new tests fail on the old code, as they should"
                                           : "the new tests pass on the old code too";
    if (!is_noticed || !gate.flaky || question.red_runs++ >= least_reruns) {
        clear(question);
    }
}

bool speaks_for_the_work(const Probe& probe, const Evidence& evidence) {
    return probe.kind == ProbeKind::old_checks
               ? is_old_checks_green(probe, evidence) && evidence.tests.passed >= probe.least_tests
               : evidence.end == End::exited && !evidence.exited_well();
}

bool is_run_of(const Attempt& attempt, const Probe& probe) {
    return attempt.probe && probe.question == attempt.probe->question && probe.commit == attempt.commit;
}

void drop_answered(Audit& audit) {
    std::vector<Question>& questions = audit.questions;
    std::erase_if(questions, [](const Question& each) { return each.probes.empty() && !each.finding; });
    const auto against =
        std::ranges::find_if(questions, [](const Question& each) { return each.probes.empty(); });
    if (against == questions.end()) {
        return;
    }
    questions.erase(against + 1, questions.end());
    if (questions.size() == 1) {
        audit.finding = std::exchange(questions, {}).front().finding;
    }
}

} // namespace

std::vector<Probe> next_probes(const Audit& audit) {
    std::vector<Probe> probes;
    for (const Question& question : audit.questions) {
        // The proof comes last, because it must know whether the others have found the check flaky.
        if (!question.probes.empty() &&
            (probes.empty() || question.probes.front().kind != ProbeKind::proof)) {
            probes.push_back(question.probes.front());
        }
    }
    return probes;
}

bool is_next(const Attempt& attempt, const Audit& audit) {
    return std::ranges::any_of(next_probes(audit), std::bind_front(is_run_of, std::cref(attempt)));
}

void take_probe(Judgement& judgement, Audit& audit, JobGate& gate, bool is_declared) {
    Question& question = *std::ranges::find_if(audit.questions, [&](const Question& each) {
        return !each.probes.empty() && is_run_of(judgement.attempt, each.probes.front());
    });
    judgement.attempt.outcome = Outcome::done;
    judgement.attempt.reason.clear();
    if (judgement.attempt.warm && !speaks_for_the_work(question.probes.front(), judgement.evidence)) {
        judgement.attempt.summary = "it is to run again, from cold";
        question.probes.front().warm = false;
        return;
    }
    audit.is_whole = audit.is_whole && !judgement.attempt.warm;
    switch (question.probes.front().kind) {
    case ProbeKind::old_checks: take_old_checks(judgement, question, gate, is_declared); break;
    case ProbeKind::can_fail: take_breakage(judgement, question, audit.seen_to_fail); break;
    case ProbeKind::control: take_control(judgement, question); break;
    case ProbeKind::baseline: take_baseline(judgement, question); break;
    case ProbeKind::proof: take_proof(judgement, question, gate); break;
    }
    drop_answered(audit);
}

Duration probe_timeout(const Probe& probe, const JobGate& gate, Duration usual) {
    const Duration took = gate.of(probe.check).took;
    return one_of(probe.kind, ProbeKind::old_checks, ProbeKind::baseline) || took == Duration{}
               ? usual
               : std::min<Duration>(usual, 1min + 4 * took);
}

} // namespace loops::policy
