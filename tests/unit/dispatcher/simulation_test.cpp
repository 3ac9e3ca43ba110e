// The real dispatcher, board and git under seeded faults, and then in calm. LOOPS_SEEDS=FIRST-LAST
// chooses the seeds.

#include "base/json.h"
#include "base/log.h"
#include "base/process.h"
#include "commands/steer.h"
#include "dispatcher/dispatcher.h"
#include "git/changes.h"
#include "git/repository.h"
#include "scratch.h"
#include "simulated_agents.h"

#include <fmt/core.h>

namespace loops::simulation {
namespace {

class Simulation {
public:
    explicit Simulation(unsigned seed) : dice_{std::mt19937(seed)} {
        config_->settings.max_parallel = 1 + static_cast<int>(dice_.below(3));
        world_.on_start = [this](const FakeSandbox& box) { check_start(box); };
        world_.on_remove = [this](const FakeSandbox& box) { check_removal(box); };
        world_.plan = [this] {
            const Json text{{"type", "text"}, {"text", json_text({{"tasks", random_tasks(dice_, 4)}})}};
            return json_text({{"content", Json::array({text})}, {"stop_reason", "end_turn"}});
        };
    }

    void run() {
        drop_spec();
        for (int turn = 0; turn < 250; ++turn) {
            survive([this] { dice_.percent(8) ? mischief() : progress(); });
        }
        world_.stormy = world_.engine_down = false;
        settle();
        check_all_stopped_for_a_reason();
        // A person who answers everything gets everything finished.
        for (int round = 0; round < 20 && !board().open_jobs().empty(); ++round) {
            for (const Job& job : board().open_jobs()) {
                (void)commands::retry(desk_, job.id, "go on");
            }
            settle();
        }
        check_the_end();
    }

    [[nodiscard]] int crashes() const { return world_.crashes; }
    [[nodiscard]] std::size_t sandboxes() const { return world_.ever_started.size(); }

private:
    static Home made_home(const fs::path& root) {
        Home home{root};
        home.make_folders();
        return home;
    }

    board::Board& board() { return desk_.board(); }

    void survive(const std::function<void()>& action) {
        try {
            action();
        } catch (const Crash&) {
            ++world_.crashes;
            dispatcher_.reset();
            world_.workers.clear();
            for (FakeSandbox& box : world_.sandboxes) {
                box.on_end = nullptr;
            }
        }
    }

    void drop_spec() {
        Json spec{{"title", "job"}, {"body", "request"}};
        if (dice_.percent(65)) {
            spec["tasks"] = random_tasks(dice_, 5);
        } else if (dice_.percent(40)) {
            spec.update({{"mode", "loop"}, {"completion_promise", "it works"}});
        }
        for (const char* check : {"verify", "until"}) {
            spec[check] = dice_.percent(40) ? "check" : "";
        }
        if (dice_.percent(10)) {
            const fs::path origin = scratch_.path / fmt::format("origin-{}.git", specs_);
            REQUIRE(run_command({.argv = {"git", "init", "--quiet", "--bare", "--template=", origin}})
                        ->succeeded());
            spec["repo"] = origin.string();
        }
        write_file(home_.queue() / fmt::format("{}.json", ++specs_), json_text(spec));
    }

    /// One thing happens, of those that can. If none can, time passes.
    void progress() {
        if (!dispatcher_) {
            dispatcher_.emplace(home_, config_, world_);
            world_.woken = true;
        }
        const auto live = std::ranges::find(world_.sandboxes, true, &FakeSandbox::live);
        if (!world_.workers.empty() && dice_.percent(60)) {
            const auto chosen =
                world_.workers.begin() + static_cast<std::ptrdiff_t>(dice_.below(world_.workers.size()));
            const auto work = std::move(*chosen);
            world_.workers.erase(chosen);
            world_.maybe_crash(15);
            work();
            world_.maybe_crash(15);
            world_.woken = true;
        } else if (live != world_.sandboxes.end() && dice_.percent(35)) {
            finish_sandbox(world_, dice_, *live, board().attempt(live->sandbox.attempt).value());
        } else if (std::exchange(world_.woken, false) || world_.clock >= next_step_) {
            next_step_ = dispatcher_->step();
        } else if (world_.workers.empty()) {
            world_.clock = next_step_;
        }
    }

