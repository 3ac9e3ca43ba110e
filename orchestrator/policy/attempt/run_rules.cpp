#include "policy/attempt/run_rules.h"

namespace loops::policy {

RunRules rules_for(const Task& task, const Config& config) {
    RunRules rules{.iterates = task.lead.has_value()};
    if (const Role* role = config.role(task.role)) {
        const bool is_littleclip = role->agent == AgentKind::littleclip;
        rules.calls_models = role->is_model_driven();
        rules.is_maker = role->kind == RoleKind::maker && task.lands && !rules.iterates;
        rules.must_change_files = rules.is_maker && !is_littleclip;
        rules.must_give_verdict = rules.calls_models && role->kind == RoleKind::checker;
        rules.may_run_twice = !is_littleclip;
    }
    return rules;
}

} // namespace loops::policy
