#pragma once

#include "base/result.h"
#include "model/job.h"
#include "model/preset.h"
#include "model/profile.h"
#include "model/role.h"
#include "model/settings.h"
#include "model/spend.h"
#include <set>

namespace loops::inline model {

/// "anthropic/claude-sonnet-5-6", taken apart at its first slash.
struct ModelName {
    explicit ModelName(const std::string& full);

    std::string provider;
    std::string model;
};

/// Everything that the user has set, laid over what is shipped. Never changed once loaded.
struct Config {
    Settings settings;
    Roles roles;
    std::map<std::string, Profile> profiles;
    std::map<std::string, Price> prices; // By PROVIDER/MODEL.
    Variables variables;                 // config/.env, under the process's own environment.
    Strings warnings;
    std::map<std::string, Preset> presets;
    std::map<std::string, std::string> broken_roles; // The fault of each file in roles/ that cannot be read.

    /// The value of a variable, or "".
    [[nodiscard]] std::string variable(const std::string& name) const;

    /// The names of the variables that hold provider keys and git tokens.
    [[nodiscard]] Strings credential_names() const;

    /// The job's own options over its repository's. Resolved at each use, so that a mended
    /// setting reaches the jobs that are already open.
    [[nodiscard]] JobOptions options_for(const Job& job) const;

    [[nodiscard]] const Role* role(const std::string& name) const;
    /// The faults of `broken_roles`, one to a line.
    [[nodiscard]] std::string role_faults() const;
    /// Null unless there is a role, and its agent is a preset.
    [[nodiscard]] const Preset* preset_of(const Role* role) const;
    [[nodiscard]] const std::string& model_of(const Role& role) const;
    /// Every model that the planner, safe mode or a model-driven role may come to call.
    [[nodiscard]] std::set<std::string> models_in_use() const;
    /// The provider's extra headers, filled in.
    [[nodiscard]] Variables headers_of(const Provider& provider) const;
    [[nodiscard]] RuntimeKind runtime_of(const Role& role) const;

    /// The caps and image of a sandbox. `role` is null for a check.
    [[nodiscard]] Limits limits_for(const JobOptions& options, const Role* role) const;

    /// `env` with each `${NAME}` filled in, and its value remembered as a secret. Fails on a name
    /// that is not set, or that holds a credential (invariant 7).
    [[nodiscard]] Result<Variables> expand(const Variables& env) const;
};

/// The names that `text` refers to as `${NAME}`.
Strings referenced_variables(std::string_view text);

} // namespace loops::inline model
