#pragma once

// The pieces from which the prompt is made.

#include "attempts/briefing/briefing.h"

namespace loops::attempts {

/// A code block whose fence the text cannot close.
std::string fenced(std::string_view text);

// These two give "" if there is nothing to show.
std::string bullets(std::string_view heading, const Strings& items);
std::string section(std::string_view title, std::string_view body);

std::string delegating_text(const Assignment& assignment, const sandbox::Places& places);
std::string rules_text(const Briefing& briefing, const sandbox::Places& places);

} // namespace loops::attempts
