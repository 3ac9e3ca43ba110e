#pragma once

#include "attempts/shell/relay.h"
#include "store/store.h"
#include "trial/strength.h"

#include <functional>
#include <stop_token>

namespace loops::trial {

struct TrialRequest {
    std::string repo;
    fs::path folder;                        // Where a relative `repo` starts.
    JobOptions options;                     // Over the repository's entry, as a spec's would be.
    std::optional<attempts::Console> shell; // In place of `verify`.
    std::optional<Duration> strength;       // Measure that of `verify` too, for so long at most.
    std::function<void(const std::string&)> say;
    std::stop_token stop;

    /// Throws if a stop has been asked for.
    void heed_stop() const;
};

struct TrialStep {
    std::string failure; // "" if it worked.
    Duration took{};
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

    Limits limits;
    Bytes peak_memory = 0;
    Bytes peak_disk = 0;
    Strings allow;                 // The hosts that it used and a job could not reach.
    std::vector<Incident> refused; // The hosts that not even a trial may reach.

    bool has_entry = false;
    Strings lockfiles; // That `entry` was proposed from.
    JobOptions entry;  // What the repository's entry needs, for a job to run as this did.
    Strings notes;

    std::optional<Strength> strength; // If it was asked for. It has no bearing on `passed`.

    using NamedStep = std::pair<const char*, std::optional<TrialStep>>;
    [[nodiscard]] std::array<NamedStep, 4> steps() const;
    [[nodiscard]] Duration sandbox_time() const;
    /// Neither `setup` nor `verify` nor a shell was reached, so it says nothing of how a job would fare.
    [[nodiscard]] bool ran_nothing() const { return !setup && !verify && !opened_shell; }
    [[nodiscard]] bool passed() const;
};

/// Fetches, tries the right to push, and runs `setup` and `verify` on the base as a job would, but with
/// any public host allowed. Leaves nothing but the mirror and the dependency cache.
TrialReport run_trial(Store& store, const TrialRequest& request);

} // namespace loops::trial
