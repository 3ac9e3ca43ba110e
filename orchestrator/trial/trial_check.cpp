#include "trial/trial_check.h"

#include "attempts/folders.h"
#include "attempts/run.h"
#include "attempts/shell/trial_shell.h"
#include "attempts/snapshots/store.h"
#include "base/ids.h"
#include "trial/needs.h"
#include "trial/trial_sandbox.h"

#include <fmt/core.h>
#include <mutex>
#include <set>

namespace loops::trial {
namespace {

constexpr Duration longest_shell = 12h;

class BaseCheck {
public:
    explicit BaseCheck(Trial& trial) : trial_(trial) {}

    void run() {
        release_attempts(trial_, board_);
        trial_.place.unshare("snapshots");
        attempts::Run run({board_, home_, trial_.config, put_on_board(), wall_time()}, trial_.runtime);
        report_.limits = run.sandbox.limits;
        report_.opened_shell = request_.shell.has_value();
        attempts::mark_end_of_setup(run);
        // Without the trial's "*", git fetches go the way that a job's would, and ask for no tunnel.
        std::erase(run.options.allow, "*");
        request_.say(fmt::format("Running `setup` and {} on {}", request_.shell ? "a shell" : "`verify`",
                                 trial_.job.branch.base_name));
        const auto took = guarded([&] { return run_on_base(run); });
        request_.heed_stop();
        if (!took) {
            report_.setup = TrialStep{"could not be run: " + took.error().message()};
            return;
        }
        note_outcome(run, collect_evidence(run), *took);
        attempts::make_snapshots_durable(home_);
    }

private:
    AttemptId put_on_board() {
        Job job = trial_.job;
        job.options.allow.emplace_back("*");
        std::ranges::copy(trial_.allowed, std::back_inserter(job.options.allow));
        if (request_.shell) {
            job.options.sandbox.timeout = longest_shell;
            job.options.sandbox.idle = 0s;
        }
        const Attempt attempt{.id = AttemptId(random_id()),
                              .job = job.id,
                              // What a person does in a shell is not to reach a snapshot.
                              .kind = request_.shell ? AttemptKind::goal_check : AttemptKind::base_check,
                              .runtime = trial_.config.settings.runtime,
                              .token = random_token(),
                              .commit = job.branch.base};
        board_.write([&] {
            board_.save(job, wall_time());
            board_.save(attempt);
        });
        return attempt.id;
    }

    /// Gives the time that it ran for.
    Duration run_on_base(attempts::Run& run) {
        std::optional<attempts::TrialShell> shell;
        SandboxWatch watch{.on_host = [this](const std::string& host) {
            const std::scoped_lock lock(mutex_);
            hosts_.insert(host);
        }};
        if (request_.shell) {
            trial_.place.share("snapshots");
            watch.when_filled = [&] { shell.emplace(run, *request_.shell); };
            watch.pass_time = [&](Duration time) { shell->relay(time); };
        } else {
            // Starting with a warm cache would hide the hosts that it needs.
            watch.when_filled = [&] { trial_.place.share("snapshots"); };
        }
        const SandboxUse use = run_sandbox(run, watch, request_.stop);
        if (shell) {
            shell->relay(100ms); // Its last output.
        }
        report_.peak_disk = use.peak_disk;
        return use.took;
    }

    void note_outcome(const attempts::Assignment& assignment, policy::Evidence evidence, Duration took) {
        const attempts::TrialMeasures record = attempts::measures_of(assignment);
        report_.peak_memory = record.peak_memory;
        report_.met_memory_cap = evidence.out_of_memory;
        report_.tests = evidence.tests;
        const bool has_setup = !policy::command_in(assignment.options.setup).empty();
        const bool has_verify = !policy::command_in(assignment.options.verify).empty() && !request_.shell;
        const bool fine = request_.shell ? evidence.end == policy::End::exited : evidence.exited_well();
        const Duration rest = std::max<Duration>(took - record.setup_took, 0s);
        const bool ended_in_setup = has_setup && !record.is_past_setup;
        if (ended_in_setup) {
            evidence.output_tail = record.setup_output;
        }
        if (evidence.end == policy::End::setup_failed) {
            evidence.end = policy::End::exited;
        }
        const std::string failure = fine ? "" : std::string(trim(policy::failure_reason("", evidence)));
        if (ended_in_setup) {
            report_.setup =
                TrialStep{fine ? "its output is ahead of the shell's" : failure, record.setup_took};
        } else if (has_setup) {
            report_.setup = TrialStep{"", record.setup_took};
        }
        if (!ended_in_setup && (has_verify || !fine)) {
            report_.verify = TrialStep{failure, rest};
        }
        const bool lacks_tests = request_.is_for_saving && !report_.has_counted_tests();
        report_.output = fine && !lacks_tests ? "" : evidence.output_tail;
        note_hosts(evidence.incidents);
    }

    void note_hosts(const std::vector<Incident>& incidents) {
        std::ranges::copy_if(incidents, std::back_inserter(report_.refused),
                             [](const Incident& each) { return each.kind == IncidentKind::refused_host; });
        Strings allowed = trial_.config.options_for(trial_.job).allow;
        std::ranges::copy(trial_.allowed, std::back_inserter(allowed));
        std::ranges::copy(trial_.config.settings.allow, std::back_inserter(allowed));
        report_.allow = hosts_to_allow({hosts_.begin(), hosts_.end()}, report_.refused, allowed);
        if (!report_.allow.empty() || !trial_.job.options.allow.empty()) {
            // The whole list, because it takes the place of the entry's.
            report_.entry.allow = trial_.config.options_for(trial_.job).allow;
            std::ranges::copy(report_.allow, std::back_inserter(report_.entry.allow));
        }
    }

    Trial& trial_;
    const TrialRequest& request_ = trial_.request;
    TrialReport& report_ = trial_.report;
    const Home& home_ = trial_.place.home();
    board::Board board_{home_.database()};
    std::mutex mutex_; // For `hosts_`, while the gateway is open.
    std::set<std::string> hosts_;
};

} // namespace

void release_attempts(const Trial& trial, board::Board& board) {
    const Home& home = trial.place.home();
    for (Attempt& attempt : board.open_attempts()) {
        trial.runtime->remove(attempt.id);
        attempts::remove_folder(home, attempt.id);
        remove_tree(home.results(attempt));
        attempt.state = AttemptState::closed;
        board.write([&] { board.save(attempt); });
    }
}

void check_base(Trial& trial) { BaseCheck(trial).run(); }

} // namespace loops::trial
