#include "base/json.h"
#include "cli/guide/secrets.h"
#include "cli/guide/steps.h"
#include "commands/settings_editor.h"
#include "formats/config_files.h"
#include "formats/names.h"
#include "gateway/model_trial.h"
#include "policy/spend/budget.h"
#include "policy/spend/cooldown.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

/// `answer` is PROVIDER or PROVIDER/MODEL. An error does not quote it, since it may be a key in the wrong
/// place.
std::string model_named(const std::string& answer, const Config& config) {
    const Settings& settings = config.settings;
    const std::string name = lower(answer.substr(0, answer.find('/')));
    if (!settings.providers.contains(name)) {
        throw bad_input("that is not a provider. Choose from " + join(keys_of(settings.providers), ", "));
    }
    std::string model = name + '/' + settings.providers.at(name).default_model;
    if (contains(answer, "/")) {
        model = formats::model_name(name + answer.substr(name.size())).value();
    } else if (ModelName(settings.model).provider == name) {
        model = settings.model;
    } else if (model.ends_with('/')) {
        throw bad_input(fmt::format("{0} has no usual model: name one, as {0}/MODEL", name));
    }
    if (!policy::price_of(model, config)) {
        throw bad_input(policy::unpriced_setback(model).reason);
    }
    return model;
}

void test_model(const Dialogue& dialogue, const Home& home, const Config& config, const std::string& model) {
    using End = gateway::ModelTrial::End;
    if (dialogue.flags().has("--no-calls")) {
        return;
    }
    dialogue.say("Trying " + model + " with one tiny call", Tone::faint);
    const auto trial = gateway::try_models(home, config, {model}, dialogue.stop()).at(model);
    switch (trial.end) {
    case End::called_the_tool: return dialogue.say("It works.", Tone::good);
    case End::called_no_tool:
        return dialogue.say("It answers, but " + trial.words + ". Agents need a model that calls tools.",
                            Tone::uneasy);
    case End::capped: return dialogue.say("It was not tried: " + trial.words, Tone::uneasy);
    case End::failed: break;
    }
    // The usual words point to config/.env, which a key on trial has not reached.
    throw Error(trial.refused_the_key
                    ? ModelName(model).provider +
                          " refused the key (HTTP 401). It is mistyped, revoked, or another provider's."
                    : trial.words);
}

/// The built-in provider whose keys begin as this one does, if any.
std::string issuer_of(const std::string& key) {
    for (const auto& [start, provider] : {std::pair{"sk-ant-", "anthropic"},
                                          {"sk-proj-", "openai"},
                                          {"sk-svcacct-", "openai"},
                                          {"sk-or-", "openrouter"},
                                          {"AIza", "gemini"}}) {
        if (key.starts_with(start)) {
            return provider;
        }
    }
    return "";
}

/// Whoever took the usual provider unread would send their key to a company that it is not for.
void confirm_receiver(Dialogue& dialogue, const std::string& key, const std::string& provider) {
    const std::string issuer = issuer_of(key);
    if (!issuer.empty() && issuer != provider &&
        !dialogue.confirm("--provider",
                          fmt::format("That looks like a key of {}. Send it to {}?", issuer, provider),
                          false)) {
        throw bad_input(
            fmt::format("the key was not sent to {0}. To use {1}, {2}run `loops init --provider {1}`",
                        provider, issuer, dialogue.may_ask() ? "press Ctrl-C and " : ""));
    }
}

/// False if none was saved.
bool ask_for_key(Dialogue& dialogue, const Home& home, const std::string& model, const std::string& name) {
    std::string key;
    const auto test = [&](const std::string& answer) {
        const std::string pasted = pasted_secret(answer, name).value();
        confirm_receiver(dialogue, pasted, ModelName(model).provider);
        key = pasted;
        // Read for each try, as the cure for a failure may be an edit to the settings.
        Config config = formats::load_config(home).value();
        config.variables[name] = key;
        test_model(dialogue, home, config, model);
    };
    const std::string text = fmt::format("API key for {} (hidden; Enter skips)", ModelName(model).provider);
    // A good key fails too, while its account has no credit or its provider is down.
    if (!dialogue.ask_until({"--key-from", text, "", Echo::off}, test) &&
        (key.empty() || !dialogue.confirm("--no-calls", "Save the last key, although it failed?", false))) {
        return false;
    }
    keep_secret(dialogue, home, name, key);
    return true;
}

} // namespace

void guide_to_model(Dialogue& dialogue, const Home& home) {
    const Config config = formats::load_config(home).value();
    const auto works = [&](const std::string& model) {
        return !dialogue.has_answer("--key-from") && !policy::setup_setback(model, config) &&
               dialogue.attempt([&] { test_model(dialogue, home, config, model); });
    };
    std::string model = config.settings.model;
    const bool is_named = dialogue.has_answer("--provider");
    if (!is_named && works(model)) {
        return dialogue.say("Jobs use " + model + '.');
    }
    if (!is_named && dialogue.may_ask()) {
        dialogue.say("Providers: " + join(keys_of(config.settings.providers), ", ") + '.');
    }
    dialogue.ask_until({"--provider", "Provider, or PROVIDER/MODEL", ModelName(model).provider},
                       [&](const std::string& answer) { model = model_named(answer, config); });
    const std::string& name = config.settings.providers.at(ModelName(model).provider).key_env;
    if (name.empty() && dialogue.has_answer("--key-from")) {
        throw bad_input(model + " takes no key: leave out --key-from, or give its provider a `key_env`");
    }
    const bool has_failed = !is_named && model == config.settings.model;
    if ((has_failed || !works(model)) && (name.empty() || !ask_for_key(dialogue, home, model, name))) {
        return dialogue.say("Skipped. Jobs wait until a model works.", Tone::uneasy);
    }
    // Settings that name no model follow the keys, so most homes need no line for it.
    if (formats::load_config(home)->settings.model != model) {
        commands::save_settings(home, {{"model", model}});
    }
    dialogue.say("Jobs use " + model + '.');
}

} // namespace loops::cli
