#include "trial/trial_check.h"

#include "attempts/collect.h"
#include "attempts/prepare.h"
#include "attempts/shell/trial_shell.h"
#include "base/ids.h"
#include "base/secrets.h"
#include "gateway/gateway.h"
#include "trial/proposal.h"

#include <fmt/core.h>
#include <future>
#include <mutex>
#include <set>
#include <thread>

namespace loops::trial {
namespace {

constexpr Duration longest_shell = 12h;

class BaseCheck {
public:
    explicit BaseCheck(Trial& trial)
        : request_(trial.request), config_(trial.config), allowed_(trial.allowed), place_(trial.place),
          home_(place_.home()), board_(home_.database()), runtime_(*trial.runtime), job_(trial.job),
          report_(trial.report) {}

    void run() {
        attempts::Assignment assignment(board_, home_, config_, put_on_board(), wall_time());
        const sandbox::Places places = runtime_.places(assignment.sandbox);
        report_.limits = assignment.sandbox.limits;
        if (request_.shell) {
            place_.share("caches");
        }
        // Without the trial's "*", so that git fetches go the way that a job's would, and ask for no tunnel.
        std::erase(assignment.options.allow, "*");
        report_.opened_shell = request_.shell.has_value();
        attempts::prepare(assignment, places).value();
        if (!request_.shell) {
            place_.share("caches"); // Only now: with a warm cache it would not show the hosts that it needs.
        }
        request_.say(fmt::format("Running `setup` and {} on {}", request_.shell ? "a shell" : "`verify`",
                                 job_.base_branch));
        const auto ran = guarded([&] { return run_sandbox(assignment); });
        request_.heed_stop();
        if (!ran) {
            report_.setup = TrialStep{"could not be run: " + ran.error().message()};
            return;
        }
        assignment.now = wall_time();
        const auto observed = runtime_.observe(assignment.sandbox).value();
        note_outcome(assignment, attempts::collect(assignment, places, observed), *ran);
    }

private:
    AttemptId put_on_board() {
        Job job = job_;
        job.options.allow.emplace_back("*");
        std::ranges::copy(allowed_, std::back_inserter(job.options.allow));
        if (request_.shell) {
            job.options.sandbox.timeout = longest_shell;
            job.options.sandbox.idle = 0s;
        }
        const Attempt attempt{.id = random_id(),
                              .job = job.id,
                              // What a person does in a shell is not to reach the cache.
                              .kind = request_.shell ? AttemptKind::goal_check : AttemptKind::base_check,
                              .runtime = config_.settings.runtime,
                              .token = random_token(),
                              .command =
                                  fmt::format(": >\"$LOOPS_TASK_DIR/out/{}\"; {}", attempts::past_setup_mark,
                                              policy::command_in(config_.options_for(job).verify)),
                              .commit = job.base};
        board_.write([&] {
            board_.save(job, wall_time());
            board_.save(attempt);
        });
        return attempt.id;
    }

    /// Gives the time that it ran for.
    Duration run_sandbox(attempts::Assignment& assignment) {
        const sandbox::Sandbox& sandbox = assignment.sandbox;
        gateway::Gateway gateway(home_, std::make_shared<const Config>(config_), nullptr);
        gateway.open({.payer = {.job = job_.id, .attempt = sandbox.attempt},
                      .token = assignment.attempt.token,
                      .socket = sandbox.folder.gateway_socket(),
                      .on_host = [this](const std::string& host) {
                          const std::scoped_lock lock(mutex_);
                          hosts_.insert(host);
                      }});
        const auto shell = request_.shell
                               ? std::make_unique<attempts::TrialShell>(sandbox.folder, *request_.shell)
                               : nullptr;
        runtime_.start(sandbox, request_.stop).value();
        const SteadyTime began = steady_time();
        // On a thread of its own, because an engine can take a minute to answer.
        std::future<Bytes> measured;
        bool live = true;
        for (int round = 1; live && !request_.stop.stop_requested(); ++round) {
            shell ? shell->relay(100ms) : std::this_thread::sleep_for(100ms);
            live = runtime_.observe(sandbox)->presence == sandbox::Presence::live;
            if (measured.valid() && measured.wait_for(0s) == std::future_status::ready) {
                note_disk(assignment, measured.get());
            }
            if (round % 30 == 0 && !measured.valid()) {
                measured = std::async(std::launch::async, [&] { return disk_used(sandbox); });
            }
        }
        const Duration took = steady_time() - began;
        if (shell) {
            shell->relay(100ms); // Its last output.
        }
        gateway.close(sandbox.attempt);
        note_disk(assignment, measured.valid() ? std::max(measured.get(), disk_usage(sandbox.folder.root))
                                               : disk_used(sandbox));
        return took;
    }

