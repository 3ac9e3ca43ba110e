#pragma once

#include "model/limits.h"
#include "model/provider.h"

namespace loops::inline model {

enum class RoleKind : std::uint8_t { maker, checker };
constexpr auto enum_names(RoleKind) { return names("maker", "checker"); }

enum class AgentKind : std::uint8_t { builtin, command, littleclip, preset };
constexpr auto enum_names(AgentKind) { return names("builtin", "command", "littleclip", "preset"); }

/// A named agent set-up: roles/NAME.yaml.
struct Role {
    std::string name;
    std::string description;
    RoleKind kind = RoleKind::maker;
    AgentKind agent = AgentKind::builtin;
    std::string preset; // For AgentKind::preset.
    Strings command;    // A string in the file becomes {"sh", "-c", string}.
    std::string prompt;
    std::string model; // PROVIDER/MODEL, or "" for the settings'.
    // Each of these three is the settings' unless the role gives it.
    std::optional<Strings> fallback_models;
    std::optional<std::string> retry_model;
    std::optional<Effort> effort;
    Strings match_files;
    Strings match_keywords;
    LimitOverrides sandbox;
    std::optional<RuntimeKind> runtime;
    Strings nodes;                  // In place of `kubernetes.nodes`.
    bool models_may_assign = false; // Opts a `host` role in to plans and returned tasks.
    bool hosted_tools = false;      // May use a provider's web tools, and inputs by URL.
    bool may_change_checks = false; // For a script: what it does to the checks needs no approval.
    Variables env;
    std::string dir;             // Absolute.
    int max_runs_per_minute = 0; // Zero for no limit.

    [[nodiscard]] bool is_model_driven() const {
        return one_of(agent, AgentKind::builtin, AgentKind::preset);
    }
};

/// By name, in lower case.
using Roles = std::map<std::string, Role>;

} // namespace loops::inline model
