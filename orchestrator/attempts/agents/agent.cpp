#include "attempts/agents/kinds.h"
#include "base/secrets.h"
#include "formats/spec_file.h"

namespace loops::attempts {

void Agent::launch(const Assignment& assignment, const Variables& /*own*/, sandbox::Launch& launch) const {
    launch.command = assignment.role->command;
}

void Agent::read_result(const Assignment& assignment, policy::Evidence& evidence) const {
    constexpr Bytes summary_size = 16 * kib;
    const fs::path file = assignment.sandbox.folder.result();
    if (!fs::exists(fs::symlink_status(file))) {
        return;
    }
    const auto text = read_file(file, max_spec_size, Links::refuse);
    auto result = text ? formats::parse_result(*text) : Result<AgentResult>(text.error());
    if (result) {
        result->summary = head(masked(result->summary), summary_size);
        result->changed_checks = masked(result->changed_checks);
        result->commit_message = head(masked(result->commit_message), 8 * kib);
        evidence.result = std::move(*result);
    } else {
        evidence.result_fault = result.error().message();
    }
}

void BuiltinAgent::launch(const Assignment& /*assignment*/, const Variables& /*own*/,
                          sandbox::Launch& launch) const {
    launch.command = {launch.places.guest, "agent"};
    launch.stdin_file = launch.places.task / "prompt.md";
    launch.env["LOOPS_RUN_DIR"] = launch.places.run;
}

const Agent& agent_of(const Assignment& assignment) {
    static const Agent command;
    static const BuiltinAgent builtin;
    static const PresetAgent preset;
    static const LittleClipAgent littleclip;
    switch (assignment.role == nullptr ? AgentKind::command : assignment.role->agent) {
    case AgentKind::builtin: return builtin;
    case AgentKind::preset: return preset;
    case AgentKind::littleclip: return littleclip;
    case AgentKind::command: break;
    }
    return command;
}

} // namespace loops::attempts
