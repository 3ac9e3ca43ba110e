#include "attempts/agents/agent.h"
#include "attempts/collect.h"
#include "attempts/folders.h"
#include "attempts/handover.h"
#include "attempts/prepare.h"
#include "attempts/run.h"
#include "attempts/snapshots/snapshots.h"
#include "base/log.h"
#include "dispatcher/effects.h"
#include "report/loop_log.h"
#include "upkeep/checkouts.h"
#include "upkeep/snapshots.h"

namespace loops::dispatcher {
namespace {

attempts::Run run_of(const Worker& worker) {
    const AttemptId id(worker.subject.substr(0, worker.subject.find(policy::disk_suffix)));
    attempts::Assignment assignment(worker.board, worker.home, worker.config, id, worker.world.now());
    assignment.fetch_stop = worker.stop;
    auto runtime = worker.world.runtime(assignment.attempt.runtime);
    return {std::move(assignment), std::move(runtime)};
}

/// Applies `change` to the attempt, if it is still in the state that the effect found it in.
Conclusion amending(const Attempt& found, void (*change)(Attempt&)) {
    return [id = found.id, state = found.state, change](const policy::Facts& facts) {
        policy::Changes changes;
        if (const Attempt* attempt = facts.attempt(id); attempt != nullptr && attempt->state == state) {
            change(changes.attempts.emplace_back(*attempt));
        }
        return changes;
    };
}

Conclusion judging(const AttemptId& id, policy::Evidence evidence) {
    return [id, evidence = std::move(evidence)](const policy::Facts& facts) {
        return policy::judge(facts, id, evidence);
    };
}

Conclusion collecting(const Worker& worker, attempts::Run& run, const sandbox::Observation& observed) {
    worker.world.close_gateway(run.attempt.id);
    run.now = worker.world.now();
    policy::Evidence evidence = run.collect(observed);
    const safe_mode::Screener screener{worker.config, run.grant().payer,
                                       std::bind_front(&World::call_model, &worker.world), worker.stop};
    attempts::screen_returned_tasks(run, screener, [&] { return worker.world.now(); }, evidence);
    return judging(run.attempt.id, std::move(evidence));
}

} // namespace

Conclusion start_attempt(const Worker& worker) {
    attempts::Run run = run_of(worker);
    if (const auto cap = attempts::agent_of(run).reached_cap(run)) {
        return judging(run.attempt.id,
                       {.end = policy::End::not_started, .finished_at = run.now, .incidents = {*cap}});
    }
    if (auto evidence = attempts::reuse_base_check(run, *run.runtime)) {
        return judging(run.attempt.id, std::move(*evidence));
    }
    const auto started = run.start([&] { worker.world.open_gateway(run.grant()); }, worker.stop);
    // An outage or a full disk is no fault of this attempt, so it waits in its slot.
    if (!started &&
        (started.error().can_pass() || worker.world.free_space() < worker.config.settings.min_free_space)) {
        throw Error(started.error());
    }
    if (!started && !run.has_begun()) {
        return judging(run.attempt.id, {.end = policy::End::not_started,
                                        .detail = started.error().message(),
                                        .finished_at = worker.world.now()});
    }
    return [id = run.attempt.id, found = attempts::read_preparation(run), limit = run.longest_run()](
               const policy::Facts& facts) { return policy::after_start(facts, id, found, limit); };
}

Conclusion look_at_attempt(const Worker& worker) {
    attempts::Run run = run_of(worker);
    // Opening the gateway is all that adopting an attempt takes. It comes first, because an agent may live on
    // while its engine is away.
    if (run.has_folder()) {
        worker.world.open_gateway(run.grant());
    }
    if (const sandbox::Observation observed = run.observe(); observed.presence != sandbox::Presence::live) {
        return collecting(worker, run, observed);
    }
    attempts::deliver_comments(run);
    run.runtime->watch(run.sandbox, worker.look_soon);
    const Strings notes = attempts::read_notes(run);
    if (std::ssize(notes) <= run.attempt.notes_passed) {
        return {};
    }
    return [id = run.attempt.id, notes](const policy::Facts& facts) {
        return policy::after_notes(facts, id, notes);
    };
}

Conclusion measure_attempt(const Worker& worker) {
    const attempts::Run run = run_of(worker);
    if (run.disk_used().value() <= run.sandbox.limits.disk) {
        return {};
    }
    return amending(run.attempt, [](Attempt& attempt) { attempt.stop = StopCause::disk; });
}

Conclusion stop_attempt(const Worker& worker) {
    attempts::Run run = run_of(worker);
    run.stop();
    return collecting(worker, run, run.observe());
}

Conclusion abandon_attempt(const Worker& worker) {
    const attempts::Run run = run_of(worker);
    worker.world.close_gateway(run.attempt.id);
    if (!guarded([&] { run.stop(); })) {
        // Its task may be started again as soon as this is judged. The folder outlasts the sandbox.
        (void)guarded([&] { run.runtime->remove(run.attempt.id); });
    }
    return judging(run.attempt.id, attempts::salvage(run, run.runtime->places(run.sandbox)));
}

Conclusion release_attempt(const Worker& worker) {
    const Attempt attempt = worker.board.attempt(AttemptId(worker.subject)).value();

    worker.world.close_gateway(attempt.id);
    worker.world.runtime(attempt.runtime)->remove(attempt.id);
    attempts::keep_unstored_files(worker.home, attempt);
    // The folder is removed while the slot is held, so that the slots bound the disk's use. If it will not
    // go, the slot is freed anyway: tidying tries again, and reports it.
    (void)guarded([&] { attempts::remove_folder(worker.home, attempt.id); });
    // A log that cannot be written does not hold the slot either. Publishing writes it again.
    (void)guarded(
        [&] { report::write_loop_log(worker.board, worker.home, worker.board.job(attempt.job).value()); });
    return amending(attempt, [](Attempt& released) { released.state = AttemptState::closed; });
}

Conclusion probe_runtime(const Worker& worker) {
    const auto runtime = worker.world.runtime(enum_named<RuntimeKind>(worker.subject).value());
    runtime->probe();
    for (const std::string& text : sandbox::texts_of(runtime->shortcomings())) {
        log_warning(text);
    }
    return {};
}

Conclusion tidy_home(const Worker& worker) {
    for (const auto free_disk : {upkeep::free_disk_of_snapshots, upkeep::free_disk_of_checkouts}) {
        for (const auto& removal : free_disk(worker.home, worker.config.settings)) {
            log_info("the disk is nearly full, so " + removal.what + " was removed");
        }
    }
    // A fault here must not keep the strays. `loops gc` reports it.
    (void)guarded([&] {
        attempts::trim_snapshots(worker.home, worker.config.settings.snapshot_space);
        attempts::make_snapshots_durable(worker.home);
    });
    // An attempt is stored before its sandbox is made. So what is listed first, and not open later, is a
    // stray.
    const auto runtime = worker.world.runtime(worker.config.settings.runtime);
    const auto sandboxes = guarded([&] { return runtime->list(); });
    const std::vector<AttemptId> folders = attempts::attempts_on_disk(worker.home);
    const std::vector<Attempt> open = worker.board.open_attempts();
    const auto is_stray = [&](const AttemptId& id) {
        return std::ranges::find(open, id, &Attempt::id) == open.end();
    };
    if (!sandboxes) {
        return {}; // Cards that need the runtime say that it is away.
    }
    std::set<AttemptId> strays(sandboxes->begin(), sandboxes->end());
    strays.insert(folders.begin(), folders.end());
    std::erase_if(strays, std::not_fn(is_stray));
    // A stray that cannot be removed must not keep the others from being removed.
    Result<void> outcome;
    for (const AttemptId& id : strays) {
        const auto removed = guarded([&] {
            const auto attempt = worker.board.attempt(id);
            if (attempt || has(*sandboxes, id)) {
                (attempt ? worker.world.runtime(attempt->runtime) : runtime)->remove(id);
            }
            attempts::keep_unstored_files(worker.home, attempt.value_or(Attempt{}));
            attempts::remove_folder(worker.home, id);
        });
        outcome = removed ? outcome : removed;
    }
    outcome.value();
    return {};
}

} // namespace loops::dispatcher
