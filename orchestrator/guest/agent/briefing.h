#pragma once

#include "guest/agent/assignment.h"
#include "llm/chat.h"

namespace loops::guest::agent {

/// A conversation with no turns yet: the system prompt, with the repository's own instructions, and
/// the tools. It holds nothing that differs between a job's tasks, so that they share its cache.
llm::Chat briefed_chat(const Assignment& assignment, const std::string& instructions);

} // namespace loops::guest::agent
