#pragma once

#include "base/enums.h"
#include "base/id.h"
#include "base/text.h"
#include "base/units.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace loops::inline model {

// No job, task or attempt has the same id as another, so a person can name any of them by its id alone.
using JobId = Id<struct JobTag>;
using TaskId = Id<struct TaskTag>;
using AttemptId = Id<struct AttemptTag>;
/// The id of a task, or with an empty `task` of its job.
inline const std::string& card_id(const JobId& job, const TaskId& task) {
    return task.empty() ? static_cast<const std::string&>(job) : static_cast<const std::string&>(task);
}

// Git's names for its objects, in hex.
using CommitId = Id<struct CommitTag>;
using TreeId = Id<struct TreeTag>;

/// A value may hold `${NAME}`, which the daemon fills in from its secrets.
using Variables = std::map<std::string, std::string>;

enum class Priority : std::uint8_t { low, medium, high, critical };
constexpr auto enum_names(Priority) { return names("low", "medium", "high", "critical"); }

enum class RuntimeKind : std::uint8_t { docker, local, host, kubernetes };
constexpr auto enum_names(RuntimeKind) { return names("docker", "local", "host", "kubernetes"); }

/// Whether its sandboxes run an image, under caps.
constexpr bool has_containers(RuntimeKind kind) {
    return kind == RuntimeKind::docker || kind == RuntimeKind::kubernetes;
}

/// A cap on spend. An empty part has no cap.
struct Cap {
    std::optional<Usd> usd;
    std::optional<std::int64_t> tokens;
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
