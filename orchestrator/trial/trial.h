#pragma once

#include "attempts/shell/relay.h"
#include "store/store.h"
#include "trial/strength.h"
#include "trial/toolbox.h"

#include <functional>
#include <stop_token>

namespace loops::trial {

struct TrialRequest {
    std::string repo;
    fs::path folder;                        // Where a relative `repo` starts.
    JobOptions options;                     // Over the repository's entry, as a spec's would be.
    std::optional<attempts::Console> shell; // In place of `verify`.
    std::optional<Duration> strength;       // Measure that of `verify` too, for so long at most.
    bool is_for_saving = false; // Then it looks for a `verify` that runs tests, and raises caps that are met.
    Usd budget = 0; // For a model to draft the entry, where no candidate passes. Zero for no model.
    std::function<void(const std::string&)> say;
    std::stop_token stop;

    /// Throws if a stop has been asked for.
    void heed_stop() const;
};

struct TrialStep {
    std::string failure; // "" if it worked.
    Duration took{};
};

/// A candidate that was given up.
struct Miss {
    Strings sources;
    std::string image;
    std::string verify;
    std::string reason;
    int tests_passed = 0;
    bool had_services = false;
};

struct TrialReport {
    std::string repo;
    std::string base_branch;
    CommitId base;
    TrialStep fetch;
    // Empty for a step that there was no command for, or that was not reached.
    std::optional<TrialStep> push;
    std::optional<TrialStep> setup;
    std::optional<TrialStep> verify;
    bool opened_shell = false;
    std::string output; // The end of a failed command's.

    TestCounts tests;

    Limits limits;
    bool met_memory_cap = false;
    Bytes peak_memory = 0;
    Bytes peak_disk = 0;
    Strings allow;                 // The hosts that it used and a job could not reach.
    std::vector<Incident> refused; // The hosts that not even a trial may reach.

    bool has_entry = false;
    Strings lockfiles; // Or manifests, that `entry` was proposed from.
    Strings sources;   // All the files that it rests on.
    ImagePlan image;   // Of `entry`, if that is built from a Dockerfile that the home has yet to get.
    std::vector<Miss> misses;
    std::string drafted_by; // The model, if `entry` is its work.
    Usd spent = 0;
    bool may_have_tests = true; // False if `verify` is a guess, and no file looks like a test.
    bool saved = false;         // The caller's to set.
    JobOptions entry;           // What the repository's entry needs, for a job to run as this did.
    Strings notes;

    std::optional<Strength> strength; // If it was asked for. It has no bearing on `passed`.

    using NamedStep = std::pair<const char*, std::optional<TrialStep>>;
    [[nodiscard]] std::array<NamedStep, 4> steps() const;
    [[nodiscard]] Duration sandbox_time() const;
    /// Neither `setup` nor `verify` nor a shell was reached, so it says nothing of how a job would fare.
    [[nodiscard]] bool ran_nothing() const { return !setup && !verify && !opened_shell; }
    [[nodiscard]] bool passed() const;
    /// As `passed`, whatever became of the push.
    [[nodiscard]] bool ran_well() const;
    [[nodiscard]] bool has_counted_tests() const {
        return ran_well() && tests.passed > 0 && tests.failed == 0;
    }
    [[nodiscard]] bool is_near_memory_cap() const { return peak_memory > limits.memory / 4 * 3; }
    [[nodiscard]] bool is_near_time_cap() const { return sandbox_time() > limits.timeout / 3; }
    /// Why the run does not show that `verify` checks the code, or "" if it does.
    [[nodiscard]] std::string shortfall() const;

    /// Whether it passed, and nothing shows that `verify` runs no test.
    [[nodiscard]] bool may_be_saved() const;
    /// Why the user must agree before `entry` is saved, or "" if there is no need.
    [[nodiscard]] std::string doubt() const;
};

/// Fetches, tries the right to push, and runs `setup` and `verify` on the base as a job would, but with
/// any public host allowed. Where the user has given no commands, it tries those
/// that the repository suggests. Leaves nothing but the mirror, the images and the dependency cache.
TrialReport run_trial(Store& store, const TrialRequest& request);

} // namespace loops::trial
