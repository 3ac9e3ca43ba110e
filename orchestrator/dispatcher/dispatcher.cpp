#include "dispatcher/dispatcher.h"

#include "base/ids.h"
#include "base/log.h"
#include "base/secrets.h"
#include "commands/waiting_tasks.h"
#include "intake/queue.h"
#include "report/pages.h"

#include <fmt/core.h>

namespace loops::dispatcher {
namespace {

using policy::EffectKind;

constexpr Duration look_interval = 3s; // Bounds how far a sandbox can pass its disk cap.
constexpr int most_passes = 10'000;    // Far above the longest chain of moves in one step.
constexpr Duration fault_interval = 3s;
constexpr Duration page_interval = 250ms;

/// An attempt that never ran gives its number to the next.
int next_number(board::Board& board, const Attempt& attempt) {
    const auto ran = [&](const Attempt& earlier) {
        return earlier.kind == attempt.kind && earlier.has_run();
    };
    return 1 + static_cast<int>(std::ranges::count_if(board.attempts(attempt.job, attempt.task), ran));
}

} // namespace

Dispatcher::Dispatcher(Home home, std::shared_ptr<const Config> config, World& world)
    : home_(std::move(home)), config_(std::move(config)), world_(world), board_(home_.database()),
      errands_(home_, world) {
    // The settings may have been mended while no daemon ran.
    reconfigure(config_);
}

Dispatcher::~Dispatcher() { errands_.stop_all(); }

void Dispatcher::reconfigure(std::shared_ptr<const Config> config) {
    config_ = std::move(config);
    unsaved_.push_back({{}, policy::after_new_settings});
    for (const Job& job : board_.open_jobs()) {
        // An adopted agent holds these, so they must be known as secrets before it is collected.
        for (const auto& variable : job.options.env) {
            (void)config_->expand({variable});
        }
    }
    errands_.forget_delays();
    seen_.runtimes.clear();
    next_sweep_ = {};
    page_revision_ = -1;
}

Time Dispatcher::step() {
    for (Errands::Report& report : errands_.take_reports()) {
        note(report);
        if (report.result && *report.result) {
            unsaved_.push_back(std::move(report));
        }
    }
    sweep_queue();
    seen_.free_space = world_.free_space();

    policy::Decision decision;
    try {
        board_.write([&] { decision = settle(); });
    } catch (...) {
        work_ = {}; // It may hold what was rolled back.
        page_revision_ = -1;
        throw;
    }
    unsaved_.clear();
    std::erase_if(seen_.faults, [&](const auto& fault) {
        return std::ranges::find(decision.effects, fault.first, &policy::Effect::subject) ==
               decision.effects.end();
    });
    if (const auto latest = board_.latest_comment_serial();
        std::exchange(latest_comment_, latest) != latest) {
        // A look hands comments to a running agent.
        for (const Attempt& attempt : work_.attempts) {
            errands_.look_soon(attempt.id);
        }
    }
    decision.wake_by(errands_.run(decision.effects, config_));
    decision.wake_by(next_sweep_);
    if (world_.now() >= next_page_) {
        write_page();
    }
    if (page_revision_ != work_.revision) {
        decision.wake_by(next_page_);
    }
    return decision.wake_at;
}

policy::Moment Dispatcher::moment() {
    board_.refresh(work_);
    return {work_, *config_, world_.now(), [this] { return board_.new_id(); }};
}

policy::Decision Dispatcher::settle() {
    for (auto report = unsaved_.begin(); report != unsaved_.end(); ++report) {
        const policy::Moment now = moment();
        if (const auto saved = guarded([&] { save((*report->result)(now)); }); !saved) {
            // Dropped, so that one card cannot stop all others. Its effect will run again.
            note_fault(report->effect, saved.error());
            unsaved_.erase(report);
            throw Error(saved.error());
        }
    }
    const bool rate_limited = std::ranges::any_of(
        config_->roles, [](const auto& entry) { return entry.second.max_runs_per_minute > 0; });
    seen_.first_in_line = board_.counter(commands::first_in_line_counter);
    for (int pass = 0; pass < most_passes; ++pass) {
        const policy::Moment now = moment();
        seen_.recent_starts.clear();
        for (const Attempt& attempt :
             rate_limited ? board_.attempts_since(now.now - 1min + 1ms) : std::vector<Attempt>{}) {
            seen_.recent_starts[attempt.role].push_back(attempt.started_at);
        }
        policy::Decision decision = policy::decide(now, seen_);
        if (decision.changes.empty()) {
            if (std::exchange(job_moved_, false)) {
                // Before the commit, so that whoever sees a job end finds the page up to date.
                write_page();
            }
            return decision;
        }
        save(decision.changes);
    }
    throw Error("the decisions do not settle, which is a fault in Agent Loops");
}

void Dispatcher::save(const policy::Changes& changes) {
    const Time now = world_.now();
    for (const auto& [job, note] : changes.jobs) {
        job_moved_ = job_moved_ || job.state == JobState::blocked || is_finished(job.state);
        board_.save(job, now, note);
    }
    for (const auto& [task, note] : changes.tasks) {
        board_.save(task, now, note);
    }
    for (Attempt attempt : changes.attempts) {
        if (attempt.serial == 0) {
            attempt.number = next_number(board_, attempt);
            attempt.heard = board_.latest_comment_serial();
            attempt.token = "loops-" + random_token();
        }
        board_.save(attempt);
    }
    for (const Comment& comment : changes.comments) {
        board_.add(comment);
    }
    for (const std::string& subject : changes.ended_pauses) {
        board_.end_pause(subject);
    }
}

void Dispatcher::note(const Errands::Report& report) {
    const auto& [kind, subject] = report.effect;
    if (!report.result) {
        note_fault(report.effect, report.result.error());
        return;
    }
    seen_.faults.erase(subject);
    const Duration sweep = config_->settings.poll_interval;
    if (kind == EffectKind::probe) {
        seen_.runtimes[enum_named<RuntimeKind>(subject).value()] = "";
    } else if (one_of(kind, EffectKind::look, EffectKind::measure)) {
        errands_.delay(report.effect, world_.now() + std::min(look_interval, sweep));
    } else if (kind == EffectKind::tidy) {
        errands_.delay(report.effect, world_.now() + sweep);
    } else if (kind == EffectKind::check_merged) {
        errands_.delay(report.effect, world_.now() + config_->settings.check_merged);
    }
}

void Dispatcher::note_fault(const policy::Effect& effect, const Error& error) {
    const std::string cause = one_line(masked(error.message()), 400);
    const Duration sweep = config_->settings.poll_interval;
    errands_.delay(effect, world_.now() +
                               (effect.kind == EffectKind::tidy ? sweep : std::min(fault_interval, sweep)));
    if (std::exchange(seen_.faults[effect.subject], cause) != cause) {
        log_warning(fmt::format("{} {}: {}", name_of(effect.kind), effect.subject, cause));
    }
    if (effect.kind == EffectKind::probe) {
        seen_.runtimes[enum_named<RuntimeKind>(effect.subject).value()] = cause;
    } else if (error.kind() == ErrorKind::unavailable) {
        // Have the runtimes probed again before anything more is started on them.
        std::erase_if(seen_.runtimes, [](const auto& entry) { return entry.second.empty(); });
    }
}

void Dispatcher::sweep_queue() {
    const Time now = world_.now();
    if (now < next_sweep_) {
        return;
    }
    next_sweep_ = now + config_->settings.poll_interval;
    const auto again = guarded([&] { return intake::sweep_queue(board_, home_, *config_, now); });
    if (!again) {
        log_warning("queue/: " + again.error().message());
    } else if (*again) {
        next_sweep_ = std::min(next_sweep_, **again);
    }
}

void Dispatcher::write_page() {
    const Time start = world_.now();
    if (page_revision_ == work_.revision && start < page_expires_) {
        return;
    }
    const auto written =
        guarded([&] { write_file(home_.board_page(), report::board_page(board_, *config_, start)); });
    if (!written) {
        log_warning(written.error().message());
    }
    page_revision_ = work_.revision;
    page_expires_ = start + (written ? Duration(10min) : config_->settings.poll_interval);
    // However large the board, the page gets a tenth of the dispatcher's time at most.
    next_page_ = start + std::max(page_interval, 10 * (world_.now() - start));
}

} // namespace loops::dispatcher
