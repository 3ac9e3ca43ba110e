#include "guest/verbs.h"

#include "base/json.h"
#include "guest/agent/model_call.h"
#include "guest/agent/verdict.h"

#include <unistd.h>

namespace loops::guest {
namespace {

constexpr int hook_blocks = 2; // With any other exit code, the command runs.

/// An agent that went on without its shell would fail at the task's cost. As it is, the daemon
/// finds the failure beside the gateway's incident, which excuses it.
void end_run(const fs::path& result_file, const std::string& reason) {
    if (!fs::exists(result_file)) {
        write_file(result_file, agent::result_json({ResultStatus::failed, reason}));
    }
    const Json decision{{"hookEventName", "PreToolUse"},
                        {"permissionDecision", "deny"},
                        {"permissionDecisionReason", reason}};
    const Json output{{"continue", false}, {"stopReason", reason}, {"hookSpecificOutput", decision}};
    write_all(STDOUT_FILENO, json_text(output)).value();
}

/// Throws what the agent must be told, if the command may not run.
void screen_event(const std::string& event) {
    Environment env = own_environment();
    const agent::Assignment assignment{.screening_url = agent::screening_url_in(env),
                                       .token = env["ANTHROPIC_API_KEY"]};
    if (assignment.screening_url.empty()) {
        return;
    }
    const Json input = member(parse_json(event).value(), "tool_input");
    const std::string command = text_member(input, "command");
    const agent::Effects effects = agent::real_effects([](std::string_view /*text*/) {});
    const auto objection = objection_to(command.empty() ? json_text(input) : command, assignment, effects);
    if (!objection) {
        end_run(env["LOOPS_RESULT"], "A command could not be screened: " + objection.error().message());
    } else if (!objection->empty()) {
        throw Error(*objection);
    }
}

} // namespace

int run_screening_hook() {
    const auto passed = guarded([] { screen_event(read_up_to(STDIN_FILENO, 64 * mib)); });
    if (!passed) {
        (void)write_all(STDERR_FILENO, passed.error().message() + '\n');
    }
    return passed ? 0 : hook_blocks;
}

} // namespace loops::guest
