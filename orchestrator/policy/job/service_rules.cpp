#include "policy/job/service_rules.h"

#include "policy/schedule/role_choice.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

/// With tasks of the spec's own, only their roles are sure to run. A model may choose any that it is offered.
std::vector<const Role*> roles_to_expect(const Spec& spec, const JobOptions& options, const Config& config) {
    std::vector<const Role*> roles =
        spec.mode == Mode::pre ? std::vector<const Role*>{} : assignable_roles(config);
    roles.push_back(config.role(spec.mode == Mode::loop ? std::string(lead_role) : ""));
    roles.push_back(config.role(options.assignee.value_or("")));
    for (const TaskSpec& task : spec.tasks) {
        roles.push_back(config.role(
            task.assignee.empty() ? options.assignee.value_or(match_role(task, config)) : task.assignee));
    }
    std::erase(roles, nullptr);
    return roles;
}

} // namespace

bool names_services(const JobOptions& options) {
    return options.compose_file || !std::ranges::all_of(options.services, &Service::is_off);
}

Variables variables_by_key(const JobOptions& options) {
    Variables values;
    for (const auto& [name, text] : options.env) {
        values["env." + name] = text;
    }
    for (const Service& service : options.services) {
        for (const auto& [name, text] : service.env) {
            values[fmt::format("services.{}.env.{}", service.name, name)] = text;
        }
    }
    return values;
}

Result<void> require_runtime_for_services(RuntimeKind runtime, const Role* role) {
    if (has_containers(runtime)) {
        return {};
    }
    return bad_input(fmt::format("services need containers, but {} `runtime: {}`; use `runtime: docker`, or "
                                 "start the servers in `setup`",
                                 role != nullptr && role->runtime ? "the role " + role->name + " has"
                                                                  : "the settings have",
                                 name_of(runtime)));
}

Result<void> validate_services(const Spec& spec, const JobOptions& options, const Config& config) {
    return guarded([&] {
        if (!names_services(options)) {
            return;
        }
        if (options.compose_file && spec.repo.empty()) {
            throw bad_input(
                "services: a compose file is read from the job's repository, but it has no \"repo\"");
        }
        if (!options.compose_file) {
            services_to_run(options.services).value();
        }
        for (const Service& service : options.services) {
            config.expand(service.env).value();
        }
        require_runtime_for_services(config.settings.runtime, nullptr).value();
        for (const Role* role : roles_to_expect(spec, options, config)) {
            require_runtime_for_services(config.runtime_of(*role), role).value();
        }
    });
}

Bytes memory_of_services(const Job& job, const JobOptions& options) {
    return memory_of(
        overlaid(options.compose_file ? job.compose_services : std::vector<Service>{}, options.services));
}

Bytes memory_for_sandboxes(Bytes machine) {
    // The rest is for the system, the engine and the daemon.
    return machine - std::min(gib, machine / 8);
}

std::optional<Hold> memory_hold(const OpenWork& work, const Attempt& wanted, Bytes machine) {
    Bytes total = wanted.memory;
    bool has_services = wanted.has_services;
    bool is_alone = true;
    for (const Attempt& attempt : work.attempts) {
        if (attempt.runtime != RuntimeKind::kubernetes) {
            total += attempt.memory;
            has_services = has_services || attempt.has_services;
            is_alone = false;
        }
    }
    const Bytes room = memory_for_sandboxes(machine);
    if (wanted.runtime == RuntimeKind::kubernetes || is_alone || !has_services || total <= room) {
        return std::nullopt;
    }
    return holds::free_memory(wanted.memory, room / mib * mib);
}

End end_with_failed_service(const Attempt& attempt, bool was_ready) {
    // A probe that fails is taken as a sign that the checks work, and this one shows no such thing.
    if (was_ready) {
        return attempt.probe ? End::lost : End::service;
    }
    // No work has touched a service that is not yet ready. If it fails even on the base, its keys are wrong.
    return attempt.kind == AttemptKind::base_check ? End::service : End::not_started;
}

} // namespace loops::policy
