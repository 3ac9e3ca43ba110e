#pragma once

#include "base/enums.h"
#include "base/text.h"
#include "base/units.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace loops::inline model {

// Jobs and tasks share one space of ids. An empty id means "none".
using JobId = std::string;
using TaskId = std::string;
using AttemptId = std::string;

/// A git object's name in hex, or "" for none.
using CommitId = std::string;
using TreeId = std::string;

/// A value may hold `${NAME}`, which the daemon fills in from its secrets.
using Variables = std::map<std::string, std::string>;

enum class Priority : std::uint8_t { low, medium, high, critical };
constexpr auto enum_names(Priority) { return names("low", "medium", "high", "critical"); }

enum class RuntimeKind : std::uint8_t { docker, local, host };
constexpr auto enum_names(RuntimeKind) { return names("docker", "local", "host"); }

/// A cap on spend. An empty part has no cap.
struct Cap {
    std::optional<Usd> usd;
    std::optional<std::int64_t> tokens;
};

/// Why a card is not moving, in plain words, and the command that would free it.
struct Explanation {
    std::string reason;
    std::string command;
    bool is_fault = false; // Something is wrong with the machine or a remote, and not with the work.

    bool operator==(const Explanation&) const = default;
};

/// A change of an agent's that is not in its commit.
struct LeftOut {
    std::string path; // A folder's ends in a slash.
    std::string reason;

    [[nodiscard]] std::string text() const { return path + ": " + reason; }
    bool operator==(const LeftOut&) const = default;
};

struct Author {
    std::string name = "Agent Loops";
    std::string email = "agent-loops@localhost";
};

} // namespace loops::inline model
