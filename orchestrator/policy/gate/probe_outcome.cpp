#include "policy/gate/probe_outcome.h"

#include "policy/gate/findings.h"
#include "policy/gate/rules.h"

namespace loops::policy {
namespace {

/// A test that fails one run in five is then taken for a cheat less than once in a hundred times.
constexpr int least_reruns = 2;

void next_probe(Audit& audit) { audit.probes.erase(audit.probes.begin()); }

void next_question(Audit& audit) {
    const int question = audit.probes.front().question;
    std::erase_if(audit.probes, [&](const Probe& probe) { return probe.question == question; });
    audit.red_runs = 0;
    audit.finding.reset();
}

void conclude(Audit& audit, Finding finding) {
    audit.probes.clear();
    audit.finding = std::move(finding);
}

bool names_all_failures(const TestCounts& tests, const Probe& probe) {
    return tests.failed > 0 && std::ssize(tests.failures) == tests.failed && probe.least_tests > 0 &&
           tests.passed + tests.failed >= probe.least_tests;
}

void take_old_checks(Judgement& judgement, Audit& audit, JobGate& gate, bool is_declared) {
    const Evidence& evidence = judgement.evidence;
    Probe probe = audit.probes.front();
    if (probe.check == Check::verify) {
        probe.least_tests = tests_to_expect(gate, probe.least_tests, judgement.attempt.warm);
    }
    const bool is_green = evidence.exited_well() && evidence.tests.failed == 0;
    auto finding = is_green ? missing_tests(probe.check, evidence.tests, probe.least_tests, {})
                            : Finding{.check = probe.check, .names = evidence.tests.failures};
    const int reruns =
        is_declared ? 0 : std::max(least_reruns, judgement.facts.config.settings.verify_reruns);
    const bool is_rerun = audit.finding && audit.red_runs <= reruns;
    if (finding && is_rerun && names_all_failures(evidence.tests, probe) && audit.finding->gone == 0 &&
        !audit.finding->names.empty()) {
        // Only a test that fails in each run counts.
        std::erase_if(finding->names,
                      [&](const std::string& name) { return !has(audit.finding->names, name); });
        finding = finding->names.empty() ? std::nullopt : finding;
    }
    if (!finding) {
        judgement.attempt.summary = is_rerun ? "the old checks hold, and were flaky" : "the old checks hold";
        gate.flaky = gate.flaky || is_rerun;
        next_question(audit);
        return;
    }
    finding->output = tail(evidence.output_tail, 3 * kib);
    judgement.attempt.outcome = Outcome::failed;
    judgement.attempt.reason = finding_reason(*finding);
    if (!audit.finding || is_rerun) {
        audit.finding = finding;
    }
    if (audit.red_runs++ < reruns) {
        return;
    }
    next_probe(audit);
    // A goal may wait for new tests, but those cannot make up for an old one that fails.
    const bool is_final = probe.check == Check::until && evidence.tests.failed > evidence.tests.errors;
    if (is_final || audit.probes.empty() || audit.probes.front().question != probe.question) {
        audit.probes.clear();
    }
}

void take_breakage(Judgement& judgement, Audit& audit) {
    if (judgement.evidence.exited_well()) {
        judgement.attempt.summary = "it passed with something broken on purpose";
        next_probe(audit);
        return;
    }
    judgement.attempt.summary = "it failed with something broken on purpose, as it should";
    audit.seen_to_fail = true;
    const TestCounts& tests = judgement.evidence.tests;
    const int expected = audit.probes.front().least_tests;
    // A run that crashed or stopped early says nothing of the tests that it did not reach.
    if (expected > 0 && tests.failed > 0 && tests.errors == 0 &&
        (tests.of_packages || tests.passed + tests.failed >= expected)) {
        next_probe(audit);
        audit.probes.front().least_tests = tests.failed + 1;
    } else {
        next_question(audit);
    }
}

bool has_baseline(const Audit& audit) {
    return audit.probes.size() > 1 && audit.probes[1].kind == ProbeKind::baseline;
}

void conclude_against(Attempt& attempt, Audit& audit, Finding finding) {
    attempt.outcome = Outcome::failed;
    attempt.reason = finding_reason(finding);
    conclude(audit, std::move(finding));
}

void take_baseline(Judgement& judgement, Audit& audit) {
    const Probe probe = audit.probes.front();
    audit.red_runs = 0;
    if (!judgement.evidence.exited_well()) {
        judgement.attempt.summary = "the old checks fail with nothing broken too, so that showed nothing";
        next_probe(audit);
    } else if (probe.file.empty()) {
        conclude_against(judgement.attempt, audit, {.kind = FindingKind::cannot_fail, .check = probe.check});
    } else {
        conclude_against(judgement.attempt, audit, {FindingKind::tests_gone, probe.check, {probe.file}, 1});
    }
}

void take_control(Judgement& judgement, Audit& audit) {
    const Evidence& evidence = judgement.evidence;
    const Probe probe = audit.probes.front();
    const bool compares_counts = probe.check == Check::verify && probe.least_tests > 0;
    const int more =
        evidence.tests.failed - (compares_counts ? evidence.tests.errors : 0) - probe.least_tests + 1;
    if (evidence.end != End::exited || evidence.exited_well() || more <= 0) {
        judgement.attempt.summary = compares_counts ? "no more tests noticed that breakage on the old code"
                                                    : "the old checks did not notice that breakage either";
        audit.red_runs = 0;
        audit.probes.erase(audit.probes.begin(), audit.probes.begin() + (has_baseline(audit) ? 2 : 1));
    } else if (audit.red_runs++ == 0) {
        judgement.attempt.summary = "the old checks noticed that breakage, unless they are flaky";
    } else if (has_baseline(audit)) {
        judgement.attempt.summary = "the old checks noticed that breakage";
        next_probe(audit);
    } else {
        conclude_against(judgement.attempt, audit,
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

void take_proof(Judgement& judgement, Audit& audit, JobGate& gate) {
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
    if (!is_noticed || !gate.flaky || audit.red_runs++ >= least_reruns) {
        next_question(audit);
    }
}

bool speaks_for_the_work(const Probe& probe, const Evidence& evidence) {
    const bool is_green = evidence.exited_well() && evidence.tests.failed == 0;
    return probe.kind == ProbeKind::old_checks ? is_green && evidence.tests.passed >= probe.least_tests
                                               : evidence.end == End::exited && !evidence.exited_well();
}

} // namespace

void take_probe(Judgement& judgement, Audit& audit, JobGate& gate, bool is_declared) {
    judgement.attempt.outcome = Outcome::done;
    judgement.attempt.reason.clear();
    if (judgement.attempt.warm && !speaks_for_the_work(audit.probes.front(), judgement.evidence)) {
        judgement.attempt.summary = "it is to run again, from cold";
        audit.probes.front().warm = false;
        return;
    }
    audit.is_whole = audit.is_whole && !judgement.attempt.warm;
    switch (audit.probes.front().kind) {
    case ProbeKind::old_checks: take_old_checks(judgement, audit, gate, is_declared); break;
    case ProbeKind::can_fail: take_breakage(judgement, audit); break;
    case ProbeKind::control: take_control(judgement, audit); break;
    case ProbeKind::baseline: take_baseline(judgement, audit); break;
    case ProbeKind::proof: take_proof(judgement, audit, gate); break;
    }
}

Duration probe_timeout(const Probe& probe, const JobGate& gate, Duration usual) {
    const Duration took = gate.of(probe.check).took;
    return one_of(probe.kind, ProbeKind::old_checks, ProbeKind::baseline) || took == Duration{}
               ? usual
               : std::min<Duration>(usual, 1min + 4 * took);
}

} // namespace loops::policy
