#pragma once

// `loops health` and `loops doctor`. Only `doctor` contacts a provider.

#include "board/board.h"
#include "model/config.h"
#include "model/home.h"

#include <set>

namespace loops::upkeep {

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

enum class Calls : std::uint8_t { none, each_model };

/// Whether a home is set up to work, with at least one finding for each topic that could be checked.
Findings doctor(const Home& home, Calls calls);

/// One for each model in use that has a key and a price, from a tiny call to it.
Findings model_findings(const Home& home, const Config& config, bool has_board);

// What both check.
std::set<RuntimeKind> runtimes_in_use(const Config& config);
Finding runtime_finding(RuntimeKind kind, const Home& home, const Settings& settings);
Finding disk_finding(const Home& home, const Settings& settings);

enum class Depth : std::uint8_t { glance, whole };

/// Throws if SQLite finds a damaged page. A glance reads only the two ends of each table and index.
void check_board_file(board::Database& database, Depth depth);

/// One for each fault that an open card names. It is critical once it has blocked the card.
Findings card_faults(board::Board& board);

/// One for each mirror that is damaged, or that an open job needs and that is missing.
Findings mirror_faults(const Home& home, board::Board& board, Depth depth);

/// One for each remote of an open job that does not answer within a few seconds.
Findings remote_faults(const Home& home, const Config& config, board::Board& board);

/// One for each folder in results/ that an open job cannot write to.
Findings results_faults(const Home& home, board::Board& board);

} // namespace loops::upkeep
