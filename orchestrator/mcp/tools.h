#pragma once

#include "base/json_fwd.h"
#include "model/home.h"

namespace loops::mcp {

Json tool_list();

bool is_tool(std::string_view name);

/// The result of `tools/call`. A failure is in it, for the model to read.
Json call_tool(const Home& home, std::string_view name, Json arguments);

} // namespace loops::mcp
