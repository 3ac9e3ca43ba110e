#pragma once

#include "decomposer/decomposer.h"
#include "llm/chat.h"

namespace loops::decomposer {

/// About how many more bytes of text fit into the model's window, beside its answer.
std::size_t room_in(const llm::Chat& chat);

/// The conversation that asks the model for a plan. Throws if the mirror cannot be read.
llm::Chat planning_chat(const Request& request, const Provider& provider);

} // namespace loops::decomposer