    /// If the runtime gives no answer, the attempt's folder is most of it.
    Bytes disk_used(const sandbox::Sandbox& sandbox) {
        const auto used = runtime_.disk_used(sandbox);
        return used ? *used : disk_usage(sandbox.folder.root);
    }

    void note_disk(attempts::Assignment& assignment, Bytes used) {
        report_.peak_disk = std::max(report_.peak_disk, used);
        if (report_.peak_disk > report_.limits.disk) {
            assignment.attempt.stop = StopCause::disk;
            runtime_.stop(assignment.sandbox).value();
        }
    }

    void note_outcome(const attempts::Assignment& assignment, policy::Evidence evidence, Duration took) {
        const sandbox::Folder& folder = assignment.sandbox.folder;
        const auto record = sandbox::read_exit_record(folder).value_or(sandbox::ExitRecord{});
        report_.peak_memory = record.peak_memory;
        if (assignment.attempt.stop == StopCause::disk) {
            evidence.end = policy::End::disk;
        }
        const bool has_setup = !policy::command_in(assignment.options.setup).empty();
        const bool has_verify = !policy::command_in(assignment.options.verify).empty() && !request_.shell;
        const bool fine = request_.shell ? evidence.end == policy::End::exited : evidence.exited_well();
        const Duration rest = std::max<Duration>(took - record.setup_took, 0s);
        const bool ended_in_setup =
            has_setup && !fs::exists(fs::symlink_status(folder.out() / attempts::past_setup_mark));
        if (ended_in_setup) {
            evidence.output_tail =
                trim(tail(masked(printable(read_tail(folder.setup_log(), 12 * kib))), 6 * kib));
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
        report_.output = fine ? "" : evidence.output_tail;
        note_hosts(evidence.incidents);
    }

    void note_hosts(const std::vector<Incident>& incidents) {
        std::ranges::copy_if(incidents, std::back_inserter(report_.refused),
                             [](const Incident& each) { return each.kind == IncidentKind::refused_host; });
        Strings allowed = config_.options_for(job_).allow;
        std::ranges::copy(allowed_, std::back_inserter(allowed));
        std::ranges::copy(config_.settings.allow, std::back_inserter(allowed));
        report_.allow = hosts_to_allow({hosts_.begin(), hosts_.end()}, report_.refused, allowed);
        if (!report_.allow.empty() || !job_.options.allow.empty()) {
            // The whole list, because it takes the place of the entry's.
            report_.entry.allow = config_.options_for(job_).allow;
            std::ranges::copy(report_.allow, std::back_inserter(report_.entry.allow));
        }
    }

    const TrialRequest& request_;
    const Config& config_;
    const Strings& allowed_;
    const TrialHome& place_;
    const Home& home_;
    board::Board board_;
    sandbox::Runtime& runtime_;
    const Job& job_;
    TrialReport& report_;
    std::mutex mutex_; // For `hosts_`, while the gateway is open.
    std::set<std::string> hosts_;
};

} // namespace

void check_base(Trial& trial) { BaseCheck(trial).run(); }

} // namespace loops::trial
