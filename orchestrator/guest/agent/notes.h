#pragma once

#include "guest/agent/assignment.h"
#include "guest/agent/transcript.h"

namespace loops::guest::agent {

/// What the model writes down to carry on from in a fresh context. `chat` is the conversation that is
/// being left. If it `overflowed`, or gives no notes, the model writes them from the transcript.
std::string take_notes(llm::Chat chat, bool overflowed, const Transcript& transcript,
                       const Assignment& assignment, const Effects& effects);

} // namespace loops::guest::agent
