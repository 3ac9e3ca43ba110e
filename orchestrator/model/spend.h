#pragma once

#include "model/common.h"

namespace loops::inline model {

/// Tokens by class. No token is in two classes.
struct Usage {
    std::int64_t input = 0;
    std::int64_t output = 0;
    std::int64_t cache_write = 0;
    std::int64_t cache_write_1h = 0;
    std::int64_t cache_read = 0;

    [[nodiscard]] std::int64_t total() const {
        return input + output + cache_write + cache_write_1h + cache_read;
    }
    bool operator==(const Usage&) const = default;
};

/// Dollars per million tokens.
struct Price {
    Usd input = 0;
    Usd output = 0;
    Usd cache_write = 0;
    Usd cache_write_1h = 0;
    Usd cache_read = 0;
    // A request with more input than `long_above` tokens costs `long_factor` times as much.
    std::int64_t long_above = 0;
    double long_factor = 1;
};

enum class Charge : std::uint8_t {
    reserved,  // Under way: the most that it can cost.
    metered,   // As the provider reported.
    estimated, // Cut short, and charged at its reservation.
    self_reported,
};
constexpr auto enum_names(Charge) { return names("reserved", "metered", "estimated", "self_reported"); }

/// Who is charged for a model call.
struct Payer {
    JobId job;
    TaskId task; // This and `attempt` are empty for the decomposer.
    AttemptId attempt;
    std::string role;
};

/// One model call.
struct Call {
    std::int64_t serial = 0;
    JobId job;
    TaskId task; // With `attempt`, "" for the decomposer.
    AttemptId attempt;
    std::string role;
    std::string model; // PROVIDER/MODEL
    Charge charge = Charge::reserved;
    Usage usage;
    std::optional<Usd> usd; // Empty if the model has no price.
    Time at;
};

/// A sum of calls.
struct Spend {
    Usd usd = 0;
    Usage usage;
    std::int64_t calls = 0;
    std::int64_t estimated = 0; // Calls that were cut short.
    std::int64_t unpriced = 0;  // Calls whose cost `usd` leaves out.

    Spend& operator+=(const Spend& more) {
        usd += more.usd;
        for (const auto tokens : {&Usage::input, &Usage::output, &Usage::cache_write, &Usage::cache_write_1h,
                                  &Usage::cache_read}) {
            usage.*tokens += more.usage.*tokens;
        }
        calls += more.calls;
        estimated += more.estimated;
        unpriced += more.unpriced;
        return *this;
    }
};

} // namespace loops::inline model
