// The real dispatcher, board, meter and git under seeded faults, and then in calm. LOOPS_SEEDS=FIRST-LAST
// chooses the seeds.

#include "base/json.h"
#include "base/log.h"
#include "base/secrets.h"
#include "commands/operations.h"
#include "dispatcher/dispatcher.h"
#include "full_pass.h"
#include "invariants.h"
#include "scratch.h"
#include "simulated_agents.h"
#include "simulated_person.h"

#include <doctest/doctest.h>

namespace loops::simulation {
namespace {

/// How often each thing happened, so that a run in which one never did cannot pass.
using Tally = std::map<std::string, std::size_t>;

class Simulation {
public:
    explicit Simulation(unsigned seed) : dice_{std::mt19937(seed)} {
        config_->settings.max_parallel = 1 + static_cast<int>(dice_.below(4));
        world_.on_start = [this](const FakeSandbox& box) {
            invariants_.check_start(box);
            const Task task = board().task(TaskId(box.sandbox.task)).value_or(Task{});
            checks_ahead_ +=
                task.candidate() != nullptr && task.candidate()->onto != board().job(task.job)->branch.tip
                    ? 1
                    : 0;
        };
        world_.on_remove = [this](const FakeSandbox& box) { invariants_.check_removal(box); };
        world_.fault_of = [this](const AttemptId& attempt) { return faults_[board().attempt(attempt)->job]; };
        world_.plan = [this] {
            const Json text{{"type", "text"}, {"text", json_text({{"tasks", random_tasks(dice_, 4)}})}};
            return json_text({{"content", Json::array({text})}, {"stop_reason", "end_turn"}});
        };
    }

    void run(Tally& tally) {
        person_.drop_spec(config_->settings.max_parallel > 2);
        for (int turn = 0; turn < 300; ++turn) {
            survive([this] { dice_.percent(10) ? mischief() : progress(); });
        }
        world_.stormy = world_.engine_down = false;
        settle();
        // A finished job can be synced or reopened, which few of them are in time for during the storm.
        person_.steer();
        settle();
        answer_all();
        for (const Job& job : board().open_jobs()) {
            CHECK_MESSAGE(is_afflicted(job), "invariant 11\n", read_file(home_.board_page()).value());
            ++tally["jobs held by a lasting fault"];
        }
        for (const Job& job : board().open_jobs()) {
            if (dice_.percent(30)) {
                CHECK_NOTHROW_MESSAGE(commands::perform("cancel", store_, {{"id", job.id}}),
                                      "invariant 11: it cannot be cancelled");
            }
        }
        settle();
        mend_faults();
        answer_all();
        invariants_.check_the_end(person_.specs());
        count(tally);
    }

private:
    static Home made_home(const fs::path& root) {
        Home home{root};
        home.make_folders();
        return home;
    }

    static std::shared_ptr<Config> simulated_config(const Store& store) {
        auto config = std::make_shared<Config>(store.config().value());
        config->variables["ANTHROPIC_API_KEY"] = "simulated";
        config->settings.min_free_space = 1;
        config->settings.budget.day = {}; // The meter takes the day from the real clock.
        return config;
    }

    board::Board& board() { return store_.board(); }

    void survive(const std::function<void()>& action) {
        try {
            action();
        } catch (const Crash&) {
            ++world_.crashes;
            dispatcher_.reset();
            world_.meter.reset();
            world_.workers.clear();
            for (FakeSandbox& box : world_.sandboxes) {
                box.on_end = nullptr;
                box.call.reset();
            }
        }
    }

    /// One thing happens, of those that can. If none can, time passes.
    void progress() {
        if (!dispatcher_) {
            world_.meter.emplace(home_, config_, [this] { world_.woken = true; });
            world_.meter->charge_leftovers();
            dispatcher_.emplace(home_, config_, world_).witness = check_against_full_pass;
            world_.woken = true;
        }
        FakeSandbox* live = some_live_sandbox();
        if (!world_.workers.empty() && dice_.percent(60)) {
            const auto chosen =
                world_.workers.begin() + static_cast<std::ptrdiff_t>(dice_.below(world_.workers.size()));
            const auto work = std::move(*chosen);
            world_.workers.erase(chosen);
            world_.maybe_crash(15);
            work();
            world_.maybe_crash(15);
            world_.woken = true;
        } else if (live != nullptr && dice_.percent(45)) {
            act_in(*live);
        } else if (std::exchange(world_.woken, false) || world_.uptime >= next_step_) {
            next_step_ = dispatcher_->step();
        } else if (world_.workers.empty()) {
            world_.pass(next_step_ - world_.uptime);
        }
    }

