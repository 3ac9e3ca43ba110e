#pragma once

#include "decomposer/decomposer.h"
#include "llm/chat.h"

namespace loops::decomposer {

/// The conversation that asks the settings' model for a plan. Throws if the mirror cannot be read.
llm::Chat planning_chat(const Request& request, const Provider& provider);

} // namespace loops::decomposer
