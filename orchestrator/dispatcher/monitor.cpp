#include "dispatcher/monitor.h"

#include "base/log.h"
#include "base/secrets.h"

#include <fmt/core.h>

namespace loops::dispatcher {
namespace {

using policy::EffectKind;

constexpr Duration look_interval = 3s; // Bounds how far a sandbox can pass its disk cap.
constexpr Duration fault_interval = 3s;
constexpr Duration slow_remote = 20s;
/// The guest enforces the time limit. The daemon steps in only if the guest has failed to.
constexpr Duration deadline_margin = 30s;

} // namespace

void Monitor::note_success(const policy::Effect& effect, const Settings& settings) {
    const auto& [kind, subject] = effect;
    seen_.faults.erase(subject);
    if (kind == EffectKind::probe) {
        seen_.runtimes[enum_named<RuntimeKind>(subject).value()] = "";
    } else if (one_of(kind, EffectKind::look, EffectKind::measure)) {
        workers_.delay(effect, std::min(look_interval, settings.poll_interval));
    } else if (kind == EffectKind::tidy) {
        workers_.delay(effect, settings.poll_interval);
    } else if (kind == EffectKind::check_merged) {
        workers_.delay(effect, settings.check_merged);
    }
}

void Monitor::note_failure(const policy::Effect& effect, const Error& error, const Settings& settings) {
    const std::string cause = one_line(masked(error.message()), 800);
    const bool is_upkeep = one_of(effect.kind, EffectKind::tidy, EffectKind::check_merged);
    workers_.delay(effect,
                   is_upkeep ? settings.poll_interval : std::min(fault_interval, settings.poll_interval));
    policy::Fault& fault = seen_.faults[effect.subject];
    if (std::exchange(fault.cause, cause) != cause) {
        log_warning(fmt::format("{} {}: {}", name_of(effect.kind), effect.subject, cause));
    }
    const auto runtime = runtimes_.find(AttemptId(effect.subject));
    if (effect.kind == EffectKind::probe) {
        seen_.runtimes[enum_named<RuntimeKind>(effect.subject).value()] = cause;
    } else if (error.can_pass() && runtime != runtimes_.end()) {
        // Forgetting that it works has it probed again, before anything more is started on it.
        const auto known = seen_.runtimes.find(runtime->second);
        if (known != seen_.runtimes.end() && known->second.empty()) {
            ++fault.unanswered;
            seen_.runtimes.erase(known);
        }
    } else if (seen_.free_space >= settings.min_free_space) {
        ++fault.failures;
    }
}

SteadyTime Monitor::look_around(board::Board& board, const OpenWork& work, const Settings& settings) {
    const SteadyTime now = world_.steady();
    seen_.free_space = world_.free_space();

    time_attempts(work, now);
    if (settings.check_merged == 0s) {
        seen_.mirrors_in_review.clear();
        return SteadyTime::max();
    }
    if (now >= next_review_) {
        seen_.mirrors_in_review.clear();
        for (const Job& job : board.unreviewed_jobs(-1)) {
            if (!job.branch.pushed.empty()) {
                seen_.mirrors_in_review.insert(home_.mirror(job).filename());
            }
        }
        next_review_ = now + settings.check_merged;
    }
    return next_review_;
}

void Monitor::time_attempts(const OpenWork& work, SteadyTime now) {
    std::map<AttemptId, SteadyTime> running_since;
    runtimes_.clear();
    seen_.overdue.clear();
    for (const Attempt& attempt : work.attempts) {
        runtimes_[attempt.id] = attempt.runtime;
        if (attempt.state == AttemptState::running) {
            const SteadyTime since = running_since_.try_emplace(attempt.id, now).first->second;
            running_since[attempt.id] = since;
            if (now - since >= attempt.time_limit + deadline_margin) {
                seen_.overdue.insert(attempt.id);
            }
        }
    }
    running_since_ = std::move(running_since);
}

void Monitor::refresh(board::Board& board, const Config& config, Time now) {
    seen_.being_served = workers_.subjects();
    seen_.slow_remotes = workers_.waiting_for_remotes(slow_remote);
    seen_.being_planned = workers_.under_way(EffectKind::plan);
    seen_.first_in_line = board.first_in_line();
    seen_.recent_starts.clear();
    if (std::ranges::none_of(config.roles,
                             [](const auto& entry) { return entry.second.max_runs_per_minute > 0; })) {
        return;
    }
    for (const Attempt& attempt : board.attempts_since(now - 1min + 1ms)) {
        if (attempt.started_at <= now) {
            seen_.recent_starts[attempt.role].push_back(attempt.started_at);
        }
    }
}

void Monitor::keep_only(const std::vector<policy::Effect>& wanted) {
    std::erase_if(seen_.faults, [&](const auto& fault) {
        return std::ranges::find(wanted, fault.first, &policy::Effect::subject) == wanted.end();
    });
}

void Monitor::forget_runtimes() {
    seen_.runtimes.clear();
    next_review_ = {};
}

} // namespace loops::dispatcher
