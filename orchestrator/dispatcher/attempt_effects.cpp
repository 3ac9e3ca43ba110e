#include "attempts/collect.h"
#include "attempts/handover.h"
#include "attempts/littleclip.h"
#include "attempts/prepare.h"
#include "base/log.h"
#include "commands/checkouts.h"
#include "dispatcher/effects.h"
#include "dispatcher/task_screening.h"
#include "report/loop_log.h"

namespace loops::dispatcher {
namespace {

using attempts::Assignment;

/// An attempt together with the runtime that it was started on.
struct Running : Assignment {
    explicit Running(const Errand& errand)
        : Assignment(errand.board, errand.home, errand.config,
                     errand.subject.substr(0, errand.subject.find(policy::disk_suffix)), errand.world.now()),
          runtime(errand.world.runtime(attempt.runtime)) {}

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
    return [id = found.id, state = found.state, change = std::move(change)](const policy::Moment& moment) {
        policy::Changes changes;
        if (const Attempt* attempt = moment.attempt(id); attempt != nullptr && attempt->state == state) {
            change(changes.attempts.emplace_back(*attempt), moment.now);
        }
        return changes;
    };
}

Conclusion judging(const AttemptId& id, policy::Evidence evidence) {
    return [id, evidence = std::move(evidence)](const policy::Moment& moment) {
        return policy::judge(moment, id, evidence);
    };
}

Conclusion collecting(const Errand& errand, Running& running, const sandbox::Observation& observed) {
    errand.world.close_gateway(running.attempt.id);
    running.now = errand.world.now();
    attempts::pass_notes(running);
    policy::Evidence evidence =
        attempts::collect(running, running.runtime->places(running.sandbox), observed);
    attempts::collect_artifacts(running, evidence);
    const Comment denials{.job = running.job.id,
                          .task = running.task.id,
                          .author = "loops",
                          .body = screen_tasks(errand, running, evidence),
                          .at = running.now};
    return [denials, judge = judging(running.attempt.id, std::move(evidence))](const policy::Moment& moment) {
        policy::Changes changes = judge(moment);
        if (!denials.body.empty() && !changes.attempts.empty()) {
            changes.comments.push_back(denials);
        }
        return changes;
    };
}

void keep_unstored_files(const Home& home, const Attempt& attempt) {
    const sandbox::Folder folder{home.attempts() / attempt.id};
    if (attempt.unstored && fs::exists(folder.workspace())) {
        fs::create_directories(home.unstored());
        fs::rename(folder.workspace(), home.unstored() / attempt.id);
    }
}

} // namespace

Conclusion start_attempt(const Errand& errand) {
    Running running(errand);
    if (const auto cap = attempts::reached_cap(running)) {
        return judging(running.attempt.id,
                       {.end = policy::End::not_started, .finished_at = running.now, .incidents = {*cap}});
    }
    attempts::clear_folder(running);
    const auto fill = [&] {
        auto prepared = unless_damaged(
            guarded([&] { attempts::prepare(running, running.runtime->places(running.sandbox)).value(); }));
        if (prepared) {
            errand.world.open_gateway(running.grant());
        }
        return prepared;
    };
    const auto started = running.runtime->fill_and_start(running.sandbox, fill, errand.stop);
    // Neither is a fault of this attempt, so it waits in its slot.
    if (!started && (started.error().kind() == ErrorKind::unavailable ||
                     errand.world.free_space() < errand.config.settings.min_free_space)) {
        throw Error(started.error());
    }
    if (!started && running.runtime->observe(running.sandbox)->presence != sandbox::Presence::live &&
        !sandbox::read_exit_record(running.sandbox.folder)) {
        return judging(running.attempt.id, {.end = policy::End::not_started,
                                            .detail = started.error().message(),
                                            .finished_at = errand.world.now()});
    }
    return amending(running.attempt, [timeout = running.longest_run()](Attempt& attempt, Time now) {
        attempt.state = AttemptState::running;
        attempt.deadline = now + timeout;
        attempt.time_limit = timeout;
    });
}

Conclusion look_at_attempt(const Errand& errand) {
    Running running(errand);
    // Adopting is no more than this. It comes first, because an agent may live on while its engine is away.
    if (fs::exists(running.sandbox.folder.control())) {
        errand.world.open_gateway(running.grant());
    }
    const sandbox::Observation observed = running.runtime->observe(running.sandbox).value();
    if (observed.presence != sandbox::Presence::live) {
        return collecting(errand, running, observed);
    }
    attempts::pass_notes(running);
    attempts::deliver_comments(running);
    running.runtime->watch(running.sandbox, errand.look_soon);
    return {};
}

Conclusion measure_attempt(const Errand& errand) {
    const Running running(errand);
    if (running.runtime->disk_used(running.sandbox).value() <= running.sandbox.limits.disk) {
        return {};
    }
    return amending(running.attempt, [](Attempt& attempt, Time /*now*/) { attempt.stop = StopCause::disk; });
}

Conclusion stop_attempt(const Errand& errand) {
    Running running(errand);
    running.runtime->stop(running.sandbox).value();
    return collecting(errand, running, running.runtime->observe(running.sandbox).value());
}

Conclusion abandon_attempt(const Errand& errand) {
    const Running running(errand);
    errand.world.close_gateway(running.attempt.id);
    if (!running.runtime->stop(running.sandbox)) {
        // Its task may be started again as soon as this is judged. The folder outlasts the sandbox.
        (void)running.runtime->remove(running.attempt.id);
    }
    return judging(running.attempt.id, attempts::salvage(running, running.runtime->places(running.sandbox)));
}

Conclusion release_attempt(const Errand& errand) {
    const Attempt attempt = errand.board.attempt(errand.subject).value();

    errand.world.close_gateway(attempt.id);
    errand.world.runtime(attempt.runtime)->remove(attempt.id).value();
    keep_unstored_files(errand.home, attempt);
    // Removed while the slot is held, so that the slots bound the disk's use. A folder that will not go
    // must not hold it for ever, though: tidying tries again, and reports it.
    (void)guarded([&] { remove_tree(errand.home.attempts() / attempt.id); });
    // Nor must the log, which publishing writes again.
    (void)guarded(
        [&] { report::write_loop_log(errand.board, errand.home, errand.board.job(attempt.job).value()); });
    return amending(attempt, [](Attempt& released, Time /*now*/) { released.state = AttemptState::closed; });
}

Conclusion tidy_home(const Errand& errand) {
    for (const auto& removal : commands::free_disk_of_checkouts(errand.home, errand.config.settings)) {
        log_info("the disk is nearly full, so " + removal.what + " was removed");
    }
    // Listed before the board is read: intent precedes effect, so what is not open then is a stray.
    const auto runtime = errand.world.runtime(errand.config.settings.runtime);
    const auto sandboxes = runtime->list();
    const std::vector<fs::path> folders(fs::directory_iterator(errand.home.attempts()), {});
    const std::vector<Attempt> open = errand.board.open_attempts();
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
            const auto attempt = errand.board.attempt(id);
            if (attempt || has(*sandboxes, id)) {
                (attempt ? errand.world.runtime(attempt->runtime) : runtime)->remove(id).value();
            }
            keep_unstored_files(errand.home, attempt.value_or(Attempt{}));
            remove_tree(errand.home.attempts() / id);
        });
        outcome = removed ? outcome : removed;
    }
    outcome.value();
    return {};
}

} // namespace loops::dispatcher
