#pragma once

// Which model a card gets, and whether it may be called now.

#include "model/settings.h"
#include "policy/changes.h"

namespace loops::policy {

// In these two, `role` is null for the planner. They leave out models that its agent cannot speak to.

Strings fallback_models(const Config& config, const Role* role);

/// The models to try, in order. There is at least one.
Strings models_for(const Config& config, const Role* role, bool has_struck);

/// The pause that forbids calls to `model` at this time, or null. The day's cap is the meter's business.
const Pause* pause_in_force(const std::vector<Pause>& pauses, const std::string& model, Time now);

/// The first of `models` that has its key and is not paused.
std::optional<std::string> open_model(const Strings& models, const Config& config,
                                      const std::vector<Pause>& pauses, Time now);

struct ModelChoice {
    std::string model;
    std::optional<Hold> hold; // If none of the models may take new work: why the first may not.
};

/// For new work. After a pause has run out, one attempt at a time may probe that model.
ModelChoice choose_model(const Facts& facts, const Strings& models);

inline const std::string& screening_model(const Settings& settings) {
    return settings.safe_mode_model.empty() ? settings.model : settings.safe_mode_model;
}

} // namespace loops::policy
