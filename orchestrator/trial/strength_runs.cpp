#include "trial/strength_runs.h"

#include "base/ids.h"
#include "trial/recent_pieces.h"
#include "trial/trial_sandbox.h"

#include <fmt/core.h>

namespace loops::trial {
namespace {

class StrengthRuns {
public:
    StrengthRuns(Trial& trial, Strength& strength) : trial_(trial), strength_(strength) {
        // The hosts that a job would have, once the entry that the trial proposes is in the settings.
        job_.options.allow = options_.allow;
        for (const Strings& more : {trial.allowed, trial.report.allow}) {
            std::ranges::copy(more, std::back_inserter(job_.options.allow));
        }
    }

    StrengthEnd run() {
        const RecentPieces found = recent_pieces(mirror_, job_.branch.base, options_, request_.stop);
        strength_.commits = found.commits;
        strength_.pieces = found.pieces.size();
        if (request_.stop.stop_requested()) {
            return StrengthEnd::interrupted;
        }
        if (found.pieces.empty()) {
            return found.commits == 0 ? StrengthEnd::no_history : StrengthEnd::no_code;
        }
        // A check that is flaky, or that fails on any new commit, would seem to notice every piece.
        request_.say("Running `verify` again with nothing undone");
        const auto control = check(nullptr);
        if (!control) {
            return early_end();
        }
        if (verdict_of(control->evidence) != Verdict::unnoticed) {
            strength_.output = failure_of(control->evidence) + '\n' + control->evidence.output_tail;
            return StrengthEnd::control_failed;
        }
        const Duration longest = std::max(control->took, trial_.report.sandbox_time());
        job_.options.sandbox.timeout = std::min(patience_after(longest), trial_.report.limits.timeout);
        return try_each(found.pieces, control->took);
    }

private:
    struct Checked {
        policy::Evidence evidence;
        Duration took{};
    };

    StrengthEnd try_each(const std::vector<Piece>& pieces, Duration passing_run) {
        for (const Piece& piece : pieces) {
            // With less time than a pass takes, only a failure could still be seen.
            if (request_.stop.stop_requested() || steady_time() + passing_run > deadline_) {
                return early_end();
            }
            request_.say(fmt::format("Undoing piece {} of {}, in {}", strength_.tried.size() + 1,
                                     pieces.size(), one_line(piece.path)));
            const auto checked = check(&piece);
            if (!checked) {
                return early_end();
            }
            const Verdict verdict = verdict_of(checked->evidence);
            strength_.tried.push_back(
                {piece, verdict, verdict == Verdict::none ? failure_of(checked->evidence) : ""});
        }
        return StrengthEnd::complete;
    }

    [[nodiscard]] StrengthEnd early_end() const {
        return request_.stop.stop_requested() ? StrengthEnd::interrupted : StrengthEnd::time_limit;
    }

    static std::string failure_of(const policy::Evidence& evidence) {
        return evidence.exited_well()
                   ? "The runner reported " +
                         count_of(static_cast<std::size_t>(evidence.tests.failed), "failure")
                   : policy::failure_reason("The run", evidence);
    }

    /// Runs the check with `piece` undone, or with none. Empty if the time limit or a stop came first.
    std::optional<Checked> check(const Piece* piece) {
        const auto checked = guarded([&]() -> std::optional<Checked> {
            release_attempts(trial_, board_);
            attempts::Run run({board_, home_, trial_.config, put_probe(commit_without(piece)), wall_time()},
                              trial_.runtime);
            const SandboxUse use = run_sandbox(run, {.deadline = deadline_}, request_.stop);
            return use.has_ended ? std::optional(Checked{collect_evidence(run), use.took}) : std::nullopt;
        });
        if (request_.stop.stop_requested()) {
            return std::nullopt;
        }
        return checked ? *checked
                       : Checked{{.end = policy::End::not_started, .detail = checked.error().message()}};
    }

    [[nodiscard]] CommitId commit_without(const Piece* piece) const {
        const git::Repository repository(mirror_);
        const TreeId base = repository.commit(job_.branch.base).tree;
        const TreeId tree = piece != nullptr ? tree_without(repository, base, *piece) : base;
        return repository.write_commit({tree, {job_.branch.base}, "Try the strength of the check\n"},
                                       trial_.config.settings.author, wall_time());
    }

    AttemptId put_probe(const CommitId& commit) {
        const Attempt attempt{.id = AttemptId(random_id()),
                              .job = job_.id,
                              .kind = AttemptKind::probe, // It gets ~/.cache, and leaves no snapshot.
                              .runtime = trial_.config.settings.runtime,
                              .token = random_token(),
                              .commit = commit,
                              .probe = Probe{.kind = ProbeKind::can_fail, .commit = commit}};
        board_.write([&] {
            board_.save(job_, wall_time());
            board_.save(attempt);
        });
        return attempt.id;
    }

    Trial& trial_;
    Strength& strength_;
    const TrialRequest& request_ = trial_.request;
    const Home& home_ = trial_.place.home();
    Job job_ = trial_.job;
    JobOptions options_ = trial_.config.options_for(job_);
    fs::path mirror_ = home_.mirror(job_);
    SteadyTime deadline_ = steady_time() + strength_.time_limit;
    board::Board board_{home_.database()};
};

} // namespace

Strength measure_strength(Trial& trial, Duration time_limit) {
    Strength strength{.time_limit = time_limit};
    const SteadyTime began = steady_time();
    if (trial.report.fetch.failure.empty() &&
        policy::command_in(trial.config.options_for(trial.job).verify).empty()) {
        strength.end = StrengthEnd::no_verify;
    } else if (!trial.report.passed()) {
        strength.end = StrengthEnd::trial_failed;
    } else {
        strength.end = StrengthRuns(trial, strength).run();
    }
    strength.took = steady_time() - began;
    return strength;
}

} // namespace loops::trial
