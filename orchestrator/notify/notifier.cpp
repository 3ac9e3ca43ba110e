#include "notify/notifier.h"

#include "base/log.h"
#include "notify/daily_notice.h"
#include "notify/receivers.h"

namespace loops::notify {
namespace {

constexpr const char* cursor_name = "notified";

std::vector<Notice> take_moves(board::Board& board, const Config& config) {
    std::vector<Notice> notices;
    const auto moves = board.history_after(board.counter(cursor_name), -1);
    for (const HistoryEntry& move : moves) {
        const auto task = move.task.empty() ? std::nullopt : board.task(move.task);
        if (auto notice = notice_of(move, board.job(move.job).value(), task, config)) {
            notices.push_back(std::move(*notice));
        }
    }
    if (!moves.empty()) {
        board.set_counter(cursor_name, moves.back().serial);
    }
    return notices;
}

} // namespace

Notifier::Notifier(Home home, const std::shared_ptr<const Config>& config) : home_(std::move(home)) {
    reconfigure(config);
}

void Notifier::reconfigure(const std::shared_ptr<const Config>& config) {
    config_ = config;
    receivers_changed_ = true;
    Strings keys;
    for (const Receiver& receiver : config->settings.notify) {
        keys.push_back(receiver_key(receiver));
        if (const auto url = receiver_address(receiver, *config); !url && !receiver.url.empty()) {
            log_warning(receiver_name(keys.back(), config->settings) + ": " + url.error().message());
        }
        if (const auto [entry, is_new] = senders_.try_emplace(keys.back(), home_, keys.back(), config);
            !is_new) {
            entry->second.reconfigure(config);
        }
    }
    std::erase_if(senders_, [&](const auto& entry) { return !has(keys, entry.first); });
}

/// A review reads every open card. Their problems are told only once they have lasted, so it need not follow
/// each step.
bool Notifier::is_time_to_review(const FileProblems& files, Time now) {
    const Settings& settings = config_->settings;
    const Strings keys = keys_of(problems_of({.pauses = work_.pauses}, settings, files, now));
    return std::exchange(reviewed_keys_, keys) != keys || receivers_changed_ ||
           std::chrono::abs(now - reviewed_at_) >= std::min<Duration>(settings.poll_interval, 1s);
}

bool Notifier::post_news(board::Board& board, const FileProblems& files, Time now) {
    board::Outbox outbox(board);
    std::vector<Notice> notices;
    bool standings_changed = false;
    board.refresh(work_);
    const bool reviews = is_time_to_review(files, now);
    const Time reviewed_at = reviews ? now : reviewed_at_;
    reviewed_at_ = {}; // A review that is rolled back is still owed.
    board.write([&] {
        // Deliveries for a receiver that has left the settings would wait for ever.
        for (const std::string& key : receivers_changed_ ? outbox.receivers() : Strings{}) {
            if (!senders_.contains(key)) {
                outbox.drop_receiver(key);
            }
        }
        notices = take_moves(board, *config_);
        if (reviews) {
            const auto known = outbox.standings();
            const Settings& settings = config_->settings;
            const DueNotices due =
                due_notices(known, problems_of(work_, settings, files, now), settings, now);
            standings_changed = due.standings != known;
            if (standings_changed) {
                outbox.replace_standings(due.standings);
            }
            notices.insert(notices.end(), due.notices.begin(), due.notices.end());
        }
        if (auto daily = reviews ? take_daily_notice(board, work_, *config_, now) : std::nullopt) {
            notices.push_back(std::move(*daily));
        }
        for (const Notice& notice : notices) {
            for (const auto& entry : senders_) {
                outbox.post(entry.first, notice);
            }
        }
    });
    receivers_changed_ = false;
    reviewed_at_ = reviewed_at;
    if (!notices.empty()) {
        for (auto& entry : senders_) {
            entry.second.wake();
        }
    }
    return standings_changed;
}

void Notifier::flush(SteadyTime deadline) {
    for (auto& entry : senders_) {
        entry.second.wait_until_idle(deadline);
    }
}

} // namespace loops::notify
