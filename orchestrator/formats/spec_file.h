#pragma once

#include "base/result.h"
#include "model/spec.h"

namespace loops::formats {

/// A spec as people save it. An error names the line or key, the cause and the likely fix. It is
/// `incomplete` if the text is JSON that stops early, else `bad_input`.
Result<Spec> parse_spec(std::string_view text);

/// The {"tasks": [...]} in a model's reply, which may be fenced or stand amid prose.
Result<std::vector<TaskSpec>> parse_plan(std::string_view reply);

/// /task/out/result.json.
Result<AgentResult> parse_result(std::string_view text);

} // namespace loops::formats
