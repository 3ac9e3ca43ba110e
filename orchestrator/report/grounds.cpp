#include "policy/gate/findings.h"
#include "policy/gate/rules.h"
#include "report/evidence.h"

#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr std::size_t most_names_told = 8;
constexpr std::size_t most_red_runs_told = 5;

std::string some_names(const Strings& names) {
    Strings told;
    for (std::size_t i = 0; i < std::min(names.size(), most_names_told); ++i) {
        told.push_back('`' + one_line(names[i], 120) + '`');
    }
    return join(told, ", ") +
           (names.size() > told.size() ? fmt::format(" and {} more", names.size() - told.size()) : "");
}

std::string counts_text(const TestCounts& tests) {
    return fmt::format("{} passed{}{}", tests.passed,
                       tests.failed > 0 ? fmt::format(", {} failed", tests.failed) : "",
                       tests.skipped > 0 ? fmt::format(", {} skipped", tests.skipped) : "");
}

/// The checks that have run. The record of a job with only `setup` has no command.
std::vector<Check> recorded_checks(const JobGate& gate) {
    std::vector checks{Check::verify, Check::until};
    std::erase_if(checks, [&](Check check) { return gate.of(check).command.empty(); });
    return checks;
}

/// A goal is expected to fail on the base, and a probe that fails as it should is `done`.
bool is_red_run(const Attempt& attempt, const Job& job) {
    const bool is_first_goal =
        attempt.kind == AttemptKind::goal_check && (attempt.number == 1 || attempt.commit == job.branch.base);
    const auto was_declared = [&](const Declaration& each) {
        return each.finding && each.task == attempt.task &&
               policy::finding_reason(*each.finding) == attempt.reason;
    };
    return attempt.kind != AttemptKind::agent && attempt.outcome == Outcome::failed && !is_first_goal &&
           std::ranges::none_of(job.gate.declarations, was_declared);
}

EvidencePoint declaration_point(const Declaration& declaration) {
    const std::string files = declaration.files.empty() ? "the checks" : some_names(declaration.files);
    const std::optional<Finding>& finding = declaration.finding;
    const std::string found =
        finding ? fmt::format(" The gate found that {}.", policy::finding_reason(*finding)) : "";
    // The agent's words come last and cannot close their quotation, so that none passes for the gate's.
    const std::string text =
        declaration.task.empty()
            ? fmt::format("A person accepted the changes to {}, which no agent declared.{}", files, found)
            : fmt::format("{}: task {}{} changed {}.{} The task's reason: \"{}\"",
                          declaration.approved ? "Approved" : "Not approved yet", declaration.task,
                          declaration.is_inherited ? " of an earlier job" : "", files, found,
                          replace_all(one_line(declaration.reason, 1000), "\"", "'"));
    return {text, finding ? finding->output : "", !declaration.approved};
}

std::string counts_point(Check check, const CheckRecord& record) {
    return fmt::format("{} of `{}` ({}): {}{} now.", record.tip.of_packages ? "Packages" : "Tests",
                       name_of(check), record.tip.runner,
                       record.base.is_known() ? counts_text(record.base) + " before; " : "",
                       counts_text(record.tip));
}

std::string proof_point(const JobGate& gate) {
    const std::string names = gate.proving_tests.empty() ? "" : ": " + some_names(gate.proving_tests);
    switch (gate.proof) {
    case Proof::assertion: return fmt::format("On the old code, the new tests failed an assertion{}.", names);
    case Proof::error:
        return fmt::format(
            "On the old code, the new tests only failed to build or load, or raised an error{}. "
            "That shows that they use the new code, but not that they check its results.",
            names);
    case Proof::failure: return "On the old code, the new tests failed. The output does not say how.";
    case Proof::no_code: return "It changed no code that a test could notice.";
    case Proof::untried:
    case Proof::no_new_tests:
    case Proof::unnoticed: break; // The headline says these.
    }
    return "";
}

std::string blind_spot_point(BlindSpot spot, const JobGate& gate) {
    switch (spot) {
    case BlindSpot::checks_off:
        return "Not seen: with `checks: off`, nothing asked whether the old checks still hold or can fail.";
    case BlindSpot::packages_only:
        return "Not seen: the runner reports packages and not tests, so a test that is lost from a package "
               "may go unnoticed.";
    case BlindSpot::unknown_runner: break;
    }
    Strings checks;
    for (const Check check : recorded_checks(gate)) {
        if (!gate.of(check).tip.is_known()) {
            checks.emplace_back(name_of(check));
        }
    }
    return fmt::format("Not seen: how many tests ran, since no known runner reported in {}.",
                       some_names(checks));
}

