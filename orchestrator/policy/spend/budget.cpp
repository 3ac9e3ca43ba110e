#include "policy/spend/budget.h"
#include "policy/holds.h"

#include <cmath>
#include <ctime>
#include <fmt/core.h>
#include <limits>

namespace loops::policy {
namespace {

/// Goes by the calendar, because a day on which the clocks change is not 24 hours long.
Time day_boundary(Time now, const Budget& budget, int days_on) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(now);
    std::tm local{};
    localtime_r(&seconds, &local);
    local.tm_mday += days_on;
    local.tm_hour = static_cast<int>(budget.day_starts.count() / 60);
    local.tm_min = static_cast<int>(budget.day_starts.count() % 60);
    local.tm_sec = 0;
    // A time that autumn repeats has two readings. The day begins at the first, whichever one `now` is in.
    std::time_t first = std::numeric_limits<std::time_t>::max();
    for (const int is_summer : {0, 1}) {
        std::tm reading = local;
        reading.tm_isdst = is_summer;
        const std::time_t at = std::mktime(&reading);
        if (reading.tm_hour == local.tm_hour && reading.tm_min == local.tm_min) {
            first = std::min(first, at);
        }
    }
    local.tm_isdst = 0; // A time that spring skips has no reading, and is taken as winter time.
    return Time(
        std::chrono::seconds(first != std::numeric_limits<std::time_t>::max() ? first : std::mktime(&local)));
}

/// OpenRouter and Azure charge what a model's maker does. "" for any other provider.
std::string makers_name(const ModelName& name, const Provider& provider) {
    if (!provider.is_openrouter) {
        return name.provider == "azure" ? "openai/" + name.model : "";
    }
    return name.model.starts_with("anthropic/") ? replace_all(name.model, ".", "-")
                                                : replace_all(name.model, "google/", "gemini/");
}

Cap cap_over(const Cap& cap, const Cap& over) {
    return {over.usd ? over.usd : cap.usd, over.tokens ? over.tokens : cap.tokens};
}

/// The greatest output limit that fits in each part of a cap. Negative if the input alone does not.
struct OutputRoom {
    std::int64_t by_usd = 0;
    std::int64_t by_tokens = 0;

    [[nodiscard]] std::int64_t both() const { return std::min(by_usd, by_tokens); }
};

std::int64_t output_within(Usd left, const Demand& demand, const Price& price) {
    const Usd whole = cost_of(demand.worst_usage(demand.output), price);
    if (whole == 0 || whole <= left) {
        return demand.output;
    }
    const Usd input = cost_of(demand.worst_usage(0), price);
    if (input > left) {
        return -1;
    }
    return static_cast<std::int64_t>((left - input) / (whole - input) * static_cast<double>(demand.output));
}

OutputRoom output_room(const Demand& demand, const Cap& cap, Usd usd, std::int64_t tokens) {
    OutputRoom room{demand.output, demand.output};
    if (cap.usd && demand.price) {
        room.by_usd = output_within(*cap.usd - usd, demand, *demand.price);
    }
    if (cap.tokens) {
        room.by_tokens = std::min(demand.output, *cap.tokens - tokens - demand.input);
    }
    return room;
}

enum class CapUnit : std::uint8_t { usd, tokens };
constexpr auto enum_names(CapUnit) { return names("usd", "tokens"); }

/// Says that a cap is reached, and how to raise it to `offer`.
Hold explain_cap(const Account& account, CapUnit unit, std::string_view remark, double offer) {
    const bool in_tokens = unit == CapUnit::tokens;
    const std::string reason = fmt::format(
        "the {}'s budget of {} is reached: {} spent{}", name_of(account.kind),
        in_tokens ? fmt::format("{} tokens", account.cap.tokens.value_or(0))
                  : usd_text(account.cap.usd.value_or(0)),
        in_tokens ? std::to_string(account.settled.usage.total()) : usd_text(account.settled.usd), remark);
    if (account.kind == CapKind::day) {
        return {fmt::format("{}. Work goes on with the next day, or when budget.day_{} is raised in "
                            "config/loops.yaml",
                            reason, name_of(unit))};
    }
    return holds::budget(account.id, reason, in_tokens ? ActionKind::token_budget : ActionKind::budget,
                         offer);
}

/// Offers twice the cap, or more if the refused request needs it.
Hold explain_refusal(const Account& account, const Demand& demand, CapUnit unit) {
    const Usage worst = demand.worst_usage(demand.output);
    const std::int64_t tokens =
        std::max(2 * account.cap.tokens.value_or(0), account.settled.usage.total() + 2 * worst.total());
    const Usd usd = std::max(2 * account.cap.usd.value_or(0),
                             account.settled.usd + 2 * cost_of(worst, demand.price.value_or(Price{})));
    return explain_cap(account, unit, ", and the next model call could pass it",
                       unit == CapUnit::tokens ? static_cast<double>(tokens) : std::ceil(usd));
}

} // namespace

