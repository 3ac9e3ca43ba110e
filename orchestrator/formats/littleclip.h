#pragma once

#include "model/spec.h"

namespace loops::formats {

/// The AgentOutput of a LittleCLIP agent, in this product's terms.
struct AgentOutput {
    AgentResult result;
    Usd cost = 0;
    /// Why there is no usable one. The result is then `failed`, with the trimmed stdout as its summary.
    std::string fault;
};

/// Finds it amid whatever else the agent printed. Escapes are undone, so mask it afterwards.
AgentOutput parse_agent_output(std::string_view printed);

} // namespace loops::formats