    /// Checks take longer than agents during the storm, so that landings queue up.
    FakeSandbox* some_live_sandbox() {
        std::vector<FakeSandbox*> live;
        for (FakeSandbox& box : world_.sandboxes) {
            if (box.live) {
                live.push_back(&box);
            }
        }
        FakeSandbox* chosen = live.empty() ? nullptr : live[dice_.below(live.size())];
        const bool is_check =
            chosen != nullptr && board().attempt(chosen->sandbox.attempt)->kind == AttemptKind::verify;
        return is_check && live.size() > 1 && world_.stormy && dice_.percent(50) ? nullptr : chosen;
    }

    void act_in(FakeSandbox& box) {
        const Attempt attempt = board().attempt(box.sandbox.attempt).value();
        if (world_.stormy && attempt.kind == AttemptKind::agent && dice_.percent(45)) {
            call_model(world_, dice_, box, attempt);
            invariants_.check_spend();
        } else {
            finish_sandbox(world_, dice_, box, attempt);
            invariants_.note_work(box);
        }
    }

    void mischief() {
        switch (dice_.below(16)) {
        case 0: world_.engine_down = true; break;
        case 1: person_.specs() < 3 ? person_.drop_spec() : void(); break;
        case 2:
        case 3:
        case 4: person_.steer(); break;
        case 5: dice_.percent(40) ? reboot() : void(); break;
        case 6: world_.pass(dice_.percent(20) ? 40min : 1min); break;
        case 7: world_.clock += dice_.percent(50) ? 0h : (dice_.percent(50) ? 30h : -30h); break;
        case 8: dice_.percent(25) ? afflict() : void(); break;
        default: world_.engine_down = false;
        }
    }

    void reboot() {
        for (FakeSandbox& box : world_.sandboxes) {
            box.cut_off = box.cut_off || box.live;
            box.live = false;
        }
        world_.maybe_crash(1000);
    }

    /// Gives one job, or the repository, a fault that outlasts the storm.
    void afflict() {
        const std::vector<Job> jobs = board().open_jobs();
        if (jobs.empty() || dice_.percent(25)) {
            person_.set_origin_away(true);
            return;
        }
        const JobId& job = jobs[dice_.below(jobs.size())].id;
        if (faults_[job] == LastingFault::none) {
            faults_[job] = static_cast<LastingFault>(1 + dice_.below(4));
        }
        if (faults_[job] == LastingFault::no_results) {
            remove_tree(home_.results(job));
            write_file(home_.results(job), "in the way");
        }
    }

    bool is_afflicted(const Job& job) {
        return faults_[job.id] != LastingFault::none || (!job.repo.empty() && person_.origin_is_away()) ||
               std::ranges::any_of(job.after,
                                   [&](const JobId& id) { return !is_finished(board().job(id)->state); });
    }

    void mend_faults() {
        for (const auto& [job, fault] : std::exchange(faults_, {})) {
            fault == LastingFault::no_results ? remove_tree(home_.results(job)) : void();
        }
        person_.set_origin_away(false);
    }

    bool has_stopped(const Job& job) {
        const auto holds_it = [&](const JobId& id) {
            const Job earlier = board().job(id).value();
            return !is_finished(earlier.state) && has_stopped(earlier);
        };
        return job.state == JobState::blocked ||
               (job.stage == Stage::fetching && std::ranges::any_of(job.after, holds_it));
    }

    bool is_at_rest() {
        const std::vector<Job> open = board().open_jobs();
        return invariants_.specs_taken() >= person_.specs() && board().open_attempts().empty() &&
               std::ranges::all_of(open, [&](const Job& job) { return has_stopped(job); });
    }

