#pragma once

// `loops health` and `loops doctor`. Neither spends money or contacts a provider.

#include "model/config.h"
#include "model/home.h"

#include <set>

namespace loops::commands {

enum class Severity : std::uint8_t { ok, warning, critical };
constexpr auto enum_names(Severity) { return names("ok", "warning", "critical"); }

struct Finding {
    Severity severity = Severity::ok;
    std::string topic;
    std::string text;
    std::string mend;
};
using Findings = std::vector<Finding>;

Severity worst_of(const Findings& findings);

/// What is wrong with a home that should be running; nothing when all is well.
Findings health(const Home& home, bool daemon_is_running, Time now);

/// Whether a home is set up to work, with at least one finding for each topic that could be checked.
Findings doctor(const Home& home);

// What both check.
std::set<RuntimeKind> runtimes_in_use(const Config& config);
Finding runtime_finding(RuntimeKind kind, const Home& home, const Settings& settings);
Finding disk_finding(const Home& home, const Settings& settings);

} // namespace loops::commands
