#pragma once

// What the gateway does about a failing provider: it keeps calls away during a pause, and finds out
// whether a failure was the provider's or one request's.

#include "gateway/model_call.h"

namespace loops::gateway {

/// Waits out a pause that is nearly over. Gives the answer to a call that a pause keeps from being sent.
std::optional<CallResult> held_by_pause(Meter& meter, const CallRequest& call);

/// Whether the call's model or its card had failed before, and has not answered since.
bool was_already_failing(Meter& meter, const CallRequest& call);

/// Records a setback, and changes `result` if the caller is not to try again.
void answer_setback(Meter& meter, const CallRequest& call, const policy::Setback& setback,
                    bool may_be_the_request, CallResult& result);

} // namespace loops::gateway