Time day_start(Time now, const Budget& budget) {
    const Time today = day_boundary(now, budget, 0);
    return today <= now ? today : day_boundary(now, budget, -1);
}

Time next_day_start(Time now, const Budget& budget) {
    const Time today = day_boundary(now, budget, 0);
    return today > now ? today : day_boundary(now, budget, 1);
}

Cap job_cap(const Job& job, const Config& config) {
    return cap_over(cap_over(config.settings.budget.job, {.usd = config.options_for(job).budget_usd}),
                    job.cap);
}

Cap task_cap(const Task& task, const Config& config) {
    return cap_over(config.settings.budget.task, task.cap);
}

std::optional<Price> price_of(const std::string& model, const Config& config) {
    if (const auto price = config.prices.find(model); price != config.prices.end()) {
        return price->second;
    }
    const auto provider = config.settings.providers.find(ModelName(model).provider);
    if (provider == config.settings.providers.end()) {
        return std::nullopt;
    }
    if (provider->second.free) {
        return Price{};
    }
    const auto makers = config.prices.find(makers_name(ModelName(model), provider->second));
    return makers == config.prices.end() ? std::nullopt : std::optional(makers->second);
}

Usd cost_of(const Usage& usage, const Price& price) {
    const auto part = [](std::int64_t tokens, Usd rate) { return static_cast<double>(tokens) * rate / 1e6; };
    const bool is_long = price.long_above > 0 && usage.total() - usage.output > price.long_above;
    return (is_long ? price.long_factor : 1) *
           (part(usage.input, price.input) + part(usage.output, price.output) +
            part(usage.cache_write, price.cache_write) + part(usage.cache_write_1h, price.cache_write_1h) +
            part(usage.cache_read, price.cache_read));
}

Usage Demand::worst_usage(std::int64_t limit) const {
    const Price rates = price.value_or(Price{});
    if (caches_1h && rates.cache_write_1h > std::max(rates.input, rates.cache_write)) {
        return {.output = limit, .cache_write_1h = input};
    }
    if (caches && rates.cache_write > rates.input) {
        return {.output = limit, .cache_write = input};
    }
    return {.input = input, .output = limit};
}

std::optional<Hold> exhaustion(const Account& account) {
    const Spend& spent = account.settled;
    if (account.cap.usd && spent.usd + usd_rounding_error >= *account.cap.usd) {
        return explain_cap(account, CapUnit::usd, "", std::floor(2 * spent.usd) + 1);
    }
    if (account.cap.tokens && spent.usage.total() >= *account.cap.tokens) {
        return explain_cap(account, CapUnit::tokens, "", static_cast<double>(2 * spent.usage.total()));
    }
    return std::nullopt;
}

Admission admit(const Demand& demand, std::span<const Account> accounts) {
    constexpr std::int64_t unbounded_input = 1'000'000; // What a PDF or a hosted tool has to reserve.
    std::int64_t once_settled = demand.output;
    std::int64_t at_once = demand.output;
    bool crowded = false;
    for (const Account& account : accounts) {
        if (account.cap.usd && !demand.price) {
            return {.clearance = Clearance::unpriced};
        }
        const Usd usd = account.settled.usd;
        const std::int64_t tokens = account.settled.usage.total();
        const OutputRoom room = output_room(demand, account.cap, usd, tokens);
        if (const std::int64_t least = std::min(demand.least_output, demand.output); room.both() < least) {
            return {.clearance = Clearance::stop,
                    .cap = account.kind,
                    .why = explain_refusal(account, demand,
                                           room.by_usd >= least ? CapUnit::tokens : CapUnit::usd),
                    .id = account.id,
                    .is_oversized = demand.input >= unbounded_input &&
                                    output_room(demand, account.cap, 0, 0).both() < least};
        }
        once_settled = std::min(once_settled, room.both());
        at_once = std::min(at_once, output_room(demand, account.cap, usd + account.reserved.usd,
                                                tokens + account.reserved.usage.total())
                                        .both());
        crowded = crowded || account.reserved.calls > 0;
    }
    if (crowded && at_once < once_settled) {
        return {.clearance = Clearance::wait};
    }
    return {.clearance = Clearance::go, .output = at_once};
}

} // namespace loops::policy
