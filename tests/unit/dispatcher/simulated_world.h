#pragma once

#include "dispatcher/world.h"
#include "gateway/meter.h"

#include <random>

namespace loops::simulation {

/// The daemon dies. Not a std::exception, so nothing in the product can catch it and carry on.
struct Crash {};

/// Seeded choices that are the same with every standard library.
struct Dice {
    std::mt19937 source;

    std::size_t below(std::size_t count) { return source() % count; }
    bool percent(std::size_t chance) { return below(100) < chance; }
};

/// What is wrong with one job, for as long as the simulation says.
enum class LastingFault : std::uint8_t { none, never_starts, never_answers, always_fails, no_results };

struct FakeSandbox {
    sandbox::Sandbox sandbox;
    bool live = true;
    bool ended_by_itself = false;
    bool cut_off = false; // By a reboot.
    std::function<void()> on_end;
    std::optional<gateway::Reservation> call; // Under way.
};

/// A clock, a runtime and a model that do only what the simulation tells them, and fail as it allows.
class SimulatedWorld final : public dispatcher::World, public sandbox::Runtime {
public:
    explicit SimulatedWorld(Dice& dice) : dice_(dice) {}

    Time clock{24h * 20'000};
    SteadyTime uptime{1h};
    bool stormy = true;
    bool engine_down = false;
    bool woken = true;
    int crashes = 0;
    std::vector<std::function<void()>> workers;
    std::vector<FakeSandbox> sandboxes; // Those that exist.
    Strings ever_started;
    std::function<void(const FakeSandbox&)> on_start;
    std::function<void(const FakeSandbox&)> on_remove;
    std::function<std::string()> plan;
    std::function<LastingFault(const AttemptId&)> fault_of;
    std::optional<gateway::Meter> meter; // The real meter, which dies with the daemon.

    void pass(Duration time) {
        clock += time;
        uptime += time;
    }

    /// Ends a live sandbox. Its watcher may never hear of it.
    void end(FakeSandbox& box, std::optional<sandbox::ExitRecord> record);
    void maybe_crash(std::size_t per_thousand);

    Time now() override;
    SteadyTime steady() override { return uptime; }
    Bytes free_space() override;
    void run_aside(std::function<void()> work) override { workers.push_back(std::move(work)); }
    void wake() override { woken = true; }
    std::shared_ptr<sandbox::Runtime> runtime(RuntimeKind /*kind*/) override;
    void open_gateway(const gateway::Grant& /*grant*/) override { maybe_crash(15); }
    void close_gateway(const AttemptId& attempt) override;
    Result<HttpReply> call_model(const Payer& payer, const std::string& model, const std::string& body,
                                 const std::stop_token& stop) override;

    [[nodiscard]] sandbox::Places places(const sandbox::Sandbox& /*box*/) const override { return {}; }
    void probe() override;
    Result<void> start(const sandbox::Sandbox& box, const std::stop_token& stop) override;
    sandbox::Observation observe(const sandbox::Sandbox& box) override;
    Result<Bytes> disk_used(const sandbox::Sandbox& box) override;
    void watch(const sandbox::Sandbox& box, std::function<void()> on_end) override;
    void stop(const sandbox::Sandbox& box) override;
    void remove(const AttemptId& attempt) override;
    std::vector<AttemptId> list() override;
    sandbox::Shortcomings shortcomings() override { return {}; }

private:
    FakeSandbox* find(const AttemptId& attempt);
    /// One call to the engine: the daemon may die before or after it, and its reply may be lost.
    template <typename Call> auto engine_call(const Call& call) -> decltype(call());
    /// The same, about one sandbox, which may never get an answer.
    template <typename Call>
    auto sandbox_call(const sandbox::Sandbox& box, const Call& call) -> decltype(call());

    Dice& dice_;
};

} // namespace loops::simulation