    void settle() {
        for (int round = 0; round == 0 || !is_at_rest(); ++round) {
            REQUIRE_MESSAGE(round < 2000, "invariants 8 and 11: it never settles\n",
                            read_file(home_.board_page()).value());
            for (int turn = 0; turn < 12; ++turn) {
                progress();
            }
        }
        next_step_ = dispatcher_->step();
    }

    /// A person who does what each card says gets every job finished that no fault holds.
    void answer_all() {
        for (int round = 0; round < 40; ++round) {
            invariants_.check_all_stopped_for_a_reason();
            std::vector<Job> jobs = board().open_jobs();
            std::erase_if(jobs, [&](const Job& job) {
                return job.state != JobState::blocked ||
                       (round > 0 && faults_[job.id] != LastingFault::none) ||
                       (round > 0 && !job.repo.empty() && person_.origin_is_away());
            });
            if (jobs.empty()) {
                return;
            }
            for (const Job& job : jobs) {
                person_.follow_advice(job);
            }
            settle();
        }
    }

    void count(Tally& tally) {
        tally["crashes"] += static_cast<std::size_t>(world_.crashes);
        tally["checks ahead of their turn"] += checks_ahead_;
        tally["sandboxes"] += world_.ever_started.size();
        for (const Job& job : board().finished_jobs(-1)) {
            const std::vector<Task> tasks = board().tasks(job.id);
            for (const Attempt& attempt : board().all_attempts(job.id)) {
                const bool was_dropped = attempt.kind == AttemptKind::verify &&
                                         attempt.stop == StopCause::cancelled && !attempt.task.empty() &&
                                         board().task(attempt.task)->state() == TaskState::done;
                tally["findings of the gate"] += attempt.probe && attempt.outcome == Outcome::failed ? 1 : 0;
                tally["runs from cold on a tip"] +=
                    attempt.kind == AttemptKind::verify && attempt.task.empty() ? 1 : 0;
                tally["checks stopped behind a failure"] += was_dropped ? 1 : 0;
            }
            tally["jobs after another"] += job.after.size();
            tally["approved pushes"] += job.review.approved.empty() ? 0 : 1;
            tally["declared changes to checks"] += job.gate.declarations.size();
            tally["raised budgets"] += job.cap.usd ? 1 : 0;
            tally["jobs with files left out"] += job.review.left_out.empty() ? 0 : 1;
            tally["merges by sync"] +=
                static_cast<std::size_t>(std::ranges::count(tasks, Origin::merge, &Task::origin));
            tally["reopenings"] +=
                static_cast<std::size_t>(std::ranges::count(tasks, Origin::review, &Task::origin));
        }
    }

    Dice dice_;
    Scratch scratch_;
    Home home_ = made_home(scratch_.path / "home");
    Store store_{home_};
    std::shared_ptr<Config> config_ = simulated_config(store_);
    SimulatedWorld world_{dice_};
    Person person_{store_, dice_, scratch_.path / "origin.git"};
    Invariants invariants_{store_, *config_, world_};
    std::map<JobId, LastingFault> faults_;
    std::optional<dispatcher::Dispatcher> dispatcher_;
    SteadyTime next_step_;
    std::size_t checks_ahead_ = 0;
};

} // namespace

TEST_CASE("the invariants hold under crashes, outages, lost replies, late results and lasting faults") {
    silence_info();
    remember_secret(simulated_secret);
    const char* chosen = std::getenv("LOOPS_SEEDS");
    const Strings range = split(chosen == nullptr ? "1-60" : chosen, '-');
    Tally tally{{"jobs held by a lasting fault", 0}};
    for (auto seed = std::stoul(range.front()); seed <= std::stoul(range.back()); ++seed) {
        CAPTURE(seed);
        Simulation(static_cast<unsigned>(seed)).run(tally);
    }
    for (const auto& entry : tally) {
        MESSAGE(entry.first, ": ", entry.second);
        CHECK_MESSAGE((entry.second > 0 || chosen != nullptr), "the usual seeds must have some ",
                      entry.first);
    }
}

} // namespace loops::simulation
