#include "simulated_world.h"

#include "sandbox/guest_side.h"

namespace loops::simulation {

void SimulatedWorld::maybe_crash(std::size_t per_thousand) {
    if (stormy && dice_.below(1000) < per_thousand) {
        throw Crash{}; // NOLINT(bugprone-std-exception-baseclass)
    }
}

template <typename Call> auto SimulatedWorld::engine_call(const Call& call) -> decltype(call()) {
    maybe_crash(15);
    if (engine_down) {
        return Error("the engine does not answer", ErrorKind::unavailable);
    }
    auto reply = call();
    maybe_crash(15);
    if (stormy && dice_.percent(4)) {
        return Error("the reply was lost", ErrorKind::unavailable);
    }
    return reply;
}

template <typename Call>
auto SimulatedWorld::sandbox_call(const sandbox::Sandbox& box, const Call& call) -> decltype(call()) {
    switch (fault_of(box.attempt)) {
    case LastingFault::never_answers: return Error("this sandbox does not answer", ErrorKind::unavailable);
    case LastingFault::always_fails: return Error("this sandbox is broken");
    default: return engine_call(call);
    }
}

void SimulatedWorld::close_gateway(const AttemptId& attempt) {
    maybe_crash(15);
    if (FakeSandbox* box = find(attempt); box != nullptr && box->call) {
        meter->settle(*std::exchange(box->call, {}), std::nullopt);
    }
}

Time SimulatedWorld::now() {
    // The clock is read all over, inside transactions too, so the daemon can die almost anywhere.
    maybe_crash(3);
    return clock;
}

Bytes SimulatedWorld::free_space() { return stormy && dice_.percent(3) ? 0 : 100 * gib; }

std::shared_ptr<sandbox::Runtime> SimulatedWorld::runtime(RuntimeKind /*kind*/) {
    return {std::shared_ptr<void>(), this};
}

Result<HttpReply> SimulatedWorld::call_model(const Payer& /*payer*/, const std::string& /*model*/,
                                             const std::string& /*body*/, const std::stop_token& /*stop*/) {
    return engine_call([&]() -> Result<HttpReply> { return HttpReply{.status = 200, .body = plan()}; });
}

FakeSandbox* SimulatedWorld::find(const AttemptId& attempt) {
    const auto found = std::ranges::find_if(
        sandboxes, [&](const FakeSandbox& box) { return box.sandbox.attempt == attempt; });
    return found == sandboxes.end() ? nullptr : &*found;
}

void SimulatedWorld::end(FakeSandbox& box, std::optional<sandbox::ExitRecord> record) {
    if (record) {
        record->finished_at = clock;
        sandbox::write_exit_record(box.sandbox.folder.run(), *record);
    }
    box.live = false;
    if (box.on_end && dice_.percent(70)) {
        box.on_end();
    }
}

void SimulatedWorld::probe() {
    engine_call([] { return Result<void>(); }).value();
}

Result<void> SimulatedWorld::start(const sandbox::Sandbox& box, const std::stop_token& /*stop*/) {
    return engine_call([&]() -> Result<void> {
        if (find(box.attempt) != nullptr) {
            return {};
        }
        if ((stormy && dice_.percent(3)) || fault_of(box.attempt) == LastingFault::never_starts) {
            return Error("no such image");
        }
        on_start(sandboxes.emplace_back(FakeSandbox{box}));
        ever_started.push_back(box.attempt);
        return {};
    });
}

sandbox::Observation SimulatedWorld::observe(const sandbox::Sandbox& box) {
    auto outcome = sandbox_call(box, [&]() -> Result<sandbox::Observation> {
        const FakeSandbox* found = find(box.attempt);
        if (found == nullptr) {
            return sandbox::Observation{};
        }
        return sandbox::Observation{found->live ? sandbox::Presence::live : sandbox::Presence::ended};
    });
    return outcome.value();
}

Result<Bytes> SimulatedWorld::disk_used(const sandbox::Sandbox& /*box*/) {
    return engine_call([&]() -> Result<Bytes> { return stormy && dice_.percent(2) ? 100 * gib : kib; });
}

void SimulatedWorld::watch(const sandbox::Sandbox& box, std::function<void()> on_end) {
    find(box.attempt)->on_end = std::move(on_end);
}

void SimulatedWorld::stop(const sandbox::Sandbox& box) {
    auto outcome = sandbox_call(box, [&] {
        if (FakeSandbox* found = find(box.attempt); found != nullptr && found->live) {
            end(*found, sandbox::ExitRecord{sandbox::Ending::signalled, 143});
        }
        return Result<void>();
    });
    outcome.value();
}

void SimulatedWorld::remove(const AttemptId& attempt) {
    auto outcome = engine_call([&] {
        if (const FakeSandbox* found = find(attempt)) {
            on_remove(*found);
            sandboxes.erase(sandboxes.begin() + (found - sandboxes.data()));
        }
        return Result<void>();
    });
    outcome.value();
}

std::vector<AttemptId> SimulatedWorld::list() {
    auto outcome = engine_call([&]() -> Result<std::vector<AttemptId>> {
        std::vector<AttemptId> ids(sandboxes.size());
        std::ranges::transform(sandboxes, ids.begin(),
                               [](const FakeSandbox& box) { return box.sandbox.attempt; });
        return ids;
    });
    return outcome.value();
}

} // namespace loops::simulation
