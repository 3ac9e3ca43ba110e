#include "dispatcher/errands.h"

namespace loops::dispatcher {
namespace {

using policy::EffectKind;

/// Of each kind. Those for attempts are bounded by the slots instead, so nothing slow can delay them.
constexpr std::ptrdiff_t most_at_once = 6;

constexpr std::size_t idle_boards_kept = 2;

bool is_for_attempt(EffectKind kind) {
    return one_of(kind, EffectKind::start, EffectKind::look, EffectKind::measure, EffectKind::stop,
                  EffectKind::release);
}

} // namespace

Time Errands::run(const std::vector<policy::Effect>& wanted, const std::shared_ptr<const Config>& config) {
    for (auto& [subject, active] : active_) {
        // A probe's answer is of use even when no card is asking just now.
        if (active.kind != EffectKind::probe && !has(wanted, policy::Effect{active.kind, subject})) {
            active.stop.request_stop();
        }
    }
    const Time now = world_.now();
    std::erase_if(not_before_, [&](const auto& entry) { return entry.second <= now; });
    Time next = Time::max();
    for (const policy::Effect& effect : wanted) {
        const auto same_kind = [&](const auto& entry) { return entry.second.kind == effect.kind; };
        if (active_.contains(effect.subject) ||
            (!is_for_attempt(effect.kind) && std::ranges::count_if(active_, same_kind) >= most_at_once)) {
            continue;
        }
        if (const auto delayed = not_before_.find(effect);
            take_hint(effect) || delayed == not_before_.end()) {
            launch(effect, config);
        } else {
            next = std::min(next, delayed->second);
        }
    }
    const std::scoped_lock lock(mailbox_->mutex);
    std::erase_if(mailbox_->to_look_at,
                  [&](const AttemptId& id) { return !has(wanted, policy::Effect{EffectKind::look, id}); });
    return next;
}

std::unique_ptr<board::Board> Errands::Mailbox::take_board(const Home& home) {
    {
        const std::scoped_lock lock(mutex);
        if (!idle_boards.empty()) {
            auto board = std::move(idle_boards.back());
            idle_boards.pop_back();
            return board;
        }
    }
    return std::make_unique<board::Board>(home.database());
}

bool Errands::take_hint(const policy::Effect& effect) {
    const std::scoped_lock lock(mailbox_->mutex);
    return mailbox_->to_look_at.erase(effect.subject) > 0;
}

void Errands::launch(const policy::Effect& effect, const std::shared_ptr<const Config>& config) {
    const std::stop_source stop;
    const auto look_soon = [mailbox = mailbox_, id = effect.subject, &world = world_] {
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
        mailbox->reports.push_back({effect, std::move(result)});
    });
    active_.emplace(effect.subject, Active{effect.kind, stop});
}

std::vector<Errands::Report> Errands::take_reports() {
    std::vector<Report> reports;
    const std::scoped_lock lock(mailbox_->mutex);
    for (Report& report : std::exchange(mailbox_->reports, {})) {
        if (!active_.extract(report.effect.subject).mapped().stop.stop_requested()) {
            reports.push_back(std::move(report));
        }
    }
    return reports;
}

void Errands::stop_all() {
    for (auto& [subject, active] : active_) {
        active.stop.request_stop();
    }
}

} // namespace loops::dispatcher