std::vector<BlindSpot> blind_spots_of(const JobGate& gate, const std::optional<JobOptions>& options) {
    const std::vector<Check> checks = recorded_checks(gate);
    std::vector<BlindSpot> spots;
    if (options && !policy::guards_checks(*options) && !checks.empty()) {
        spots.push_back(BlindSpot::checks_off);
    }
    if (std::ranges::any_of(checks, [&](Check check) { return !gate.of(check).tip.is_known(); })) {
        spots.push_back(BlindSpot::unknown_runner);
    }
    if (std::ranges::any_of(checks, [&](Check check) { return gate.of(check).tip.of_packages; })) {
        spots.push_back(BlindSpot::packages_only);
    }
    return spots;
}

/// The reruns of one failure are told as one.
Strings red_run_points(const std::vector<Attempt>& runs) {
    Strings points;
    std::size_t untold = 0;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
        const auto is_alike = [&](const Attempt& other) {
            return other.task == run->task && other.reason == run->reason;
        };
        if (std::any_of(runs.begin(), run, is_alike)) {
            continue;
        }
        const auto count = static_cast<std::size_t>(std::count_if(run, runs.end(), is_alike));
        if (points.size() == most_red_runs_told) {
            untold += count;
        } else {
            points.push_back(fmt::format("{} on the way{}: {}.", count_of(count, "red run"),
                                         run->task.empty() ? "" : fmt::format(", in task {}", run->task),
                                         one_line(run->reason, 300)));
        }
    }
    if (untold > 0) {
        points.push_back(count_of(untold, "more red run") + '.');
    }
    return points;
}

std::vector<EvidencePoint> points_of(const JobGate& gate, const Grounds& found) {
    std::vector<EvidencePoint> points;
    const auto add = [&](std::string text) {
        if (!text.empty()) {
            points.push_back({std::move(text)});
        }
    };
    if (const auto& finding = gate.audit.finding; finding && gate.state == TipState::refused) {
        const std::string files =
            gate.audit.files.empty() ? "" : " Changed check files: " + some_names(gate.audit.files) + '.';
        points.push_back(
            {fmt::format("The gate refused the last commit: {}.{}", policy::finding_reason(*finding), files),
             finding->output, true});
    }
    std::ranges::transform(found.declarations, std::back_inserter(points), declaration_point);
    std::stable_partition(points.begin(), points.end(), std::mem_fn(&EvidencePoint::is_alert));
    for (const Check check : recorded_checks(gate)) {
        add(gate.of(check).tip.is_known() ? counts_point(check, gate.of(check)) : "");
    }
    add(proof_point(gate));
    add(found.altered.empty() ? ""
                              : "Changed check files whose old form passes on the new code too: " +
                                    some_names(found.altered) + '.');
    add(gate.seen_to_fail ? "The check can still fail: it noticed something that was broken on purpose."
                          : "");
    add(gate.flaky ? "A check is flaky: it both failed and passed on one commit." : "");
    std::ranges::for_each(red_run_points(found.red_runs), add);
    for (const BlindSpot spot : found.blind_spots) {
        add(blind_spot_point(spot, gate));
    }
    return points;
}

} // namespace

Grounds grounds(const Job& job, const std::optional<JobOptions>& options,
                const std::vector<Attempt>& attempts) {
    const JobGate& gate = job.gate;
    Grounds found{.blind_spots = blind_spots_of(gate, options)};
    std::ranges::copy_if(gate.declarations, std::back_inserter(found.declarations),
                         [](const Declaration& each) { return each.finding || each.approved; });
    std::ranges::copy_if(gate.altered, std::back_inserter(found.altered), [&](const std::string& path) {
        return gate.state == TipState::settled && (!options || policy::guards_checks(*options)) &&
               std::ranges::none_of(found.declarations,
                                    [&](const Declaration& each) { return has(each.files, path); });
    });
    std::ranges::copy_if(attempts, std::back_inserter(found.red_runs),
                         [&](const Attempt& attempt) { return is_red_run(attempt, job); });
    for (Attempt& run : found.red_runs) {
        run.token.clear();
    }
    found.points = points_of(gate, found);
    return found;
}

} // namespace loops::report