    void mischief() {
        switch (dice_.below(12)) {
        case 0: world_.engine_down = true; break;
        case 1: specs_ < 3 ? drop_spec() : void(); break;
        case 2: steer(); break;
        case 3: dice_.percent(40) ? reboot() : void(); break;
        case 4: world_.clock += dice_.percent(20) ? 40min : 1min; break;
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

    void steer() {
        const std::vector<Job> jobs = board().open_jobs();
        const std::vector<Task> tasks =
            jobs.empty() ? std::vector<Task>{} : board().tasks(jobs[dice_.below(jobs.size())].id);
        if (tasks.empty()) {
            return;
        }
        const Task& task = tasks[dice_.below(tasks.size())];
        switch (dice_.below(8)) {
        case 0: (void)commands::cancel(desk_, task.job); break;
        case 1:
        case 2: (void)commands::cancel(desk_, task.id); break;
        case 3: (void)commands::skip(desk_, task.id); break;
        default: (void)commands::retry(desk_, task.id, "");
        }
    }

    bool is_at_rest() {
        const auto is_blocked = [](const Job& job) { return job.state == JobState::blocked; };
        const std::size_t jobs = board().open_jobs().size() + board().finished_jobs(-1).size();
        return jobs >= specs_ && board().open_attempts().empty() &&
               std::ranges::all_of(board().open_jobs(), is_blocked);
    }

    void settle() {
        for (int round = 0; round == 0 || !is_at_rest(); ++round) {
            REQUIRE_MESSAGE(round < 1000, "invariant 8: it never settles\n",
                            read_file(home_.board_page()).value());
            for (int turn = 0; turn < 12; ++turn) {
                progress();
            }
        }
    }

    void check_start(const FakeSandbox& box) {
        const sandbox::Sandbox& started = box.sandbox;
        CHECK_MESSAGE(std::ssize(world_.sandboxes) <= config_->settings.max_parallel, "invariant 1");
        CHECK_MESSAGE(!has(world_.ever_started, started.attempt), "invariant 2: an attempt ran twice");
        CHECK_MESSAGE(std::ranges::count_if(world_.sandboxes,
                                            [&](const FakeSandbox& other) {
                                                return other.live && other.sandbox.task == started.task;
                                            }) == 1,
                      "invariant 2: two live attempts");
        for (const TaskId& id : board().task(started.task).value_or(Task{}).depends_on) {
            const TaskState state = board().task(id)->state;
            CHECK_MESSAGE((state != TaskState::done || fs::exists(started.folder.workspace() / id)),
                          "invariant 3");
            CHECK_MESSAGE(is_finished(state), "invariant 3: it started too early");
        }
    }

    void check_removal(const FakeSandbox& box) {
        const Attempt attempt = board().attempt(box.sandbox.attempt).value();
        CHECK_MESSAGE(!box.live, "a live sandbox was removed");
        CHECK_MESSAGE((attempt.kind != AttemptKind::agent || !attempt.stored.empty()),
                      "invariant 4: work was not stored");
        CHECK_MESSAGE((!box.ended_by_itself || attempt.outcome != Outcome::interrupted),
                      "invariant 2: a result was lost");
        CHECK_MESSAGE((!box.cut_off || attempt.stop != StopCause::none || attempt.outcome != Outcome::failed),
                      "a reboot cost a strike");
    }

    void check_all_stopped_for_a_reason() {
        for (const Job& job : board().open_jobs()) {
            CHECK_MESSAGE(job.why.command.starts_with("loops "), "invariant 8: ", job.why.reason);
            for (const Task& task : board().tasks(job.id)) {
                CHECK_MESSAGE((is_finished(task) || !task.why.reason.empty()),
                              "invariant 8: a card has no reason");
            }
        }
    }

    void check_branch(const Job& job) {
        const fs::path mirror = home_.mirror(job);
        const Strings files = git::list_files(mirror, job.tip);
        std::vector<CommitId> landed;
        for (const Task& task : board().tasks(job.id)) {
            const auto runs = board().attempts(job.id, task.id);
            CHECK_MESSAGE(std::ssize(task.landed) <=
                              std::ranges::count(runs, AttemptKind::agent, &Attempt::kind),
                          "invariant 4");
            CHECK_MESSAGE((task.state != TaskState::done || has(files, task.id)),
                          "done work is not on the branch");
            landed.insert(landed.end(), task.landed.begin(), task.landed.end());
        }
        for (CommitId commit = job.tip; commit != job.base; commit = git::first_parent(mirror, commit)) {
            REQUIRE_MESSAGE(std::erase(landed, commit) == 1, "invariant 4: a commit that no task landed");
            CHECK_MESSAGE((job.options.verify.value_or("").empty() || !git::file_at(mirror, commit, "bad")),
                          "the gate let one by");
            CHECK_FALSE(contains(git::file_at(mirror, commit, "shared").value_or(""), "<<<"));
        }
        CHECK_MESSAGE(landed.empty(), "invariant 4: landed work is not on the branch");
        if (!job.repo.empty() && job.tip != job.base) {
            CHECK(git::Repository(job.repo).branch(job.branch) == job.tip);
        }
    }

    void check_the_end() {
        CHECK_MESSAGE(board().open_jobs().empty(), "invariant 8\n", read_file(home_.board_page()).value());
        CHECK_MESSAGE(board().finished_jobs(-1).size() == specs_, "invariant 5");
        CHECK(world_.sandboxes.empty());
        CHECK(fs::is_empty(home_.attempts()));
        for (const Job& job : board().finished_jobs(-1)) {
            if (job.state == JobState::done) {
                check_branch(job);
            }
        }
    }

    static std::shared_ptr<Config> simulated_config(const commands::Desk& desk) {
        auto config = std::make_shared<Config>(desk.config().value());
        config->variables["ANTHROPIC_API_KEY"] = "simulated";
        config->settings.min_free_space = 1;
        return config;
    }

    Dice dice_;
    Scratch scratch_;
    Home home_ = made_home(scratch_.path / "home");
    commands::Desk desk_{home_};
    std::shared_ptr<Config> config_ = simulated_config(desk_);
    SimulatedWorld world_{dice_};
    std::optional<dispatcher::Dispatcher> dispatcher_;
    Time next_step_;
    std::size_t specs_ = 0;
};

} // namespace

TEST_CASE("the invariants hold under crashes, outages, lost replies and late results") {
    silence_info();
    const char* chosen = std::getenv("LOOPS_SEEDS");
    const Strings range = split(chosen == nullptr ? "1-40" : chosen, '-');
    std::size_t sandboxes = 0;
    int crashes = 0;
    for (auto seed = std::stoul(range.front()); seed <= std::stoul(range.back()); ++seed) {
        CAPTURE(seed);
        Simulation simulation(static_cast<unsigned>(seed));
        simulation.run();
        crashes += simulation.crashes();
        sandboxes += simulation.sandboxes();
    }
    MESSAGE(crashes, " crashes over ", sandboxes, " sandboxes");
    CHECK(crashes > 0);
}

} // namespace loops::simulation
