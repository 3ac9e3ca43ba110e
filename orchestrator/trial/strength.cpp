#include "trial/strength.h"

#include <fmt/core.h>
#include <map>

namespace loops::trial {

Verdict verdict_of(const policy::Evidence& evidence) {
    const TestCounts& tests = evidence.tests;
    if (evidence.was_interrupted()) {
        return Verdict::none;
    }
    if (one_of(evidence.end, policy::End::timeout, policy::End::idle)) {
        return Verdict::hang;
    }
    if (evidence.end == policy::End::setup_failed) {
        return Verdict::error;
    }
    if (tests.failed > 0) {
        return tests.errors < tests.failed ? Verdict::assertion : Verdict::error;
    }
    return evidence.exited_well() ? Verdict::unnoticed : Verdict::failure;
}

Duration patience_after(Duration base_run) {
    // The seconds that are added keep a busy machine from making a quick check look as if it hung.
    return std::chrono::ceil<std::chrono::seconds>(3 * base_run + 5s);
}

std::size_t Strength::count(Verdict verdict) const {
    return static_cast<std::size_t>(std::ranges::count(tried, verdict, &TriedPiece::verdict));
}

std::vector<BlindFile> Strength::blind_files() const {
    std::map<std::string, BlindFile> by_path;
    for (const TriedPiece& each : tried) {
        BlindFile& file = by_path[each.piece.path];
        file.judged += each.verdict == Verdict::none ? 0 : 1;
        if (each.verdict == Verdict::unnoticed) {
            file.unnoticed.push_back(each.piece);
        }
    }
    std::vector<BlindFile> files;
    for (auto& [path, file] : by_path) {
        if (!file.unnoticed.empty()) {
            file.path = path;
            std::ranges::sort(file.unnoticed, {}, [](const Piece& piece) { return piece.lines.begin; });
            files.push_back(std::move(file));
        }
    }
    std::ranges::sort(files, [](const BlindFile& one, const BlindFile& other) {
        return one.unnoticed.size() == other.unnoticed.size() ? one.path < other.path
                                                              : one.unnoticed.size() > other.unnoticed.size();
    });
    return files;
}

std::string Strength::reason() const {
    switch (end) {
    case StrengthEnd::complete: break;
    case StrengthEnd::time_limit:
        return fmt::format("The time limit of {} was reached. Give a longer --time-limit to try more pieces.",
                           duration_text(time_limit));
    case StrengthEnd::interrupted: return "It was interrupted.";
    case StrengthEnd::no_verify: return "There is no `verify` to measure. Give one with --verify.";
    case StrengthEnd::trial_failed: return "The trial has to pass first.";
    case StrengthEnd::no_history: return "The branch has only one commit, so there is no change to undo.";
    case StrengthEnd::no_code:
        return fmt::format("The last {} made no change to code that can still be undone.",
                           commits == 1 ? "commit" : count_of(commits, "commit"));
    case StrengthEnd::control_failed:
        return "With nothing undone, `verify` did not pass a second time, so its failures would prove "
               "nothing.";
    }
    return "";
}

} // namespace loops::trial
