#include "policy/schedule/model_choice.h"

#include "policy/spend/cooldown.h"

namespace loops::policy {
namespace {

bool can_speak_to(const Config& config, const Role* role, const std::string& model) {
    if (role == nullptr || role->agent == AgentKind::builtin) {
        return true;
    }
    const Providers& providers = config.settings.providers;
    const Provider& provider = providers.at(ModelName(model).provider);
    if (const Preset* preset = config.preset_of(role)) {
        return provider.key_env.empty() || preset->api.value_or(provider.api) == provider.api;
    }
    // A command was written for the API of its own model.
    return provider.key_env.empty() ||
           provider.api == providers.at(ModelName(config.model_of(*role)).provider).api;
}

bool is_probing(const Facts& facts, const Attempt& attempt, const Pause& pause) {
    const Role* role = facts.config.role(attempt.role);
    // An attempt that has failed since without renewing the pause may be failing on its own account.
    const auto is_later_failure = [&](const Incident& incident) {
        return incident.attempt == attempt.id && incident.kind == IncidentKind::provider &&
               incident.at >= pause.until;
    };
    return attempt.is_live() && role != nullptr && role->is_model_driven() && pause.covers(attempt.model) &&
           std::ranges::none_of(facts.work.incidents, is_later_failure);
}

std::optional<Hold> model_hold(const Facts& facts, const std::string& model) {
    const Config& config = facts.config;
    const auto provider = config.settings.providers.find(ModelName(model).provider);
    if (provider != config.settings.providers.end() && !provider->second.key_env.empty() &&
        config.variable(provider->second.key_env).empty()) {
        return holds::missing_key(model, provider->second.key_env);
    }
    for (const Pause& pause : facts.work.pauses) {
        const auto probes = [&](const Attempt& attempt) { return is_probing(facts, attempt, pause); };
        if (pause.covers(model) &&
            (facts.now < pause.until || std::ranges::any_of(facts.work.attempts, probes))) {
            return Hold{.reason = pause.reason, .awaits_provider = true};
        }
        // An agent whose commands cannot be screened would be paid for again and again, and stop at the
        // first.
        if (config.settings.safe_mode && pause.covers(screening_model(config.settings)) &&
            facts.now < pause.until) {
            return Hold{.reason = pause.reason, .awaits_provider = true};
        }
    }
    return std::nullopt;
}

} // namespace

Strings fallback_models(const Config& config, const Role* role) {
    Strings models = config.settings.fallback_models;
    if (role != nullptr) {
        lay_over(models, role->fallback_models);
    }
    std::erase_if(models, [&](const std::string& model) { return !can_speak_to(config, role, model); });
    return models;
}

Strings models_for(const Config& config, const Role* role, bool has_struck) {
    std::string retry_model = config.settings.retry_model;
    if (role != nullptr) {
        lay_over(retry_model, role->retry_model);
    }
    const std::string& own = role == nullptr ? config.settings.model : config.model_of(*role);
    Strings models = fallback_models(config, role);
    models.insert(models.begin(),
                  has_struck && !retry_model.empty() && can_speak_to(config, role, retry_model) ? retry_model
                                                                                                : own);
    return models;
}

const Pause* pause_in_force(const std::vector<Pause>& pauses, const std::string& model, Time now) {
    const auto found = std::ranges::find_if(pauses, [&](const Pause& pause) {
        return pause.cause != PauseCause::day_budget && pause.covers(model) && now < pause.until;
    });
    return found == pauses.end() ? nullptr : &*found;
}

std::optional<std::string> open_model(const Strings& models, const Config& config,
                                      const std::vector<Pause>& pauses, Time now) {
    const auto found = std::ranges::find_if(models, [&](const std::string& model) {
        return !setup_setback(model, config) && pause_in_force(pauses, model, now) == nullptr;
    });
    return found == models.end() ? std::nullopt : std::optional(*found);
}

ModelChoice choose_model(const Facts& facts, const Strings& models) {
    for (const std::string& model : models) {
        if (!model_hold(facts, model)) {
            return {model};
        }
    }
    return {models.front(), model_hold(facts, models.front())};
}

} // namespace loops::policy
