#include "policy/access/remote_access.h"

#include "policy/job/service_rules.h"

#include <fmt/core.h>
#include <set>

namespace loops::policy {
namespace {

/// Values by the name of their key. What is not set has no entry.
using LockedValues = std::map<std::string, Strings>;

void lock_secret_references(const std::string& owner, const Variables& env, LockedValues& values) {
    for (const auto& [name, text] : env) {
        if (!referenced_variables(text).empty()) {
            values[fmt::format("env.{} of {}", name, owner)] = {text};
        }
    }
}

void lock_host_commands(const std::string& repo, const JobOptions& options, LockedValues& values) {
    for (const auto& [key, command] : {std::pair("setup", options.setup), std::pair("verify", options.verify),
                                       std::pair("until", options.until)}) {
        if (command) {
            values[fmt::format("{} of {}", key, repo)] = {*command};
        }
    }
    for (const auto& [name, text] : options.env) {
        values[fmt::format("env.{} of {}", name, repo)] = {text};
    }
}

LockedValues locked_values(const Config& config, RuntimeKind runtime) {
    const Settings& settings = config.settings;
    LockedValues values{{"runtime", {std::string(name_of(settings.runtime))}},
                        {"docker_host", {settings.docker_host}},
                        {"oci_runtime", {settings.oci_runtime}},
                        {"web", {settings.web_listen}},
                        {"git.signing_key", {settings.signing_key}}};
    const Cluster& cluster = settings.kubernetes;
    values["kubernetes"] = {cluster.kubeconfig, cluster.context,     cluster.name_space,
                            cluster.registry,   cluster.pull_secret, join(cluster.nodes, " ")};
    for (const auto& [name, provider] : settings.providers) {
        values["providers." + name] = {
            std::string(name_of(provider.api)), provider.base_url, provider.key_env,
            fmt::format("{} {} {}", provider.free, provider.context_window, provider.max_output),
            provider.key_header};
        for (const auto& [header, text] : provider.headers) {
            values["providers." + name].push_back(fmt::format("{}: {}", header, text));
        }
    }
    for (const auto& [host, forge] : settings.forges) {
        values["forges." + host] = {std::string(name_of(forge.kind)), forge.api_url, forge.token_env};
    }
    for (const Receiver& receiver : settings.notify) {
        Strings& words = values["notify"];
        words.insert(words.end(), {receiver.url, std::string(name_of(receiver.format)), receiver.command});
    }
    bool uses_host = runtime == RuntimeKind::host;
    for (const auto& [name, role] : config.roles) {
        if (role.runtime) {
            values["runtime of role " + name] = {std::string(name_of(*role.runtime))};
        }
        if (!role.nodes.empty()) {
            values["nodes of role " + name] = role.nodes;
        }
        if (!role.dir.empty()) {
            values["dir of role " + name] = {role.dir};
        }
        lock_secret_references("role " + name, role.env, values);
        uses_host = uses_host || runs_on_host(role, runtime);
    }
    if (uses_host) {
        values["system_prompt"] = {settings.system_prompt};
        values["safe_mode"] = {settings.safe_mode ? "on" : "off", settings.safe_mode_model};
    }
    for (const auto& [repo, options] : settings.repos) {
        lock_secret_references(repo, options.env, values);
        for (const Service& service : options.services) {
            lock_secret_references(fmt::format("service {} of {}", service.name, repo), service.env, values);
        }
        if (!options.git_dependencies.empty()) {
            values["git_dependencies of " + repo] = options.git_dependencies;
        }
        if (uses_host) {
            lock_host_commands(repo, options, values);
        }
    }
    return values;
}

} // namespace

bool runs_on_host(const Role& role, RuntimeKind runtime) {
    return role.runtime.value_or(runtime) == RuntimeKind::host;
}

Strings locked_changes(const Config& before, const Config& after, RuntimeKind runtime) {
    const LockedValues first = locked_values(before, runtime);
    const LockedValues second = locked_values(after, runtime);
    std::set<std::string> changed;
    for (const auto& [one, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
        for (const auto& [key, value] : *one) {
            if (!other->contains(key) || other->at(key) != value) {
                changed.insert(key);
            }
        }
    }
    return {changed.begin(), changed.end()};
}

Result<void> require_no_new_secret(const Spec& spec, const Config& config) {
    if (!spec.attachment_paths.empty()) {
        return bad_input("attachments: a spec that comes this way cannot name the server's files. Submit it "
                         "on the server");
    }
    const Variables given = variables_by_key(config.options_for(Job{.repo = spec.repo}));
    for (const auto& [name, text] : variables_by_key(spec.options)) {
        if (!referenced_variables(text).empty() && (!given.contains(name) || given.at(name) != text)) {
            return bad_input(
                fmt::format("{}: a spec that comes this way cannot name a secret. Submit it on "
                            "the server, or give the variable under `repos` in config/loops.yaml",
                            name));
        }
    }
    return {};
}

} // namespace loops::policy
