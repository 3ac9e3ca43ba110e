#pragma once

// What `loops trial --strength` has found, and its sums. Nothing here has effects.

#include "policy/attempt/outcome.h"
#include "trial/pieces.h"

namespace loops::trial {

/// What `verify` made of a tree with a piece undone. All but the first two mean that it noticed.
enum class Verdict : std::uint8_t {
    none, // The run was interrupted, or could not start.
    unnoticed,
    assertion, // A test failed an assertion.
    error,     // `setup` failed, or tests only failed to build or load, or raised an error.
    hang,
    failure, // The runner's output does not say how.
};
constexpr auto enum_names(Verdict) {
    return names("none", "unnoticed", "assertion", "error", "hang", "failure");
}

Verdict verdict_of(const policy::Evidence& evidence);

/// How long a run may take before it counts as hanging, if the base's took so long.
Duration patience_after(Duration base_run);

struct TriedPiece {
    Piece piece;
    Verdict verdict = Verdict::none;
    std::string reason; // Why there is no verdict.
};

enum class StrengthEnd : std::uint8_t {
    complete,
    time_limit,
    interrupted,
    // With these, no piece was tried.
    no_verify,
    trial_failed,
    no_history,
    no_code,
    control_failed, // `verify` did not pass a second time with nothing undone.
};
constexpr auto enum_names(StrengthEnd) {
    return names("complete", "time_limit", "interrupted", "no_verify", "trial_failed", "no_history",
                 "no_code", "control_failed");
}

struct BlindFile {
    std::string path;
    std::size_t judged = 0;
    std::vector<Piece> unnoticed; // From the top of the file.
};

struct Strength {
    StrengthEnd end = StrengthEnd::complete;
    std::string output; // Why the control failed, and the end of what it printed.
    Duration time_limit{};
    Duration took{};
    std::size_t commits = 0;
    std::size_t pieces = 0;
    std::vector<TriedPiece> tried;

    [[nodiscard]] std::size_t count(Verdict verdict) const;
    [[nodiscard]] std::size_t judged() const { return tried.size() - count(Verdict::none); }
    [[nodiscard]] std::size_t noticed() const { return judged() - count(Verdict::unnoticed); }
    /// The files with a piece that went unnoticed, those with the most first.
    [[nodiscard]] std::vector<BlindFile> blind_files() const;
    /// Why not every piece was tried, as a sentence, or "".
    [[nodiscard]] std::string reason() const;
};

} // namespace loops::trial
