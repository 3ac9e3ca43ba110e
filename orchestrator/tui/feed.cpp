#include "tui/feed.h"

#include "dispatcher/daemon.h"
#include "report/loop_log.h"
#include "tui/pages.h"
#include "tui/selection.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

constexpr Bytes max_shown_log = 2 * mib;
constexpr int max_log_rows = 50'000;

/// The commits that a card's diff is made from.
std::string diff_sources(const CardId& card, const Snapshot& snapshot) {
    if (const auto* view = task_in(snapshot, card)) {
        // A running agent's is read again every few seconds.
        const auto moment = view->task.step() == Step::agent ? wall_time().time_since_epoch() / 5s : 0;
        return fmt::format("{}{} {}", view->task.work.head, join(view->task.work.landed, ""), moment);
    }
    const auto* view = job_in(snapshot, card.job);
    return view == nullptr ? "" : view->job.branch.base + view->job.branch.tip;
}

} // namespace

Feed::Feed(const Home& home) : home_(home), store_(std::make_unique<Store>(home)), watcher_(home) {}

void Feed::check_daemon() { snapshot_.daemon_is_up = dispatcher::daemon_is_running(home_); }

void Feed::update(State& state, Changed changed) {
    const bool board_changed = changed.board || changed.settings;
    const auto read = guarded([&] {
        if (changed.settings) {
            log_.reset();
            subject_.clear();
            store_ = std::make_unique<Store>(home_);
        }
        if (board_changed) {
            read_board();
        }
        settle(state, snapshot_);
    });
    if (board_changed) {
        snapshot_.failure = read ? "" : read.error().message();
    }
    if (const auto made = guarded([&] { read_page(state, board_changed); }); !made) {
        snapshot_.page.clear();
        add_text(snapshot_.page, made.error().message(), layout_of(state, snapshot_).page.width - 2,
                 Tone::bad);
    }
}

void Feed::read_board() {
    check_daemon();
    // SQLite writes its log before the commit shows. Taking the write lock waits for that commit.
    (void)guarded([&] { store_->board().write([] {}); });
    snapshot_.status = views::status(*store_, false);
    snapshot_.inbox = views::inbox(*store_, snapshot_.status);
    snapshot_.roles = keys_of(store_->lenient_config().roles);
}

void Feed::read_page(const State& state, bool board_changed) {
    const CardId& card = state.card;
    if (std::exchange(card_, card.id()) != card.id() || board_changed) {
        snapshot_.attempts = store_->attempts(card);
    }
    const Attempt* attempt = state.tab == Tab::log ? open_attempt(state, snapshot_) : nullptr;
    const bool is_live = attempt != nullptr && attempt->is_live();
    watcher_.watch_logs(is_live ? attempts::live_logs(home_, *attempt) : "");

    const int width = std::max(layout_of(state, snapshot_).page.width - 2, 2);
    const std::string subject = fmt::format("{} {} {} {} {}", card.id(), name_of(state.tab), width,
                                            attempt == nullptr ? "" : attempt->id,
                                            state.tab == Tab::diff ? diff_sources(card, snapshot_) : "");
    const bool is_new = std::exchange(subject_, subject) != subject;
    if (is_new) {
        snapshot_.page.clear();
        log_ = std::make_unique<views::LogReader>(*store_, card);
    }
    const auto* job = job_in(snapshot_, card.job);
    if (attempt != nullptr) {
        read_log(*attempt, width);
    } else if (job == nullptr || !(is_new || board_changed)) {
        return;
    } else if (state.tab == Tab::card) {
        snapshot_.page = card_page(views::show(*store_, card.id()), width);
    } else if (state.tab == Tab::diff && is_new) {
        snapshot_.page =
            diff_page(views::changed_files(*store_, card.id()),
                      views::diff(*store_, card.id(), {.is_brief = true}, max_shown_patch + 1), width);
    } else if (state.tab == Tab::loop) {
        snapshot_.page = loop_page(*job, report::loop_log(store_->board(), job->job), width);
    }
}

void Feed::read_log(const Attempt& attempt, int width) {
    Page& page = snapshot_.page;
    log_->read_attempt(attempt, true, [&](const views::LogChunk& chunk) {
        if (chunk.text.size() > max_shown_log) {
            add_text(page, "Earlier output is left out: `loops logs` prints it all.", width, Tone::uneasy);
        }
        add_text(page, tail(chunk.text, max_shown_log), width,
                 chunk.stream == attempts::LogStream::out ? Tone::plain : Tone::faint);
    });
    page.erase(page.begin(), page.begin() + std::max(count(page) - max_log_rows, 0));
}

} // namespace loops::tui
