// Whether the models in use work, for `doctor`.

#include "base/ids.h"
#include "base/secrets.h"
#include "gateway/model_trial.h"
#include "policy/spend/budget.h"
#include "policy/spend/cooldown.h"
#include "upkeep/checkup.h"

#include <fmt/core.h>

namespace loops::upkeep {
namespace {

Finding model_finding(const std::string& model, const gateway::ModelTrial& trial) {
    using End = gateway::ModelTrial::End;
    const std::string text = masked(model + ": " + trial.words);
    const std::string provider = ModelName(model).provider;
    switch (trial.end) {
    case End::called_the_tool:
        return {Severity::ok, "models",
                model + " answered with a tool call" +
                    (trial.dropped.empty() ? "" : ", but does not take " + join(trial.dropped, " or "))};
    case End::called_no_tool:
        return {
            Severity::warning, "models", text,
            "the built-in agent needs a model that calls tools; on a server of your own, turn tool calls on"};
    case End::capped:
        return {Severity::warning, "models", text, "run this again once the day's budget has room"};
    case End::failed: break;
    }
    return {Severity::critical, "models", text,
            fmt::format("see the recipe for {} in the manual, providers.md", provider)};
}

} // namespace

Findings model_findings(const Home& home, const Config& config, bool has_board) {
    std::set<std::string> models = config.models_in_use();
    // A missing key or price has a finding of its own.
    std::erase_if(models, [&](const std::string& model) {
        return policy::setup_setback(model, config) || !policy::price_of(model, config);
    });
    // A board made by this user might be closed to the daemon, so a home without one is metered elsewhere.
    const Home metered = has_board ? home : Home{fs::temp_directory_path() / ("loops-doctor-" + random_id())};
    fs::create_directories(metered.state());
    const auto trials = guarded([&] { return gateway::try_models(metered, config, models); });
    if (!has_board) {
        remove_tree(metered.root);
    }
    Findings found;
    for (const auto& [model, trial] : trials.value()) {
        found.push_back(model_finding(model, trial));
    }
    return found;
}

} // namespace loops::upkeep
