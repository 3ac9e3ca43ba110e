#pragma once

#include "board/board.h"
#include "model/settings.h"
#include "model/spend.h"

namespace loops::board {

/// Which calls to sum. An empty field selects all.
struct Scope {
    JobId job;
    TaskId task; // Needs `job`.
    AttemptId attempt;
    Time since;
    Time until; // A call at this very time is outside.

    auto operator<=>(const Scope&) const = default;
};

/// The budget day that holds `now`. It has an end, because a wrong clock may have dated calls later.
Scope budget_day(Time now, const Budget& budget);

enum class Grouping : std::uint8_t { job, task, role, model };
constexpr auto enum_names(Grouping) { return names("job", "task", "role", "model"); }

/// The model calls on a board.
class Ledger {
public:
    explicit Ledger(Board& board) : board_(board) {}

    /// Inserts a call whose serial is 0, else updates it. Gives its serial.
    std::int64_t save(const Call& call);
    void remove(std::int64_t serial);

    /// Turns every reservation into an estimate, for when the daemon that held them has died.
    void charge_reservations();

    /// Leaves out reservations.
    Spend settled(const Scope& scope);
    std::map<std::string, Spend> settled_by(Grouping grouping, const Scope& scope);
    Spend reserved(const Scope& scope);

    /// The serial below which every call is settled, and so will not change.
    std::int64_t frontier();
    Spend settled_below(std::int64_t frontier, const Scope& scope);
    /// The settled calls from one serial until before another, found without a look at any others.
    Spend settled_between(std::int64_t from, std::int64_t until, const Scope& scope);

    /// Oldest first.
    std::vector<Call> calls(const Scope& scope);

private:
    Board& board_;
};

/// Gives what `Ledger::settled` would, at a cost that does not grow with the calls made before.
class RunningTotals {
public:
    /// Within a transaction.
    Spend settled(Ledger& ledger, const Scope& scope);

private:
    struct Total {
        std::int64_t frontier = 0;
        Spend below;
    };
    std::map<Scope, Total> totals_;
};

} // namespace loops::board
