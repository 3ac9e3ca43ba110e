#include "policy/spend/cooldown.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

constexpr std::string_view model_settings = "`model` in config/loops.yaml or in the role";

std::string pause_reason(PauseCause cause, const ModelName& name, const Provider& provider,
                         const std::string& said) {
    const std::string& who = name.provider;
    switch (cause) {
    case PauseCause::rate_limit:
        return who + "'s rate limit is reached" + said +
               ". Work resumes by itself; if this recurs, lower max_parallel in config/loops.yaml";
    case PauseCause::overloaded:
        return who + " is overloaded or failing" + said +
               ". Work resumes by itself; to use another provider, change " + std::string(model_settings);
    case PauseCause::bad_key:
        return provider.key_env.empty()
                   ? who + " wants a key" + said + ": set providers." + who + ".key_env in config/loops.yaml"
                   : who + " refused the key" + said + ": mend " + provider.key_env + " in config/.env";
    case PauseCause::no_credit:
        return fmt::format("{} has no credit left{}: add some, or put another account's key in {} in "
                           "config/.env",
                           who, said, provider.key_env.empty() ? "its key_env" : provider.key_env);
    case PauseCause::account:
        return fmt::format("{} refuses this account's calls{}: {}", who, said,
                           contains(said, "anthropic-workspace-id")
                               ? "put the workspace's id in config/.env, as ANTHROPIC_WORKSPACE_ID"
                               : "mend that with the provider, or use another key");
    case PauseCause::unknown_model:
        return fmt::format("{0} does not know the model {1}{2}: mend {3}, or providers.{0}.base_url", who,
                           name.model, said, model_settings);
    default:
        return who + " is unreachable" + said + ". Work resumes once it answers; check providers." + who +
               ".base_url in config/loops.yaml";
    }
}

Duration cooldown_for(PauseCause cause, int failures) {
    const Duration first = is_passing(cause) ? 5s : 1min;
    const Duration longest = is_passing(cause) ? 5min : 30min;
    return std::min(first * (1 << std::clamp(failures - 1, 0, 10)), longest);
}

} // namespace

Setback provider_setback(PauseCause cause, const std::string& model, const Provider& provider,
                         std::string_view detail) {
    const ModelName name(model);
    const std::string said = detail.empty() ? "" : " (" + one_line(detail, 320) + ")";
    return {.subject = cause == PauseCause::unknown_model ? model : name.provider,
            .cause = cause,
            .reason = pause_reason(cause, name, provider, said),
            .said = said};
}

std::optional<Setback> setup_setback(const std::string& model, const Config& config) {
    const std::string name = ModelName(model).provider;
    const auto provider = config.settings.providers.find(name);
    if (provider == config.settings.providers.end()) {
        return Setback{model, PauseCause::unknown_model,
                       fmt::format("the model {} names no known provider: add providers.{}, or mend {}",
                                   model, name, model_settings)};
    }
    const std::string& key_env = provider->second.key_env;
    if (!key_env.empty() && trim(config.variable(key_env)).empty()) {
        return Setback{name, PauseCause::bad_key,
                       fmt::format("there is no key for {}: set {} in config/.env", name, key_env)};
    }
    return std::nullopt;
}

Setback unpriced_setback(const std::string& model) {
    return {
        model, PauseCause::unknown_model,
        fmt::format("{0} has no price, so a dollar budget cannot hold. Add the line `{0}: {{input: USD, "
                    "output: USD}}` (per million tokens) to config/prices.yaml, or set `free: true` under "
                    "providers.{1} in config/loops.yaml",
                    model, ModelName(model).provider)};
}

Pause pause_after(const Setback& setback, const std::optional<Pause>& previous, Time now, double jitter) {
    Pause pause{setback.subject, setback.cause, setback.reason, 1, now, now};
    const bool goes_on = previous && is_passing(previous->cause) == is_passing(setback.cause);
    const Duration asked = std::clamp<Duration>(setback.retry_after, 0s, 6h);
    if (goes_on) {
        pause.since = previous->since;
        pause.failures = previous->failures;
        if (now < previous->until) {
            pause.until = std::max(previous->until, now + asked);
            return pause;
        }
        ++pause.failures;
    }
    // A provider that names a time knows best, until its word has failed once.
    const Duration wait = pause.failures == 1 && asked > 0s
                              ? asked
                              : std::max(asked, cooldown_for(setback.cause, pause.failures));
    pause.until = now + std::chrono::duration_cast<Duration>(wait * (1 + jitter / 4));
    return pause;
}

bool is_ended_by_reply(const Pause& pause, const std::string& model, Time sent) {
    // A small request may still fit in a day that is spent.
    return pause.covers(model) && sent >= (pause.cause == PauseCause::day_budget ? pause.until : pause.since);
}

} // namespace loops::policy
