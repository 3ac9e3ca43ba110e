#include "attempts/agents/littleclip.h"
#include "attempts/collect.h"
#include "attempts/handover.h"
#include "attempts/prepare.h"
#include "attempts/screened_tasks.h"
#include "base/log.h"
#include "dispatcher/effects.h"
#include "report/loop_log.h"
#include "upkeep/checkouts.h"

namespace loops::dispatcher {
namespace {

using attempts::Assignment;

/// An attempt together with the runtime that it was started on.
struct Running : Assignment {
    explicit Running(const Worker& worker)
        : Assignment(worker.board, worker.home, worker.config,
                     worker.subject.substr(0, worker.subject.find(policy::disk_suffix)), worker.world.now()),
          runtime(worker.world.runtime(attempt.runtime)) {}

    [[nodiscard]] gateway::Grant grant() const {
        // A stream that stalls must be told from an agent that hangs, so it is given up before the sandbox
        // is.
        const Limits& limits = sandbox.limits;
        const Duration longest_silence =
            limits.idle == 0s ? limits.timeout : std::min(limits.idle, limits.timeout);
        return {.payer = {job.id, task.id, attempt.id, attempt.role},
                .token = attempt.token,
                .socket = sandbox.folder.gateway_socket(),
                .model = attempt.model,
                .patience = longest_silence * 2 / 3};
    }

