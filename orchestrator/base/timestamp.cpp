#include "base/timestamp.h"

#include <cmath>
#include <cstring>
#include <ctime>

namespace loops::inline base {

std::optional<Time> parse_timestamp(const std::string& text) {
    std::tm parts{};
    const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
    std::tm zone{};
    if (rest == nullptr || strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone) == nullptr) {
        return std::nullopt;
    }
    const double fraction = *rest == '.' ? std::strtod(rest, nullptr) : 0;
    return Time(1s * (timegm(&parts) - zone.tm_gmtoff) + 1ms * std::lround(fraction * 1000));
}

} // namespace loops::inline base
