#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// The end of a preset's stdout as a transcript, not yet masked.
std::string transcript_tail(const Assignment& assignment);

/// For a preset's program that wrote no result file: lets the preset's rules say how it ended.
void follow_preset_rules(const Assignment& assignment, policy::Evidence& evidence);

} // namespace loops::attempts
