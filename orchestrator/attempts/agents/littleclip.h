#pragma once

// Runs an agent that was written for LittleCLIP: AgentInput on stdin, AgentOutput on stdout.

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// In the task's folder.
constexpr const char* agent_input_file = "input.json";

/// The cap that forbids it to start. No gateway can stop what such an agent spends by its own key.
std::optional<Incident> reached_cap(const Assignment& assignment);

/// Sets the command, so that it finds the role's `dir` in any runtime, and its stdin.
void launch_littleclip(const Assignment& assignment, sandbox::Launch& launch);

/// The text of the AgentInput.
std::string agent_input(const Assignment& assignment);

/// Takes the result from stdout, and enters its cost in the ledger. Safe to repeat.
void read_agent_output(const Assignment& assignment, policy::Evidence& evidence);

} // namespace loops::attempts
