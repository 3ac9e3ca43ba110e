#pragma once

#include "attempts/agents/agent.h"

namespace loops::attempts {

/// The agent that is part of loops-guest.
class BuiltinAgent final : public Agent {
public:
    void launch(const Assignment& assignment, const Variables& own, sandbox::Launch& launch) const override;
    [[nodiscard]] bool has_reporting_tools() const override { return true; }
    [[nodiscard]] std::string_view way_to_declare() const override {
        return "give the reason in the `changed_checks` of `finish`";
    }
};

/// Somebody's agent program, run and read as a file in config/agents/ says.
class PresetAgent final : public Agent {
public:
    void launch(const Assignment& assignment, const Variables& own, sandbox::Launch& launch) const override;
    void read_result(const Assignment& assignment, policy::Evidence& evidence) const override;
    [[nodiscard]] std::optional<std::string> transcript(const Assignment& assignment) const override;
};

/// An agent that was written for LittleCLIP: AgentInput on stdin, AgentOutput on stdout. It may spend by a
/// key of its own, and it knows of no `setup`.
class LittleClipAgent final : public Agent {
public:
    void launch(const Assignment& assignment, const Variables& own, sandbox::Launch& launch) const override;
    void write_input(const Assignment& assignment) const override;
    void read_result(const Assignment& assignment, policy::Evidence& evidence) const override;
    [[nodiscard]] std::optional<Incident> reached_cap(const Assignment& assignment) const override;
    [[nodiscard]] std::string_view way_to_declare() const override {
        return "give the reason as `changed_checks`, beside your `output`";
    }
    [[nodiscard]] bool times_setup_apart() const override { return true; }
};

} // namespace loops::attempts
