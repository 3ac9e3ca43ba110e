#include "base/units.h"

#include "base/text.h"

#include <array>
#include <charconv>
#include <fmt/core.h>
#include <span>

namespace loops::inline base {
namespace {

struct Unit {
    std::string_view spellings;
    double factor;
};

constexpr std::array size_units{Unit{"b", 1}, Unit{"k kb ki kib", kib}, Unit{"m mb mi mib", mib},
                                Unit{"g gb gi gib", gib}, Unit{"t tb ti tib", 1024.0 * gib}};
constexpr std::array time_units{Unit{"ms", 1}, Unit{"s sec secs second seconds", 1e3},
                                Unit{"m min mins minute minutes", 60e3}, Unit{"h hr hrs hour hours", 3600e3},
                                Unit{"d day days", 86400e3}};

/// Sums the number-and-unit pairs of `input`.
std::optional<double> quantity(std::string_view input, std::span<const Unit> units) {
    const std::string text = lower(trim(input));
    std::string_view rest = text;
    double total = 0;
    while (!rest.empty()) {
        double number = 0;
        const auto [end, error] =
            std::from_chars(rest.data(), rest.data() + rest.size(), number, std::chars_format::fixed);
        if (error != std::errc{} || !(number >= 0)) {
            return std::nullopt;
        }
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
        rest.remove_prefix(word.size());
        const auto unit = std::ranges::find_if(
            units, [&](const Unit& known) { return has(split(known.spellings, ' '), trim(word)); });
        if (unit == units.end()) {
            return std::nullopt;
        }
        total += number * unit->factor;
    }
    // Far above any real setting, and small enough to add to a time or convert to nanoseconds.
    const double greatest = 5e12;
    return text.empty() || total > greatest ? std::nullopt : std::optional(total);
}

} // namespace

std::optional<Bytes> parse_size(std::string_view text) {
    const auto bytes = quantity(text, size_units);
    return bytes ? std::optional(static_cast<Bytes>(*bytes)) : std::nullopt;
}

std::optional<Duration> parse_duration(std::string_view text) {
    if (trim(text) == "0") {
        return 0ms;
    }
    const auto count = quantity(text, time_units);
    return count ? std::optional(Duration(static_cast<Duration::rep>(*count))) : std::nullopt;
}

std::string size_text(Bytes size) {
    for (const auto& [name, factor] : {Unit{"GB", gib}, Unit{"MB", mib}, Unit{"kB", kib}}) {
        if (const double count = static_cast<double>(size) / factor; count >= 1) {
            return fmt::format("{:.{}g} {}", count, count < 999 ? 3 : 4, name);
        }
    }
    return fmt::format("{} B", size);
}

std::string duration_text(Duration duration) {
    const auto pair = [&](Duration large, char large_name, Duration small, char small_name) {
        const auto rest = (duration % large) / small;
        return fmt::format("{}{}", duration / large, large_name) +
               (rest > 0 ? fmt::format("{}{}", rest, small_name) : "");
    };
    if (duration >= 48h) {
        return pair(24h, 'd', 1h, 'h');
    }
    if (duration >= 1h) {
        return pair(1h, 'h', 1min, 'm');
    }
    if (duration >= 1min) {
        return pair(1min, 'm', 1s, 's');
    }
    return duration >= 1s ? fmt::format("{}s", duration / 1s) : fmt::format("{}ms", duration.count());
}

std::string usd_text(Usd amount) {
    return fmt::format("${:.{}f}", amount, amount > 0 && amount < 0.01 ? 4 : 2);
}

} // namespace loops::inline base
