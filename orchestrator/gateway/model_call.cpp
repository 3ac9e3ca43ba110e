#include "gateway/model_call.h"

#include "gateway/pauses.h"
#include "gateway/upstream.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

CallResult refused(Meter& meter, const CallRequest& call, const std::string& reason) {
    return {CallEnd::refused, refuse_call(meter, call.payer, call.route, 400, reason), {reason}};
}

CallResult held_unsent(Meter& meter, const CallRequest& call, const policy::Setback& setback) {
    if (call.caller != Caller::probe) {
        meter.record_setback(call.payer, call.model, setback);
    }
    const int status = setback.cause == PauseCause::bad_key ? 401 : 400;
    return {CallEnd::held, llm::error_reply(call.route, status, setback.reason), {setback.reason}};
}

CallResult not_admitted(Meter& meter, const CallRequest& call, const policy::Admission& admission) {
    if (admission.clearance == policy::Clearance::unpriced) {
        return held_unsent(meter, call, policy::unpriced_setback(call.model));
    }
    if (admission.clearance == policy::Clearance::wait) {
        return {CallEnd::cut, llm::error_reply(call.route, 503, "the call was cut")};
    }
    const bool is_probe = call.caller == Caller::probe;
    if (!is_probe) {
        meter.record_cap(call.payer, admission);
    }
    return {admission.cap == policy::CapKind::day && !is_probe ? CallEnd::held : CallEnd::capped,
            llm::out_of_budget_reply(call.route, admission.why.reason), admission.why};
}

void charge(Meter& meter, const CallRequest& call, const Reservation& held, const Upstream& upstream) {
    auto bill = upstream.bill();
    if (!bill && (upstream.was_turned_down() || (upstream.setback() && was_already_failing(meter, call)))) {
        // Of calls that break off, only the first is charged in full. If each were, a provider that hangs
        // would use up the budget.
        bill = upstream.bill_so_far(held.call.usage);
    }
    if (upstream.cost_nothing() || (bill && bill->usage.total() == 0)) {
        meter.release(held);
    } else {
        meter.settle(held, bill);
    }
}

CallResult send_metered(Meter& meter, const CallRequest& call, llm::ModelRequest request, Upstream upstream) {
    const Reservation held =
        meter.reserve(call.payer, call.model, request.demand(), call.stop, call.abandoned);
    if (held.admission.clearance != policy::Clearance::go) {
        return not_admitted(meter, call, held.admission);
    }
    upstream.send(std::move(request), held.admission.output);
    charge(meter, call, held, upstream);
    if (upstream.was_good()) {
        meter.record_good_reply(held.call);
        if (call.caller != Caller::probe) {
            meter.streaks().end_streak(call.payer);
        }
    }
    if (const auto refusal = upstream.refusal(); refusal && call.caller == Caller::sandbox) {
        meter.record_failed_call(call.payer, IncidentKind::unanswerable, call.model,
                                 {fmt::format("{} refused: {}", call.model, *refusal)});
    }
    const auto setback = upstream.setback();
    const bool may_be_the_request = upstream.may_be_the_request();
    CallResult result = std::move(upstream).result(setback);
    if (setback) {
        answer_setback(meter, call, *setback, may_be_the_request, result);
    }
    return result;
}

CallResult vet_and_send(Meter& meter, const Config& config, const CallRequest& call, std::string body,
                        bool asks_for_usage) {
    const Provider& provider = config.settings.providers.at(ModelName(call.model).provider);
    // A command may name its role's own model, while its attempt has been given another.
    const Strings own_model = call.role == nullptr ? Strings{} : Strings{config.model_of(*call.role)};
    const bool hosted_tools = call.role != nullptr && call.role->hosted_tools;
    const llm::Terms terms{call.route, call.model, provider, hosted_tools, own_model, asks_for_usage};
    auto request = llm::ModelRequest::vet(std::move(body), terms);
    if (!request) {
        return refused(meter, call, request.error().message());
    }
    if (auto held = held_by_pause(meter, call)) {
        return std::move(*held);
    }
    const std::string key(trim(config.variable(provider.key_env)));
    remember_secret(key);
    Upstream upstream(call, provider, {key, provider.key_header, config.headers_of(provider)});
    if (call.route != llm::Route::count_tokens) {
        return send_metered(meter, call, std::move(*request), std::move(upstream));
    }
    // Counting is free, has limits of its own and is missing from many servers, so it pauses nothing.
    upstream.send(std::move(*request), 0);
    const auto setback = upstream.setback();
    return std::move(upstream).result(setback);
}

} // namespace

HttpReply refuse_call(Meter& meter, const Payer& payer, llm::Route route, int status,
                      const std::string& reason) {
    meter.record_refusal(payer, IncidentKind::refused_call, reason, {"a model call was refused: " + reason});
    return llm::error_reply(route, status, reason);
}

CallResult make_call(Meter& meter, CallRequest call) {
    const auto config = meter.config();
    if (const auto setback = policy::setup_setback(call.model, *config)) {
        return held_unsent(meter, call, *setback);
    }
    const std::string name = ModelName(call.model).provider;
    const Provider& provider = config->settings.providers.at(name);
    if (!llm::serves(provider, call.route)) {
        const auto reason = fmt::format("the agent calls {}, which is in the {} format, but the provider of "
                                        "{} has `api: {}`: give the role a model that its agent can speak to",
                                        name_of(call.route), name_of(llm::api_of(call.route)), call.model,
                                        name_of(provider.api));
        return refused(meter, call, reason);
    }
    if (call.route == llm::Route::completions && meter.takes_stream_options(name)) {
        CallResult result = vet_and_send(meter, *config, call, call.body, true);
        if (!one_of(result.reply.status, 400, 422) || !contains(result.reply.body, "stream_options") ||
            contains(call.body, "\"stream_options\"")) {
            return result;
        }
        meter.forgo_stream_options(name); // The gateway added them, and Mistral reports usage without.
    }
    std::string body = std::move(call.body);
    return vet_and_send(meter, *config, call, std::move(body), false);
}

CallResult make_own_call(Meter& meter, CallRequest call, Caller caller) {
    const auto config = meter.config();
    const auto provider = config->settings.providers.find(ModelName(call.model).provider);
    call.route = llm::route_for(provider == config->settings.providers.end() ? Format::messages
                                                                             : provider->second.format);
    call.caller = caller;
    return make_call(meter, std::move(call));
}

Result<HttpReply> reply_of(CallResult result) {
    switch (result.end) {
    case CallEnd::answered: return std::move(result.reply);
    case CallEnd::capped: return Error(result.why.reason, ErrorKind::capped);
    case CallEnd::held: return Error(result.why.reason, ErrorKind::unavailable);
    case CallEnd::cut: return Error("the model call was stopped", ErrorKind::unavailable);
    case CallEnd::unanswerable: return Error(result.why.reason, ErrorKind::refused);
    default: return Error(result.why.reason);
    }
}

} // namespace loops::gateway
