#pragma once

#include "model/config.h"

namespace loops::policy {

constexpr std::string_view lead_role = "lead";
constexpr std::string_view default_role = "backend";

/// A `host` role that has not opted in to plans and returned tasks.
inline bool only_people_assign(const Role& role) {
    return role.runtime == RuntimeKind::host && !role.models_may_assign;
}

/// The same of a name, which need not be a role's.
bool only_people_assign(const std::string& name, const Config& config);

/// The role that fits a task with no assignee: by file patterns, else keywords, else the default.
std::string match_role(const TaskSpec& spec, const Config& config);

/// If `name` is what masking has left of a role's name: the explanation.
std::optional<std::string> masked_role(const std::string& name, const Config& config);

/// Fails with the nearest name if there is no such role.
Result<void> require_role(const std::string& name, const Config& config);

/// The roles that a model or an agent may hand work to.
std::vector<const Role*> assignable_roles(const Config& config);

} // namespace loops::policy
