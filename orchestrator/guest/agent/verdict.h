#pragma once

#include "guest/agent/assignment.h"
#include "llm/chat_arguments.h"

namespace loops::guest::agent {

/// The statuses that `finish` takes from this kind of role.
Strings finish_statuses(RoleKind kind);

/// The result that a call of `finish` asks for. Throws at a fault that the model can mend now,
/// which would cost the task a strike if the daemon found it.
AgentResult read_verdict(const llm::Arguments& arguments, const Assignment& assignment);

/// The same for `delegate`.
AgentResult read_delegation(const llm::Arguments& arguments, const Assignment& assignment);

/// The text of result.json.
std::string result_json(const AgentResult& result);

} // namespace loops::guest::agent
