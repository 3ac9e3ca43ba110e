#pragma once

#include "model/config.h"
#include "model/hold.h"
#include "model/task.h"

#include <span>

namespace loops::policy {

/// Sums of dollars that differ by less than this are equal.
constexpr Usd usd_rounding_error = 1e-9;

/// The start of the budget day that holds `now`, and of the one after it, in local time.
Time day_start(Time now, const Budget& budget);
Time next_day_start(Time now, const Budget& budget);

/// What `loops budget` set, over the job's options, over the settings.
Cap job_cap(const Job& job, const Config& config);
Cap task_cap(const Task& task, const Config& config);

/// Zero for a provider that is marked as free; empty for a model with no price.
std::optional<Price> price_of(const std::string& model, const Config& config);

Usd cost_of(const Usage& usage, const Price& price);

/// The most that one request can use.
struct Demand {
    std::int64_t input = 0;
    std::int64_t output = 0;
    std::int64_t least_output = 0; // The lowest that its output limit may be set to.
    bool caches = false;           // Its input may be billed as a cache write.
    bool caches_1h = false;
    std::optional<Price> price;

    /// With `limit` tokens of output, and all input in its dearest class.
    [[nodiscard]] Usage worst_usage(std::int64_t limit) const;
};

enum class CapKind : std::uint8_t { task, job, day };
constexpr auto enum_names(CapKind) { return names("task", "job", "day"); }

/// A cap, and what stands against it.
struct Account {
    CapKind kind = CapKind::job;
    std::string id; // Of the task or job.
    Cap cap;
    Spend settled;
    Spend reserved;
};

/// Why nothing more may start, once settled spend has reached the cap. For spend that is known only
/// afterwards.
std::optional<Hold> exhaustion(const Account& account);

enum class Clearance : std::uint8_t {
    go,
    wait,     // It may fit once the calls under way have settled.
    stop,     // Settled spend leaves no room.
    unpriced, // There is a dollar cap and no price.
};

struct Admission {
    Clearance clearance = Clearance::go;
    std::int64_t output = 0;    // For `go`: the output limit to send.
    CapKind cap = CapKind::job; // For `stop`.
    Hold why;
    std::string id;
    bool is_oversized = false; // Its input has no bound, and would not fit even with nothing spent.
};

/// Whether a request fits under every cap (invariant 6). Its output limit is lowered only once
/// nothing else is reserved against the cap that binds.
Admission admit(const Demand& demand, std::span<const Account> accounts);

} // namespace loops::policy
