#pragma once

#include "dispatcher/monitor.h"
#include "intake/unused_files.h"
#include "policy/schedule/agenda.h"

namespace loops::dispatcher {

/// Joins the board, the decisions and the effects. It keeps nothing that a restart would miss, so
/// recovery is the ordinary step. For one thread.
class Dispatcher {
public:
    Dispatcher(Home home, std::shared_ptr<const Config> config, World& world);
    ~Dispatcher();

    /// Takes in what has happened, stores what is to happen next, and then sets that going. Gives
    /// the time of the next step, unless something wakes it first. If it throws, nothing is lost.
    SteadyTime step();

    void reconfigure(std::shared_ptr<const Config> config);

    /// Has the next step sweep queue/. It is swept at each `poll_interval` in any case.
    void queue_changed() { next_sweep_ = {}; }

    board::Board& board() { return board_; }

    /// As of the latest sweep.
    [[nodiscard]] const std::vector<intake::UnusedFile>& unused_files() const { return unused_files_; }

    /// Hears each decision, with all that it was made from.
    std::function<void(const policy::Facts&, const policy::Observations&, const policy::Decision&)> witness;

private:
    policy::Facts facts();
    void save(const policy::Changes& changes);
    void take_reports();
    void follow_clock();
    policy::Decision settle();
    void sweep_queue();
    void write_page();

    Home home_;
    std::shared_ptr<const Config> config_;
    World& world_;
    board::Board board_;
    WorkerPool workers_;
    OpenWork work_;
    policy::Agenda agenda_;
    Monitor monitor_{home_, world_, workers_};
    ClockWatch clock_;
    std::vector<intake::UnusedFile> unused_files_;
    std::vector<WorkerPool::Report> unsaved_; // Kept until their transaction commits.
    SteadyTime next_sweep_;
    SteadyTime next_page_;
    SteadyTime page_expires_; // The day's spend changes with the clock alone.
    std::int64_t page_revision_ = -1;
    std::int64_t latest_comment_ = 0;
    bool job_moved_ = false;
};

} // namespace loops::dispatcher
