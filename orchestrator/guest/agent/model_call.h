#pragma once

#include "guest/agent/assignment.h"
#include "guest/agent/effects.h"
#include "llm/chat.h"

namespace loops::guest::agent {

/// How long one call is repeated. The daemon waits out a longer outage, with the slot free.
constexpr Duration retry_patience = 3min;

/// The model's next reply, repeating the call while it fails for a passing reason. A request that is refused
/// as too long gives a reply with `window_full` and the provider's words as its text. What the provider
/// refuses and the chat can do without is taken out of it. Throws if it gives up.
llm::ChatReply call_model(llm::Chat& chat, const Assignment& assignment, const Effects& effects);

/// What the model must be told if safe mode denies the command, else "". It is as patient as
/// `call_model`, and after an error the run must end.
Result<std::string> objection_to(const std::string& command, const Assignment& assignment,
                                 const Effects& effects);

} // namespace loops::guest::agent
