#pragma once

// The gate's evidence in words. Every front shows these, so that a reviewer reads the same thing everywhere.

#include "model/attempt.h"
#include "model/config.h"
#include "model/job.h"

namespace loops::report {

/// A job's grade, as the fronts lead with it.
struct Headline {
    Grade grade = Grade::none;
    std::string label;   // "checks changed", for a table or a badge.
    std::string meaning; // What follows the label in `sentence()`.

    [[nodiscard]] std::string title() const; // The label with a capital.
    [[nodiscard]] std::string sentence() const { return title() + ": " + meaning; }
};

/// `options` is empty while the settings cannot be read.
Headline headline(const Job& job, const std::optional<JobOptions>& options);

/// The headline in Markdown, with its label in bold.
std::string md_headline(const Job& job, const JobOptions& options);

/// Whether there is anything to grade: work has landed, and the job was not cancelled.
bool has_graded_work(const Job& job);

/// "loops approve ID" if that would now approve the job's changed checks, or "".
std::string approval_command(const Job& job);

/// One fact behind the grade. All of its texts may hold an agent's words.
struct EvidencePoint {
    std::string text;
    std::string output;    // The end of the failed run that the text speaks of.
    bool is_alert = false; // The job is not verified because of it.
};

/// What the gate could not see.
enum class BlindSpot : std::uint8_t { checks_off, unknown_runner, packages_only };
constexpr auto enum_names(BlindSpot) { return names("checks_off", "unknown_runner", "packages_only"); }

/// What stands behind a grade, besides the job's own `gate`.
struct Grounds {
    std::vector<Declaration> declarations; // Without those that were not needed.
    Strings altered;                       // Check files that were changed, and whose old form still passes.
    std::vector<Attempt> red_runs;
    std::vector<BlindSpot> blind_spots;
    std::vector<EvidencePoint> points; // All of it in words, the most pressing first.
};

/// `attempts` are those of the job and of all its tasks.
Grounds grounds(const Job& job, const std::optional<JobOptions>& options,
                const std::vector<Attempt>& attempts);

} // namespace loops::report