    std::shared_ptr<sandbox::Runtime> runtime;
};

/// Applies `change` to the attempt, if it is still in the state that the effect found it in.
Conclusion amending(const Attempt& found, std::function<void(Attempt&, Time)> change) {
    return [id = found.id, state = found.state, change = std::move(change)](const policy::Facts& facts) {
        policy::Changes changes;
        if (const Attempt* attempt = facts.attempt(id); attempt != nullptr && attempt->state == state) {
            change(changes.attempts.emplace_back(*attempt), facts.now);
        }
        return changes;
    };
}

Conclusion judging(const AttemptId& id, policy::Evidence evidence) {
    return [id, evidence = std::move(evidence)](const policy::Facts& facts) {
        return policy::judge(facts, id, evidence);
    };
}

Conclusion collecting(const Worker& worker, Running& running, const sandbox::Observation& observed) {
    worker.world.close_gateway(running.attempt.id);
    running.now = worker.world.now();
    attempts::pass_notes(running);
    policy::Evidence evidence =
        attempts::collect(running, running.runtime->places(running.sandbox), observed);
    attempts::collect_artifacts(running, evidence);
    const safe_mode::Screener screener{worker.config, running.grant().payer,
                                       std::bind_front(&World::call_model, &worker.world), worker.stop};
    attempts::screen_returned_tasks(running, screener, [&] { return worker.world.now(); }, evidence);
    return judging(running.attempt.id, std::move(evidence));
}

void keep_unstored_files(const Home& home, const Attempt& attempt) {
    const sandbox::Folder folder{home.attempts() / attempt.id};
    if (attempt.unstored && fs::exists(folder.workspace())) {
        fs::create_directories(home.unstored());
        fs::rename(folder.workspace(), home.unstored() / attempt.id);
    }
}

} // namespace

Conclusion start_attempt(const Worker& worker) {
    Running running(worker);
    if (const auto cap = attempts::reached_cap(running)) {
        return judging(running.attempt.id,
                       {.end = policy::End::not_started, .finished_at = running.now, .incidents = {*cap}});
    }
    attempts::clear_folder(running);
    const auto fill = [&] {
        auto prepared = unless_damaged(
            guarded([&] { attempts::prepare(running, running.runtime->places(running.sandbox)).value(); }));
        if (prepared) {
            worker.world.open_gateway(running.grant());
        }
        return prepared;
    };
    const auto started = running.runtime->fill_and_start(running.sandbox, fill, worker.stop);
    // Neither is a fault of this attempt, so it waits in its slot.
    if (!started && (started.error().kind() == ErrorKind::unavailable ||
                     worker.world.free_space() < worker.config.settings.min_free_space)) {
        throw Error(started.error());
    }
    if (!started && running.runtime->observe(running.sandbox)->presence != sandbox::Presence::live &&
        !sandbox::read_exit_record(running.sandbox.folder)) {
        return judging(running.attempt.id, {.end = policy::End::not_started,
                                            .detail = started.error().message(),
                                            .finished_at = worker.world.now()});
    }
    return amending(running.attempt, [timeout = running.longest_run()](Attempt& attempt, Time now) {
        attempt.state = AttemptState::running;
        attempt.deadline = now + timeout;
        attempt.time_limit = timeout;
    });
}

Conclusion look_at_attempt(const Worker& worker) {
    Running running(worker);
    // Adopting is no more than this. It comes first, because an agent may live on while its engine is away.
    if (fs::exists(running.sandbox.folder.control())) {
        worker.world.open_gateway(running.grant());
    }
    const sandbox::Observation observed = running.runtime->observe(running.sandbox).value();
    if (observed.presence != sandbox::Presence::live) {
        return collecting(worker, running, observed);
    }
    attempts::pass_notes(running);
    attempts::deliver_comments(running);
    running.runtime->watch(running.sandbox, worker.look_soon);
    return {};
}

Conclusion measure_attempt(const Worker& worker) {
    const Running running(worker);
    if (running.runtime->disk_used(running.sandbox).value() <= running.sandbox.limits.disk) {
        return {};
    }
    return amending(running.attempt, [](Attempt& attempt, Time /*now*/) { attempt.stop = StopCause::disk; });
}

Conclusion stop_attempt(const Worker& worker) {
    Running running(worker);
    running.runtime->stop(running.sandbox).value();
    return collecting(worker, running, running.runtime->observe(running.sandbox).value());
}

Conclusion abandon_attempt(const Worker& worker) {
    const Running running(worker);
    worker.world.close_gateway(running.attempt.id);
    if (!running.runtime->stop(running.sandbox)) {
        // Its task may be started again as soon as this is judged. The folder outlasts the sandbox.
        (void)running.runtime->remove(running.attempt.id);
    }
    return judging(running.attempt.id, attempts::salvage(running, running.runtime->places(running.sandbox)));
}

Conclusion release_attempt(const Worker& worker) {
    const Attempt attempt = worker.board.attempt(worker.subject).value();

    worker.world.close_gateway(attempt.id);
    worker.world.runtime(attempt.runtime)->remove(attempt.id).value();
    keep_unstored_files(worker.home, attempt);
    // Removed while the slot is held, so that the slots bound the disk's use. A folder that will not go
    // must not hold it for ever, though: tidying tries again, and reports it.
    (void)guarded([&] { remove_tree(worker.home.attempts() / attempt.id); });
    // Nor must the log, which publishing writes again.
    (void)guarded(
        [&] { report::write_loop_log(worker.board, worker.home, worker.board.job(attempt.job).value()); });
    return amending(attempt, [](Attempt& released, Time /*now*/) { released.state = AttemptState::closed; });
}

Conclusion tidy_home(const Worker& worker) {
    for (const auto& removal : upkeep::free_disk_of_checkouts(worker.home, worker.config.settings)) {
        log_info("the disk is nearly full, so " + removal.what + " was removed");
    }
    // Listed before the board is read: intent precedes effect, so what is not open then is a stray.
    const auto runtime = worker.world.runtime(worker.config.settings.runtime);
    const auto sandboxes = runtime->list();
    const std::vector<fs::path> folders(fs::directory_iterator(worker.home.attempts()), {});
    const std::vector<Attempt> open = worker.board.open_attempts();
    const auto is_stray = [&](const AttemptId& id) {
        return std::ranges::find(open, id, &Attempt::id) == open.end();
    };
    if (!sandboxes) {
        return {}; // Cards that need the runtime say that it is away.
    }
    std::set<AttemptId> strays(sandboxes->begin(), sandboxes->end());
    for (const fs::path& folder : folders) {
        strays.insert(folder.filename());
    }
    std::erase_if(strays, std::not_fn(is_stray));
    // One that will not go must not keep the others.
    Result<void> outcome;
    for (const AttemptId& id : strays) {
        const auto removed = guarded([&] {
            const auto attempt = worker.board.attempt(id);
            if (attempt || has(*sandboxes, id)) {
                (attempt ? worker.world.runtime(attempt->runtime) : runtime)->remove(id).value();
            }
            keep_unstored_files(worker.home, attempt.value_or(Attempt{}));
            remove_tree(worker.home.attempts() / id);
        });
        outcome = removed ? outcome : removed;
    }
    outcome.value();
    return {};
}

} // namespace loops::dispatcher
