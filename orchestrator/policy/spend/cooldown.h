#pragma once

#include "model/config.h"
#include "model/records.h"

namespace loops::policy {

/// A model call that failed through no fault of the task.
struct Setback {
    std::string subject; // Of the pause that it calls for.
    PauseCause cause = PauseCause::unreachable;
    std::string reason;
    Duration retry_after{}; // What the provider asked for.
    std::string said;       // The provider's own words, in brackets after a space; or "".
};

/// Words a provider's failure on `model` (PROVIDER/MODEL), naming the setting to mend. `detail` is
/// the provider's own text.
Setback provider_setback(PauseCause cause, const std::string& model, const Provider& provider,
                         std::string_view detail);

/// Why no request for `model` can be sent, if so: its provider or its key is missing.
std::optional<Setback> setup_setback(const std::string& model, const Config& config);

Setback unpriced_setback(const std::string& model);

/// Whether time alone may end it.
constexpr bool is_passing(PauseCause cause) {
    return one_of(cause, PauseCause::rate_limit, PauseCause::overloaded, PauseCause::unreachable);
}

/// The pause after a setback. The wait doubles only when a call fails after the last wait was
/// over, so agents that fail together count once. `jitter` is in [0, 1).
Pause pause_after(const Setback& setback, const std::optional<Pause>& previous, Time now, double jitter);

/// Whether a good reply, to a request for `model` that was sent at `sent`, shows the pause to be over.
bool is_ended_by_reply(const Pause& pause, const std::string& model, Time sent);

} // namespace loops::policy
