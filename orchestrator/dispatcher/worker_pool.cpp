#include "dispatcher/worker_pool.h"

namespace loops::dispatcher {
namespace {

using policy::EffectKind;

constexpr std::ptrdiff_t most_for_one_remote = 2;
/// A call to a remote that takes longer stops counting towards `workers_for_each_kind`, so that remotes
/// which hang cannot use up the workers.
constexpr Duration brief_remote_call = 2s;
constexpr std::size_t idle_boards_kept = 2;
/// Hundreds of attempts are looked at in the same moment, and a connection for each would double the
/// daemon's memory. So beyond this many, workers take turns. A further one is opened whenever none has come
/// back for a moment, so that slow effects cannot hold up the rest (invariant 11).
constexpr std::size_t boards_at_once = 8;
constexpr Duration wait_for_a_board = 50ms;

bool is_for_attempt(EffectKind kind) {
    return one_of(kind, EffectKind::start, EffectKind::look, EffectKind::measure, EffectKind::stop,
                  EffectKind::abandon, EffectKind::release);
}

std::string remote_of(const policy::Effect& effect, const OpenWork& work, const Home& home) {
    if (!one_of(effect.kind, EffectKind::open_job, EffectKind::sync_job, EffectKind::publish)) {
        return effect.kind == EffectKind::check_merged ? effect.subject : "";
    }
    const Job& job = work.job(JobId(effect.subject))->job;
    return job.repo.empty() ? "" : home.mirror(job).filename();
}

} // namespace

/// Empty if there is a worker for the effect. Else the latest time to ask again.
std::optional<SteadyTime> WorkerPool::crowded_until(EffectKind kind, const std::string& remote,
                                                    SteadyTime now) const {
    std::ptrdiff_t busy = 0;
    std::ptrdiff_t at_remote = 0;
    for (const auto& [subject, active] : active_) {
        if (active.kind == kind) {
            busy += active.remote.empty() || now < active.started + brief_remote_call ? 1 : 0;
            at_remote += !remote.empty() && active.remote == remote ? 1 : 0;
        }
    }
    if (at_remote >= most_for_one_remote) {
        return SteadyTime::max();
    }
    return busy >= policy::workers_for_each_kind && !is_for_attempt(kind)
               ? std::optional(now + brief_remote_call)
               : std::nullopt;
}

std::set<JobId> WorkerPool::waiting_for_remotes(Duration time) const {
    std::set<JobId> subjects;
    for (const auto& [subject, active] : active_) {
        if (!active.remote.empty() && world_.steady() - active.started >= time) {
            subjects.emplace(subject);
        }
    }
    return subjects;
}

std::set<JobId> WorkerPool::subjects() const {
    std::set<JobId> subjects;
    for (const auto& [subject, active] : active_) {
        subjects.emplace(subject);
    }
    return subjects;
}

std::set<JobId> WorkerPool::under_way(EffectKind kind) const {
    std::set<JobId> subjects;
    for (const auto& [subject, active] : active_) {
        if (active.kind == kind && !active.stop.stop_requested()) {
            subjects.emplace(subject);
        }
    }
    return subjects;
}

SteadyTime WorkerPool::run(const std::vector<policy::Effect>& wanted, const OpenWork& work,
                           const std::shared_ptr<const Config>& config) {
    for (auto& [subject, active] : active_) {
        // A probe's answer is of use even when no card is asking just now.
        if (active.kind != EffectKind::probe && !has(wanted, policy::Effect{active.kind, subject})) {
            active.stop.request_stop();
        }
    }
    const SteadyTime now = world_.steady();
    std::erase_if(not_before_, [&](const auto& entry) { return entry.second <= now; });
    SteadyTime next = SteadyTime::max();
    for (const policy::Effect& effect : wanted) {
        if (active_.contains(effect.subject)) {
            continue;
        }
        const std::string remote = remote_of(effect, work, home_);
        if (const auto again = crowded_until(effect.kind, remote, now)) {
            next = std::min(next, *again);
        } else if (const auto delayed = not_before_.find(effect);
                   take_hint(effect) || delayed == not_before_.end()) {
            launch(effect, remote, config);
        } else {
            next = std::min(next, delayed->second);
        }
    }
    const std::scoped_lock lock(mailbox_->mutex);
    std::erase_if(mailbox_->to_look_at,
                  [&](const AttemptId& id) { return !has(wanted, policy::Effect{EffectKind::look, id}); });
    return next;
}

std::unique_ptr<board::Board> WorkerPool::Mailbox::take_board(const Home& home) {
    {
        const std::scoped_lock first_in_line(line_for_boards);
        std::unique_lock lock(mutex);
        board_returned.wait_for(lock, wait_for_a_board,
                                [&] { return !idle_boards.empty() || boards_out < boards_at_once; });
        ++boards_out;
        if (!idle_boards.empty()) {
            auto board = std::move(idle_boards.back());
            idle_boards.pop_back();
            return board;
        }
    }
    auto board = std::make_unique<board::Board>(home.database());
    // Only the dispatcher's thread writes, from what the workers conclude.
    board->database().run("PRAGMA query_only = ON");
    return board;
}

bool WorkerPool::take_hint(const policy::Effect& effect) {
    const std::scoped_lock lock(mailbox_->mutex);
    return mailbox_->to_look_at.erase(AttemptId(effect.subject)) > 0;
}

void WorkerPool::launch(const policy::Effect& effect, const std::string& remote,
                        const std::shared_ptr<const Config>& config) {
    const std::stop_source stop;
    const auto look_soon = [mailbox = mailbox_, id = AttemptId(effect.subject), &world = world_] {
        mailbox->hint(id);
        world.wake();
    };
    world_.run_aside([effect, config, look_soon, stop = stop.get_token(), mailbox = mailbox_, home = home_,
                      &world = world_] {
        std::unique_ptr<board::Board> board;
        auto result = guarded([&] {
            board = mailbox->take_board(home);
            return perform(effect.kind, {effect.subject, *board, home, *config, world, stop, look_soon});
        });
        const std::scoped_lock lock(mailbox->mutex);
        if (result && mailbox->idle_boards.size() < idle_boards_kept) {
            mailbox->idle_boards.push_back(std::move(board));
        }
        --mailbox->boards_out;
        mailbox->board_returned.notify_one();
        mailbox->reports.push_back({effect, std::move(result)});
    });
    active_.emplace(effect.subject, Active{effect.kind, stop, remote, world_.steady()});
}

std::vector<WorkerPool::Report> WorkerPool::take_reports() {
    std::vector<Report> reports;
    const std::scoped_lock lock(mailbox_->mutex);
    for (Report& report : std::exchange(mailbox_->reports, {})) {
        if (!active_.extract(report.effect.subject).mapped().stop.stop_requested()) {
            reports.push_back(std::move(report));
        }
    }
    return reports;
}

void WorkerPool::stop_all() {
    for (auto& [subject, active] : active_) {
        active.stop.request_stop();
    }
}

} // namespace loops::dispatcher
