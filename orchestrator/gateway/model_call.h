#pragma once

#include "gateway/meter.h"
#include "llm/route.h"

namespace loops::gateway {

enum class Caller : std::uint8_t {
    sandbox,
    daemon,
    probe, // A probe tests whether a provider works, so it passes any pause, and begins none.
};

/// A request for a model, from a sandbox or from the daemon itself.
struct CallRequest {
    Payer payer;
    std::string model;          // PROVIDER/MODEL
    const Role* role = nullptr; // Only a sandbox's call has a role.
    Caller caller = Caller::sandbox;
    Duration patience = Duration::max(); // As in `Grant`.
    llm::Route route = llm::Route::messages;
    std::string query; // Includes the question mark.
    Headers headers;
    std::string body;
    std::stop_token stop;
    /// Takes an event stream as it arrives, with the key masked. False if nobody reads it any more.
    std::function<bool(const HttpReply& head, std::string_view chunk)> on_stream;
    /// Whether the caller has left while it waited for room in a budget.
    std::function<bool()> abandoned;
};

enum class CallEnd : std::uint8_t {
    answered,     // By the provider, which may have found fault with the request.
    refused,      // By the gateway.
    unanswerable, // The provider fails on this request, and on no other.
    capped,       // By the task's or the job's budget.
    held,         // By a provider's failure, or by the day's budget.
    cut,          // By the caller.
};

struct CallResult {
    CallEnd end = CallEnd::answered;
    HttpReply reply; // For the caller, unless a stream has begun.
    Hold why;
    bool broken = false; // The provider's reply stopped short.
};

/// Vets, reserves, sends and settles one call. All is on the board by the time that it returns.
CallResult make_call(Meter& meter, CallRequest call);

/// A call whose body the daemon wrote, in the `format` of the model's provider. Sets its route.
CallResult make_own_call(Meter& meter, CallRequest call, Caller caller = Caller::daemon);

/// The provider's answer, or the error that `Gateway::call` describes.
Result<HttpReply> reply_of(CallResult result);

/// Records a `refused_call`, and words it for the agent.
HttpReply refuse_call(Meter& meter, const Payer& payer, llm::Route route, int status,
                      const std::string& reason);

} // namespace loops::gateway
