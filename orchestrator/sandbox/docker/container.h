#pragma once

#include "sandbox/mounts.h"

namespace loops::sandbox {

constexpr const char* home_label = "agent-loops.home";
constexpr const char* task_label = "agent-loops.task";
constexpr const char* attempt_label = "agent-loops.attempt";

/// The body of the Engine API's create call.
std::string container_document(const Sandbox& sandbox, const std::string& home_id, const std::string& image,
                               const std::vector<Mount>& mounts);

} // namespace loops::sandbox
