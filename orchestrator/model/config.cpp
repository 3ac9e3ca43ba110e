#include "model/config.h"

#include "base/secrets.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::inline model {

namespace {

/// With `fix_verify`, partial repairs must be able to land, so the check moves to the job's end.
JobOptions with_goal(JobOptions options) {
    const std::string verify(trim(options.verify.value_or("")));
    if (!options.fix_verify.value_or(false) || verify.empty()) {
        return options;
    }
    const std::string until(trim(options.until.value_or("")));
    // A shell of its own keeps a `cd` or an `exit` in the first command from affecting the second.
    options.until = until.empty() || until == verify
                        ? verify
                        : fmt::format("loops-guest check {}\n{}", shell_word(verify), until);
    options.verify = "";
    return options;
}

} // namespace

ModelName::ModelName(const std::string& full)
    : provider(full.substr(0, full.find('/'))), model(full.substr(full.find('/') + 1)) {}

std::string Config::variable(const std::string& name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? std::string() : found->second;
}

Strings Config::credential_names() const {
    Strings found{"GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN", "LOOPS_TOKEN"};
    std::set<std::string> in_use;
    for (const std::string& model : models_in_use()) {
        in_use.insert(ModelName(model).provider);
    }
    for (const auto& [name, role] : roles) {
        in_use.insert(ModelName(role.model).provider);
    }
    for (const auto& [name, provider] : settings.providers) {
        found.push_back(provider.is_optional && !in_use.contains(name) ? "" : provider.key_env);
        for (const auto& [header, text] : provider.headers) {
            std::ranges::move(referenced_variables(text), std::back_inserter(found));
        }
    }
    for (const auto& [host, forge] : settings.forges) {
        found.push_back(forge.token_env);
    }
    std::erase(found, "");
    return found;
}

JobOptions Config::options_for(const Job& job) const {
    const auto entry = settings.repos.find(repo_identity(job.repo));
    if (entry == settings.repos.end()) {
        return with_goal(job.options);
    }
    JobOptions options = entry->second;
    const JobOptions& own = job.options;
    lay_over(options.base_branch, own.base_branch);
    lay_over(options.branch, own.branch);
    lay_over(options.setup, own.setup);
    lay_over(options.verify, own.verify);
    lay_over(options.until, own.until);
    lay_over(options.fix_verify, own.fix_verify);
    lay_over(options.guard_checks, own.guard_checks);
    lay_over(options.proof, own.proof);
    options.checks.insert(options.checks.end(), own.checks.begin(), own.checks.end());
    options.sealed.insert(options.sealed.end(), own.sealed.begin(), own.sealed.end());
    lay_over(options.budget_usd, own.budget_usd);
    lay_over(options.protected_paths, own.protected_paths);
    lay_over(options.approve_plan, own.approve_plan);
    lay_over(options.pull_request, own.pull_request);
    lay_over(options.follow, own.follow);
    lay_over(options.questions, own.questions);
    lay_over(options.assignee, own.assignee);
    lay_over(options.priority, own.priority);
    options.sandbox = overlaid(options.sandbox, own.sandbox);
    options.allow.insert(options.allow.end(), own.allow.begin(), own.allow.end());
    lay_over(options.compose_file, own.compose_file);
    options.services = overlaid(std::move(options.services), own.services);
    for (const auto& [name, value] : own.env) {
        options.env[name] = value;
    }
    return with_goal(std::move(options));
}

std::string Config::role_faults() const {
    Strings faults;
    for (const auto& [name, fault] : broken_roles) {
        faults.push_back(fault);
    }
    return join(faults, "\n");
}

const Role* Config::role(const std::string& name) const {
    const auto found = roles.find(name);
    return found == roles.end() ? nullptr : &found->second;
}

const Preset* Config::preset_of(const Role* role) const {
    const auto found = role == nullptr ? presets.end() : presets.find(role->preset);
    return found == presets.end() ? nullptr : &found->second;
}

const std::string& Config::model_of(const Role& role) const {
    return role.model.empty() ? settings.model : role.model;
}

std::set<std::string> Config::models_in_use() const {
    std::set<std::string> used{settings.model, settings.retry_model,
                               settings.safe_mode ? settings.safe_mode_model : ""};
    used.insert(settings.fallback_models.begin(), settings.fallback_models.end());
    for (const auto& [name, role] : roles) {
        if (role.is_model_driven()) {
            const Strings fallbacks = role.fallback_models.value_or(Strings{});
            used.insert(fallbacks.begin(), fallbacks.end());
            used.insert({role.model, role.retry_model.value_or("")});
        }
    }
    used.erase("");
    return used;
}

Variables Config::headers_of(const Provider& provider) const {
    Variables filled;
    for (auto [header, text] : provider.headers) {
        bool is_whole = true;
        for (const std::string& name : referenced_variables(text)) {
            is_whole = is_whole && !trim(variable(name)).empty();
            text = replace_all(text, fmt::format("${{{}}}", name), trim(variable(name)));
        }
        if (is_whole && !text.empty()) {
            filled[header] = text;
        }
    }
    return filled;
}

RuntimeKind Config::runtime_of(const Role& role) const { return role.runtime.value_or(settings.runtime); }

Limits Config::limits_for(const JobOptions& options, const Role* role) const {
    if (role == nullptr) {
        return overlaid(settings.sandbox, options.sandbox);
    }
    Limits limits = overlaid(overlaid(settings.sandbox, role->sandbox), options.sandbox);
    if (!role->is_model_driven()) {
        // A script needs the image that it was written for, not the project's toolchain.
        lay_over(limits.image, role->sandbox.image);
    }
    return limits;
}

Result<Variables> Config::expand(const Variables& env) const {
    Variables expanded = env;
    for (auto& [key, text] : expanded) {
        for (const std::string& name : referenced_variables(text)) {
            if (has(credential_names(), name)) {
                return bad_input(fmt::format(
                    "env {} asks for ${{{}}}, but provider keys and git tokens never enter a sandbox", key,
                    name));
            }
            if (!variables.contains(name)) {
                return bad_input(
                    fmt::format("env {} needs ${{{}}}, which is not set: add it to config/.env", key, name));
            }
            remember_secret_variable(name, variable(name));
            text = replace_all(text, fmt::format("${{{}}}", name), variable(name));
        }
    }
    return expanded;
}

Strings referenced_variables(std::string_view text) {
    Strings found;
    for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${", start + 2)) {
        if (const auto end = text.find('}', start); end != std::string_view::npos) {
            found.emplace_back(text.substr(start + 2, end - start - 2));
        }
    }
    return found;
}

} // namespace loops::inline model
