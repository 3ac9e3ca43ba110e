#pragma once

#include "board/ledger.h"
#include "gateway/failure_streaks.h"
#include "gateway/gateway.h"
#include "policy/spend/budget.h"
#include "policy/spend/cooldown.h"

#include <condition_variable>
#include <mutex>
#include <random>

namespace loops::gateway {

/// The answer to a request for room in the budgets. `call` is stored if the clearance is `go`.
struct Reservation {
    policy::Admission admission;
    Call call;
    std::optional<Price> price;
};

/// What a call is charged.
struct Bill {
    Usage usage;
    Charge charge = Charge::metered;
    std::optional<Usd> usd; // The provider's own figure, in place of the price.
};

/// All that the gateway reads from the settings and the board, and writes to the board. Thread-safe.
class Meter {
public:
    Meter(const Home& home, std::shared_ptr<const Config> config, std::function<void()> on_change);

    [[nodiscard]] std::shared_ptr<const Config> config() const;
    void reconfigure(std::shared_ptr<const Config> config);

    /// Charges the calls that a dead daemon left reserved. Not for use beside a live one.
    void charge_leftovers();

    Strings allowlist(const JobId& job);
    /// The daemon's copies of the job's `git_dependencies`, by `repo_identity`.
    std::map<std::string, fs::path> git_dependencies(const JobId& job);
    std::vector<Pause> pauses();
    FailureStreaks& streaks() { return streaks_; }

    /// Waits while other calls' reservations are in the way. The clearance is `wait` only if it
    /// gave up, on `stop` or because `abandoned` said so.
    Reservation reserve(const Payer& payer, const std::string& model, policy::Demand demand,
                        const std::stop_token& stop, const std::function<bool()>& abandoned);
    /// With no `bill`, the reservation stands as an estimate.
    void settle(const Reservation& reservation, const std::optional<Bill>& bill);
    /// Gives back the reservation of a call that cost nothing.
    void release(const Reservation& reservation);

    /// Keeps the first few of each kind, so that a sandbox cannot fill the board.
    void record_refusal(const Payer& payer, IncidentKind kind, const std::string& subject, const Hold& why);
    void record_cap(const Payer& payer, const policy::Admission& admission);
    /// Pauses the model's provider, and excuses the attempt. Gives the pause.
    Pause record_setback(const Payer& payer, const std::string& model, const policy::Setback& setback);
    /// Says why the attempt's latest call failed, and pauses nothing.
    void record_failed_call(const Payer& payer, IncidentKind kind, const std::string& model, const Hold& why);
    /// Ends the pauses that the reply shows to be over, and forgets the attempt's failed calls.
    void record_good_reply(const Call& call);

    /// Whether a provider may be sent `stream_options`, which a few refuse. It is assumed until one does.
    bool takes_stream_options(const std::string& provider);
    void forgo_stream_options(const std::string& provider);

private:
    std::vector<policy::Account> accounts(const Payer& payer, Time now);
    Reservation try_reserve(const Payer& payer, const std::string& model, policy::Demand& demand);
    void add_incident(const Payer& payer, IncidentKind kind, const std::string& subject, const Hold& why);
    std::optional<Pause> pause_on(const std::string& subject);
    /// One transaction. `work` says whether there is news for the dispatcher.
    void change(const std::function<bool()>& work);
    void close_reservation(const std::function<void()>& work);

    Home home_;
    mutable std::mutex config_mutex_;
    std::shared_ptr<const Config> config_;
    std::function<void()> on_change_;

    std::mutex mutex_;
    std::condition_variable_any room_made_;
    board::Board board_;
    board::Ledger ledger_{board_};
    board::RunningTotals totals_;
    FailureStreaks streaks_;
    std::set<std::string> without_stream_options_;
    std::minstd_rand random_{std::random_device{}()};
    std::vector<std::function<void()>> unwritten_; // Settlements that the board could not yet take.
};

} // namespace loops::gateway
