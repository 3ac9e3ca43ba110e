#include "dispatcher/dispatcher.h"

#include "attempts/folders.h"
#include "base/ids.h"
#include "base/log.h"
#include "board/ledger.h"
#include "intake/queue.h"
#include "policy/job/service_rules.h"
#include "report/pages.h"
#include "upkeep/backup.h"

namespace loops::dispatcher {
namespace {

constexpr int most_passes = 10'000; // Far above the longest chain of moves in one step.
constexpr Duration page_interval = 250ms;

/// An attempt that never ran gives its number to the next. Probes that run side by side each have their own.
int next_number(board::Board& board, const Attempt& attempt) {
    int last = 0;
    for (const Attempt& earlier : board.attempts(attempt.job, attempt.task)) {
        if (earlier.kind == attempt.kind && (earlier.has_run() || earlier.is_live())) {
            last = std::max(last, earlier.number);
        }
    }
    return last + 1;
}

} // namespace

Dispatcher::Dispatcher(Home home, std::shared_ptr<const Config> config, World& world)
    : home_(std::move(home)), config_(std::move(config)), world_(world), board_(home_.database()),
      workers_(home_, world) {
    upkeep::unpack_backup(home_, board_);
    for (const Attempt& attempt : board_.open_attempts()) {
        attempts::remember_secrets_of(home_, attempt);
    }
    // The settings may have been mended while no daemon ran.
    reconfigure(config_);
}

Dispatcher::~Dispatcher() { workers_.stop_all(); }

void Dispatcher::reconfigure(std::shared_ptr<const Config> config) {
    config_ = std::move(config);
    agenda_ = {};
    unsaved_.push_back({{}, policy::after_new_settings});
    for (const Job& job : board_.open_jobs()) {
        // Agents are given these, so their values must be masked from now on.
        for (const auto& variable : policy::variables_by_key(job.options)) {
            (void)config_->expand({variable});
        }
    }
    workers_.forget_delays();
    monitor_.forget_runtimes();
    next_sweep_ = {};
    page_revision_ = -1;
}

void Dispatcher::take_reports() {
    for (WorkerPool::Report& report : workers_.take_reports()) {
        if (!report.result) {
            monitor_.note_failure(report.effect, report.result.error(), config_->settings);
        } else if (*report.result) {
            unsaved_.push_back(std::move(report));
        } else {
            monitor_.note_success(report.effect, config_->settings);
        }
    }
}

void Dispatcher::follow_clock() {
    if (const Duration jump = clock_.jump(world_.now(), world_.steady()); jump != 0s) {
        const auto shift = [jump](const policy::Facts& facts) {
            return policy::after_clock_jump(facts, jump);
        };
        unsaved_.insert(unsaved_.begin(), {{}, shift});
        page_revision_ = -1;
    }
}

SteadyTime Dispatcher::step() {
    follow_clock();
    const SteadyTime next_look = monitor_.look_around(board_, work_, config_->settings);
    take_reports();
    sweep_queue();
    policy::Decision decision;
    try {
        board_.write([&] { decision = settle(); });
    } catch (...) {
        work_ = {}; // It may hold what was rolled back.
        page_revision_ = -1;
        throw;
    }
    unsaved_.clear();
    monitor_.keep_only(decision.effects);
    if (const auto latest = board_.latest_comment_serial();
        std::exchange(latest_comment_, latest) != latest) {
        // A look hands comments to a running agent.
        for (const Attempt& attempt : work_.attempts) {
            workers_.look_soon(attempt.id);
        }
    }
    SteadyTime next = std::min({workers_.run(decision.effects, work_, config_), next_sweep_, next_look});
    if (world_.steady() >= next_page_) {
        write_page();
    }
    if (page_revision_ != work_.revision) {
        next = std::min(next, next_page_);
    }
    return std::min(next, world_.steady() + std::min<Duration>(decision.wake_at - world_.now(), 24h));
}

policy::Facts Dispatcher::facts() {
    agenda_.note(work_, board_.refresh(work_));
    return {work_, *config_, world_.now(), [this] { return board_.new_id(); }};
}

policy::Decision Dispatcher::settle() {
    for (auto report = unsaved_.begin(); report != unsaved_.end(); ++report) {
        const policy::Facts now = facts();
        if (const auto saved = guarded([&] { save((*report->result)(now)); }); !saved) {
            // The conclusion is dropped, so that one card cannot stop all others. Its effect runs again.
            monitor_.note_failure(report->effect, saved.error(), config_->settings);
            unsaved_.erase(report);
            throw Error(saved.error());
        }
        // An effect has gone well only once its conclusion is saved.
        if (!report->effect.subject.empty()) {
            monitor_.note_success(report->effect, config_->settings);
        }
    }
    for (int pass = 0; pass < most_passes; ++pass) {
        const policy::Facts now = facts();
        monitor_.refresh(board_, *config_, now.now);
        policy::Decision decision = policy::decide(now, monitor_.seen(), agenda_);
        if (witness) {
            witness(now, monitor_.seen(), decision);
        }
        if (decision.changes.empty()) {
            if (std::exchange(job_moved_, false)) {
                // Writing before the commit means that whoever sees a job end finds the page up to date.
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
    for (const auto& [job, task, commit] : changes.dropped) {
        for (Attempt attempt : board_.attempts(job, task)) {
            if (attempt.commit == commit && attempt.kind == AttemptKind::verify &&
                attempt.outcome == Outcome::failed) {
                attempt.outcome = Outcome::cancelled;
                attempt.reason = "it failed on top of other work that did not land";
                board_.save(attempt);
            }
        }
    }
    for (const Comment& comment : changes.comments) {
        board_.add(comment);
    }
    for (const Incident& incident : changes.incidents) {
        board_.add(incident);
    }
    for (const Call& call : changes.calls) {
        board::Ledger(board_).save(call);
    }
    for (const auto& [id, changed_at, merged] : changes.reviews) {
        if (auto job = board_.job(id); job && job->changed_at == changed_at) {
            job->review.archived = true;
            job->review.merged = merged;
            board_.save(*job, now);
        }
    }
    for (const Pause& pause : changes.pauses) {
        board_.save(pause);
    }
    for (const std::string& subject : changes.ended_pauses) {
        board_.end_pause(subject);
    }
}

void Dispatcher::sweep_queue() {
    const SteadyTime start = world_.steady();
    if (start < next_sweep_) {
        return;
    }
    next_sweep_ = start + config_->settings.poll_interval;
    const Time now = world_.now();
    const auto swept = guarded([&] {
        if (const auto again = intake::sweep_queue(board_, home_, *config_, now)) {
            next_sweep_ = std::min(next_sweep_, start + (*again - now));
        }
        unused_files_ = intake::unused_files(home_, now);
    });
    if (!swept) {
        log_warning("queue/: " + swept.error().message());
    }
}

void Dispatcher::write_page() {
    const SteadyTime start = world_.steady();
    if (page_revision_ == work_.revision && start < page_expires_) {
        return;
    }
    const auto written = guarded(
        [&] { write_file(home_.board_page(), report::board_page(board_, work_, *config_, world_.now())); });
    if (!written) {
        log_warning(written.error().message());
    }
    page_revision_ = work_.revision;
    page_expires_ = start + (written ? Duration(10min) : config_->settings.poll_interval);
    // However large the board, the page gets a tenth of the dispatcher's time at most.
    next_page_ = start + std::max(page_interval, 10 * (world_.steady() - start));
}

} // namespace loops::dispatcher
