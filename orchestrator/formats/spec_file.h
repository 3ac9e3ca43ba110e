#pragma once

#include "base/files.h"
#include "base/result.h"
#include "model/spec.h"

namespace loops::formats {

enum class SpecFormat : std::uint8_t {
    json,
    yaml,
    markdown,
    generated, // JSON that no person wrote, so an error names no line of it.
};

/// By the ending of a file's name. Empty for any other ending.
std::optional<SpecFormat> spec_format(const fs::path& file);

/// A spec as people save it. An error names the line or key, the cause and the likely fix. It is
/// `incomplete` if the text is JSON that stops early, else `bad_input`.
/// With no `format`, as from stdin, the text's first line decides.
Result<Spec> parse_spec(std::string_view text, std::optional<SpecFormat> format = std::nullopt);

/// The {"tasks": [...]} in a model's reply, which may be fenced or stand amid prose.
Result<std::vector<TaskSpec>> parse_plan(std::string_view reply);

/// /task/out/result.json.
Result<AgentResult> parse_result(std::string_view text);

} // namespace loops::formats
