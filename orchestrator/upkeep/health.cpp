#include "board/outbox.h"
#include "formats/config_files.h"
#include "intake/queue.h"
#include "intake/unused_files.h"
#include "notify/receivers.h"
#include "sandbox/runtime.h"
#include "store/store.h"
#include "upkeep/checkup.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace loops::upkeep {
namespace {

constexpr Duration stalled_after = 60s; // A daemon that is well beats every few seconds.

void check_daemon(Findings& found, const Home& home, bool is_running, Time now) {
    struct stat lock{};
    if (!is_running) {
        found.push_back({Severity::critical, "daemon", "no daemon is running", "loops serve"});
    } else if (stat(home.daemon_lock().c_str(), &lock) == 0 &&
               now - Time(lock.st_mtim.tv_sec * 1s) > stalled_after) {
        found.push_back({Severity::critical, "daemon",
                         "the daemon has stalled: its last good step was at " +
                             local_time(Time(lock.st_mtim.tv_sec * 1s)),
                         "read its log, and restart it"});
    }
}

void check_queue(Findings& found, const Home& home, const Settings& settings, Time now) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(home.queue(), missing)) {
        const std::string name = file.filename();
        struct stat status{};
        if (intake::is_spec_name(name) && lstat(file.c_str(), &status) == 0 &&
            now - Time(status.st_ctim.tv_sec * 1s) > 2 * settings.poll_interval + 10s) {
            found.push_back({Severity::warning, "queue", fmt::format("queue/{} has not been taken", name),
                             "loops check " + shell_word(file.string())});
        }
    }
    for (const intake::UnusedFile& file : intake::unused_files(home, now)) {
        found.push_back({Severity::warning, "queue", file.why.reason, file.why.command});
    }
}

void check_cards(Findings& found, board::Board& board, const Settings& settings, Time now) {
    const auto check = [&](std::string_view noun, const auto& card, bool gave_up) {
        const bool is_overdue = !card.why.is_fault && now - card.changed_at >= settings.blocked_reminder;
        if (needs_person(card) && (gave_up || is_overdue)) {
            found.push_back({Severity::warning, gave_up ? "gave_up" : "blocked",
                             fmt::format("{} {} ({}) {} {}: {}", noun, card.id, one_line(card.title, 60),
                                         gave_up ? "gave up at" : "has needed you since",
                                         local_time(card.changed_at), one_line(card.why.reason)),
                             card.why.command()});
        }
    };
    for (const Job& job : board.open_jobs()) {
        check("job", job, false);
        for (const Task& task : board.tasks(job.id)) {
            check("task", task, task.state() == TaskState::gave_up);
        }
    }
}

/// The other jobs go on, so for the home as a whole none of these is critical.
void check_faults(Findings& found, const Home& home, board::Board& board) {
    for (const Findings& faults :
         {card_faults(board), results_faults(home, board), mirror_faults(home, board, Depth::glance)}) {
        for (const Finding& fault : faults) {
            found.emplace_back(fault).severity = Severity::warning;
        }
    }
}

void check_holds(Findings& found, board::Board& board, const Settings& settings) {
    for (const Pause& pause : board.pauses()) {
        found.push_back({Severity::warning, "provider",
                         fmt::format("{} is paused: {}",
                                     pause.subject.empty() ? "every model" : pause.subject, pause.reason)});
    }
    board::Outbox outbox(board);
    for (const std::string& key : outbox.receivers()) {
        if (const auto delivery = outbox.next(key); delivery && !delivery->failure.empty()) {
            found.push_back({Severity::warning, "notify",
                             fmt::format("notices since {} wait for {}: {}", local_time(delivery->notice.at),
                                         notify::receiver_name(key, settings), delivery->failure),
                             "check `notify` in config/loops.yaml"});
        }
    }
}

} // namespace

Severity worst_of(const Findings& findings) {
    return findings.empty() ? Severity::ok : std::ranges::max(findings, {}, &Finding::severity).severity;
}

std::set<RuntimeKind> runtimes_in_use(const Config& config) {
    std::set<RuntimeKind> kinds{config.settings.runtime};
    for (const auto& entry : config.roles) {
        kinds.insert(config.runtime_of(entry.second));
    }
    return kinds;
}

Finding runtime_finding(RuntimeKind kind, const Home& home, const Settings& settings) {
    // The probe's own words say how to mend it.
    const auto probed = guarded([&] { sandbox::make_runtime(kind, home, settings)->probe(); });
    return probed ? Finding{Severity::ok, "runtime", fmt::format("{} can start sandboxes", name_of(kind))}
                  : Finding{Severity::critical, "runtime", probed.error().message()};
}

Finding disk_finding(const Home& home, const Settings& settings) {
    const Bytes free = fs::space(fs::exists(home.state()) ? home.state() : home.root).available;
    if (free >= settings.min_free_space) {
        return {Severity::ok, "disk", size_text(free) + " free"};
    }
    return {Severity::critical, "disk",
            fmt::format("{} is free, and nothing starts under min_free_space, {}", size_text(free),
                        size_text(settings.min_free_space)),
            "loops gc"};
}

Findings health(const Home& home, bool daemon_is_running, Time now) {
    Findings found;
    check_daemon(found, home, daemon_is_running, now);
    const auto config = guarded([&] { return formats::load_config(home).value(); });
    const Settings settings = config ? config->settings : Settings{};
    if (!config) {
        found.push_back({Severity::warning, "settings", config.error().message(), "loops doctor"});
    } else if (fs::is_directory(home.root)) {
        for (const auto& [name, fault] : config->broken_roles) {
            found.push_back({Severity::warning, "settings", fault, "loops doctor"});
        }
        for (const RuntimeKind kind : runtimes_in_use(*config)) {
            found.push_back(runtime_finding(kind, home, settings));
        }
        found.push_back(disk_finding(home, settings));
    }
    const auto read = guarded([&] {
        Store store(home);
        store.board().read([&] {
            check_board_file(store.board().database(), Depth::glance);
            check_faults(found, home, store.board());
            check_cards(found, store.board(), settings, now);
            check_holds(found, store.board(), settings);
        });
    });
    if (!read) {
        found.push_back({Severity::critical, "board", read.error().message(), "loops doctor"});
    }
    check_queue(found, home, settings, now);
    std::erase_if(found, [](const Finding& finding) { return finding.severity == Severity::ok; });
    return found;
}

} // namespace loops::upkeep
