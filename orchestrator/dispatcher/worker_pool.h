#pragma once

#include "dispatcher/effects.h"

#include <condition_variable>
#include <mutex>
#include <set>

namespace loops::dispatcher {

/// Runs the effects that are wanted: one at a time for each subject, a bounded number at once, and
/// not more often than is useful. All but the workers' mailbox is for the dispatcher's thread.
class WorkerPool {
public:
    struct Report {
        policy::Effect effect;
        Result<Conclusion> result;
    };

    WorkerPool(const Home& home, World& world) : home_(home), world_(world) {}

    /// Starts what is wanted and due, and asks what is no longer wanted to stop. Gives the time at
    /// which the next one is due.
    SteadyTime run(const std::vector<policy::Effect>& wanted, const OpenWork& work,
                   const std::shared_ptr<const Config>& config);

    /// Of the effects that have ended since the last call, and were still wanted.
    std::vector<Report> take_reports();

    /// Of all the effects that are under way.
    [[nodiscard]] std::set<JobId> subjects() const;

    /// The subjects whose fetch or push has been under way for that long.
    [[nodiscard]] std::set<JobId> waiting_for_remotes(Duration time) const;

    /// The subjects for which an effect of this kind is under way, and has not been asked to stop.
    [[nodiscard]] std::set<JobId> under_way(policy::EffectKind kind) const;
    /// Keeps an effect from running again for a while.
    void delay(const policy::Effect& effect, Duration time) { not_before_[effect] = world_.steady() + time; }
    void forget_delays() { not_before_.clear(); }

    void look_soon(const AttemptId& attempt) { mailbox_->hint(attempt); }

    void stop_all();

private:
    struct Active {
        policy::EffectKind kind;
        std::stop_source stop;
        std::string remote; // The mirror whose server it talks to, or "".
        SteadyTime started;
    };

    /// Shared with workers and watches, which may outlive this object.
    struct Mailbox {
        std::mutex mutex;
        std::vector<Report> reports;
        std::set<AttemptId> to_look_at;
        std::vector<std::unique_ptr<board::Board>> idle_boards; // Opening one costs more than most effects.
        std::size_t boards_out = 0;
        std::condition_variable board_returned;
        std::mutex line_for_boards;

        void hint(const AttemptId& attempt) {
            const std::scoped_lock lock(mutex);
            to_look_at.insert(attempt);
        }
        std::unique_ptr<board::Board> take_board(const Home& home);
    };

    bool take_hint(const policy::Effect& effect);
    [[nodiscard]] std::optional<SteadyTime> crowded_until(policy::EffectKind kind, const std::string& remote,
                                                          SteadyTime now) const;
    void launch(const policy::Effect& effect, const std::string& remote,
                const std::shared_ptr<const Config>& config);

    const Home& home_;
    World& world_;
    std::map<std::string, Active> active_;
    std::map<policy::Effect, SteadyTime> not_before_;
    std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
};

} // namespace loops::dispatcher
