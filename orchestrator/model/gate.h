#pragma once

// What the gate knows of a job's checks. Invariant 9: work is called verified only if the checks that the
// user wrote still hold, and can still fail.

#include "model/common.h"

namespace loops::inline model {

enum class Check : std::uint8_t { verify, until };
constexpr auto enum_names(Check) { return names("verify", "until"); }

/// What a test runner said of one run.
struct TestCounts {
    std::string runner; // Such as "pytest" or "pytest, go test". Empty if none was recognised.
    int passed = 0;
    int failed = 0;
    int errors = 0; // Those of `failed` that did not build or load, or that raised no assertion's failure.
    int skipped = 0;
    bool of_packages = false; // Some of the numbers count packages, and not the tests in them.
    Strings failures;         // The names of the first few.

    [[nodiscard]] bool is_known() const { return !runner.empty(); }
    bool operator==(const TestCounts&) const = default;
};

/// The counts, and the names of those tests that the runner named.
struct TestReport {
    TestCounts counts;
    Strings passed;
    Strings skipped;
};

/// What a run of a check on a made-up commit is to show.
enum class ProbeKind : std::uint8_t {
    old_checks, // The new code with the old check files. It should pass.
    can_fail,   // The new tree with something broken. It should fail.
    control,    // The old tree broken in the same way, if the new one did not fail.
    baseline, // That old tree with nothing broken, if the control failed. Only if it passes does that count.
    proof,    // The old code with the new check files. It should fail.
};
constexpr auto enum_names(ProbeKind) {
    return names("old_checks", "can_fail", "control", "baseline", "proof");
}

struct Probe {
    ProbeKind kind = ProbeKind::old_checks;
    Check check = Check::verify;
    CommitId commit;
    int question = 0; // Its number in its audit.
    /// For `old_checks`: how many must pass. For `control`: how many must fail. For `can_fail`: if this many
    /// ran, its failures are compared in number with the control's.
    int least_tests = 0;
    bool warm = false; // It may start from a snapshot, and is run again from cold if it then goes badly.
    std::string file;  // Set if only one test, in this file, is broken.
    /// For `old_checks`: it differs from the work only by the lack of added tests.
    bool only_lacks_tests = false;
};

enum class FindingKind : std::uint8_t {
    old_checks_fail,
    tests_gone,
    no_tests,
    cannot_fail,
    sealed,
    unproven, // Only under `proof: require`.
    fails_cold,
};
constexpr auto enum_names(FindingKind) {
    return names("old_checks_fail", "tests_gone", "no_tests", "cannot_fail", "sealed", "unproven",
                 "fails_cold");
}

/// Why work that passes its check is not yet to be trusted.
struct Finding {
    FindingKind kind = FindingKind::old_checks_fail;
    Check check = Check::verify;
    Strings names;      // The tests that fail or are gone, or the sealed paths.
    int gone = 0;       // How many tests fewer pass than before.
    std::string output; // The end of the run's.

    [[nodiscard]] bool may_be_declared() const {
        return one_of(kind, FindingKind::old_checks_fail, FindingKind::tests_gone);
    }
};

/// Ways to ask one thing. They run in order, and the first answer ends them.
struct Question {
    std::vector<Probe> probes;      // Still to run, the next one first.
    int red_runs = 0;               // Of the next one.
    std::optional<Finding> finding; // It is not final while probes remain.
};

/// The probes of one commit: a task's candidate, or a job's tip.
struct Audit {
    /// Those that are open. They may be answered in any order, but the earliest finding is the one that
    /// counts.
    std::vector<Question> questions;
    Strings files; // The check files that differ from the old ones.
    std::optional<Finding> finding;
    bool is_whole = false;     // It asks all that there is to ask of `verify`, but for the proof.
    bool seen_to_fail = false; // Something was broken on purpose, and a check noticed.
};

/// An agent's word that old checks had to change.
struct Declaration {
    TaskId task;
    std::string reason;
    Strings files;
    std::optional<Finding> finding; // Empty while the old checks have held in spite of it.
    bool approved = false;          // By a person, or in advance through the role's `may_change_checks`.
    bool is_inherited = false;      // It was made in a job that this one is stacked on.
};

/// Commits from outside a job. What they do to the checks is the user's own doing.
struct Overlay {
    CommitId from;
    CommitId to;
};

/// The checks that a job's work is held to: those of `commit`, with the overlays' changes.
struct Reference {
    CommitId commit;
    std::vector<Overlay> overlays;
};

/// What the runs of one check have counted.
struct CheckRecord {
    std::string command; // Counts from another command are not compared.
    TestCounts base;
    TestCounts tip;
    AttemptId named_by; // The run whose names of tests the next one is compared with.
    int held_to = 0;    // How many tests the reference has, or 0 if that is not known.
    Duration took{};    // The longest run that passed.
};

/// Whether the new tests notice the change.
enum class Proof : std::uint8_t {
    untried,
    no_code, // The job changed nothing that a test could notice.
    no_new_tests,
    unnoticed, // They pass on the old code too.
    assertion, // They failed an assertion on the old code.
    error,     // They only failed to build or load there, or raised an error.
    failure,   // They failed there, and the runner's output does not say how.
};
constexpr auto enum_names(Proof) {
    return names("untried", "no_code", "no_new_tests", "unnoticed", "assertion", "error", "failure");
}

/// How far the probes of a job's tip have come.
enum class TipState : std::uint8_t { settled, owed, probing, refused };
constexpr auto enum_names(TipState) { return names("settled", "owed", "probing", "refused"); }

struct JobGate {
    static constexpr int most_warm_misses = 2;
    Reference reference;
    CheckRecord verify;
    CheckRecord until;
    std::vector<Declaration> declarations;
    bool flaky = false;  // A check has both failed and passed on one commit.
    int repairs = 0;     // Tasks added because the tip was refused.
    int warm_misses = 0; // Times that a warm run failed where a cold one did not.

    // These are of the tip.
    bool passed_warm = false;
    bool owes_cold_run = false;
    TipState state = TipState::settled;
    Audit audit;
    Strings altered;           // Check files of the base that have lost or changed lines.
    bool seen_to_fail = false; // Something was broken on purpose, and a check noticed.
    Proof proof = Proof::untried;
    Strings proving_tests; // The names of those that failed on the old code.

    [[nodiscard]] CheckRecord& of(Check check) { return check == Check::verify ? verify : until; }
    [[nodiscard]] const CheckRecord& of(Check check) const { return check == Check::verify ? verify : until; }
    [[nodiscard]] bool is_settled() const { return state == TipState::settled && !owes_cold_run; }
    [[nodiscard]] bool awaits_approval() const {
        return std::ranges::any_of(declarations,
                                   [](const Declaration& each) { return each.finding && !each.approved; });
    }
};

/// A job's `evidence`.
enum class Grade : std::uint8_t { none, passes, proven, checks_changed };
constexpr auto enum_names(Grade) { return names("none", "passes", "proven", "checks_changed"); }

} // namespace loops::inline model
