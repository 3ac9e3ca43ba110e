#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// One kind of agent: how it is started, and how its result is read. The defaults are those of a role's own
/// command, which follows the sandbox contract. policy/attempt/run_rules.h says how each kind is judged.
class Agent {
public:
    virtual ~Agent() = default;

    /// Sets the command and its input. The variables in `own` are the user's, and win over the agent's.
    virtual void launch(const Assignment& assignment, const Variables& own, sandbox::Launch& launch) const;
    /// Writes what it reads besides the prompt and context.json.
    virtual void write_input(const Assignment& /*assignment*/) const {}
    virtual void read_result(const Assignment& assignment, policy::Evidence& evidence) const;
    /// The end of its stdout as people would read it, not yet masked. Empty if stdout is plain text.
    [[nodiscard]] virtual std::optional<std::string> transcript(const Assignment& /*assignment*/) const {
        return {};
    }
    /// A cap that forbids it to start, for an agent whose spend the gateway may not see.
    [[nodiscard]] virtual std::optional<Incident> reached_cap(const Assignment& /*assignment*/) const {
        return {};
    }
    /// If so, its prompt need not say how to report or to return tasks.
    [[nodiscard]] virtual bool has_reporting_tools() const { return false; }
    /// How it says that old checks had to change, in words for its prompt.
    [[nodiscard]] virtual std::string_view way_to_declare() const {
        return R"(finish with `loops-guest done --changed-checks "why they had to change" "what you did"`)";
    }
    /// If so, its role's timeout does not include `setup`.
    [[nodiscard]] virtual bool times_setup_apart() const { return false; }
};

/// For a check, or for a role that has been removed, this gives the defaults.
const Agent& agent_of(const Assignment& assignment);

/// The file in the task's folder that `write_input` may write.
constexpr const char* agent_input_file = "input.json";

} // namespace loops::attempts
