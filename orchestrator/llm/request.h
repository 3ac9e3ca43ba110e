#pragma once

#include "base/json_fwd.h"
#include "llm/route.h"
#include "policy/spend/budget.h"

#include <memory>

namespace loops::llm {

constexpr Bytes max_request_size = 32 * mib;

/// What a request is held to.
struct Terms {
    Route route = Route::messages;
    std::string model; // PROVIDER/MODEL
    Provider provider;
    bool hosted_tools = false;
    Strings stands_in_for;      // A request for one of these models goes to `model`.
    bool asks_for_usage = true; // Whether to ask a stream of Chat Completions to report its usage.
};

/// The body of a model request that may be sent, and whose cost has a bound.
class ModelRequest {
public:
    /// The error says what is not allowed, in words for the agent and for the card.
    static Result<ModelRequest> vet(std::string text, const Terms& terms);

    /// What the request may use at most. The price is left for the caller to fill in.
    [[nodiscard]] const policy::Demand& demand() const { return demand_; }
    [[nodiscard]] bool is_streamed() const { return streamed_; }

    /// The body to send, with at most `output` tokens of output. If nothing had to change, it is
    /// the agent's own bytes.
    std::string finish(std::int64_t output) &&;

private:
    ModelRequest() = default;

    void read(const Terms& terms);
    void pin_model(const Terms& terms);
    void bound_input(const Terms& terms);
    void bound_output(const Terms& terms);

    std::string text_;
    std::shared_ptr<Json> body_;
    policy::Demand demand_;
    bool streamed_ = false;
    bool edited_ = false;
};

} // namespace loops::llm
