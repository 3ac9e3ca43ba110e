#include "cli/waiting.h"

#include "base/log.h"
#include "cli/screens.h"
#include "dispatcher/daemon.h"
#include "views/progress.h"

#include <fmt/core.h>
#include <thread>

namespace loops::cli {
namespace {

/// How long a stopped job's sandboxes get to be cleared away, before they are left to the next daemon.
constexpr Duration clearing_grace = 20s;

void show_news(const std::vector<views::Development>& developments) {
    for (const views::Development& news : developments) {
        err().line({{local_time(news.at, "%H:%M:%S  "), Tone::faint},
                    {news.id + "  "},
                    {fmt::format("{:<9}  ", news.state), tone_of(news.state)},
                    {one_line(news.title, 80)},
                    {news.why.reason.empty() ? "" : ": " + one_line(news.why.reason, 400), Tone::faint},
                    {news.why.command.empty() ? "" : "  " + one_line(news.why.command, 400), Tone::strong}});
    }
}

void dispatch_until_stopped(const Home& home, const JobId& id, views::Progress& progress) {
    silence_info();
    SteadyTime last_moving = steady_time();
    const auto finished = [&] {
        show_news(progress.poll());
        if (!progress.has_stopped()) {
            last_moving = steady_time();
            return false;
        }
        return !progress.has_open_attempts() || steady_time() > last_moving + clearing_grace;
    };
    if (dispatcher::serve(home, {finished}) == dispatcher::Served::interrupted && !progress.has_stopped()) {
        throw Error(fmt::format("interrupted. Job {0} stays on the board and its agents carry on: "
                                "`loops serve` takes it up again, and `loops cancel {0}` ends it",
                                id));
    }
}

} // namespace

views::Detail await_job(Store& store, const JobId& id, WithoutDaemon choice) {
    views::Progress progress(store, id);
    bool had_daemon = true;
    for (;; std::this_thread::sleep_for(100ms)) {
        std::vector<views::Development> news;
        std::optional<views::Detail> ending;
        // Both are read in one transaction, so that the job is given as it was when it stopped.
        store.board().read([&] {
            news = progress.poll();
            if (progress.has_stopped()) {
                ending = views::show(store, id);
            }
        });
        show_news(news);
        if (ending) {
            return *ending;
        }
        const bool has_daemon = dispatcher::daemon_is_running(store.home());
        if (!has_daemon && choice == WithoutDaemon::dispatch) {
            dispatch_until_stopped(store.home(), id, progress);
        } else if (!has_daemon && had_daemon) {
            say_no_daemon();
        }
        had_daemon = has_daemon;
    }
}

} // namespace loops::cli
