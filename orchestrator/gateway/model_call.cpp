#include "gateway/model_call.h"

#include "gateway/pauses.h"
#include "gateway/upstream.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

CallResult refused(Meter& meter, const CallRequest& order, const std::string& reason) {
    return {CallEnd::refused, refuse_call(meter, order.payer, order.route, 400, reason), {reason}};
}

CallResult held_unsent(Meter& meter, const CallRequest& order, const policy::Setback& setback) {
    if (order.caller != Caller::probe) {
        meter.record_setback(order.payer, order.model, setback);
    }
    const int status = setback.cause == PauseCause::bad_key ? 401 : 400;
    return {CallEnd::held, llm::error_reply(order.route, status, setback.reason), {setback.reason}};
}

CallResult not_admitted(Meter& meter, const CallRequest& order, const policy::Admission& admission) {
    if (admission.clearance == policy::Clearance::unpriced) {
        return held_unsent(meter, order, policy::unpriced_setback(order.model));
    }
    if (admission.clearance == policy::Clearance::wait) {
        return {CallEnd::cut, llm::error_reply(order.route, 503, "the call was cut")};
    }
    const bool is_probe = order.caller == Caller::probe;
    if (!is_probe) {
        meter.record_cap(order.payer, admission);
    }
    return {admission.cap == policy::CapKind::day && !is_probe ? CallEnd::held : CallEnd::capped,
            llm::out_of_budget_reply(order.route, admission.why.reason), admission.why};
}

void charge(Meter& meter, const CallRequest& order, const Reservation& held, const Upstream& upstream) {
    auto bill = upstream.bill();
    if (!bill && (upstream.was_turned_down() || (upstream.setback() && was_already_failing(meter, order)))) {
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

CallResult send_metered(Meter& meter, const CallRequest& order, llm::ModelRequest request,
                        Upstream upstream) {
    const Reservation held =
        meter.reserve(order.payer, order.model, request.demand(), order.stop, order.abandoned);
    if (held.admission.clearance != policy::Clearance::go) {
        return not_admitted(meter, order, held.admission);
    }
    upstream.send(std::move(request), held.admission.output);
    charge(meter, order, held, upstream);
    if (upstream.was_good()) {
        meter.record_good_reply(held.call);
        if (order.caller != Caller::probe) {
            meter.streaks().end_streak(order.payer);
        }
    }
    if (const auto refusal = upstream.refusal(); refusal && order.caller == Caller::sandbox) {
        meter.record_failed_call(order.payer, IncidentKind::unanswerable, order.model,
                                 {fmt::format("{} refused: {}", order.model, *refusal)});
    }
    const auto setback = upstream.setback();
    const bool may_be_the_request = upstream.may_be_the_request();
    CallResult result = std::move(upstream).result(setback);
    if (setback) {
        answer_setback(meter, order, *setback, may_be_the_request, result);
    }
    return result;
}

CallResult vet_and_send(Meter& meter, const Config& config, const CallRequest& order, std::string body,
                        bool asks_for_usage) {
    const Provider& provider = config.settings.providers.at(ModelName(order.model).provider);
    // A command may name its role's own model, while its attempt has been given another.
    const Strings own_model = order.role == nullptr ? Strings{} : Strings{config.model_of(*order.role)};
    auto request = llm::ModelRequest::vet(std::move(body), {order.route, order.model, provider,
                                                            order.role != nullptr && order.role->hosted_tools,
                                                            own_model, asks_for_usage});
    if (!request) {
        return refused(meter, order, request.error().message());
    }
    if (auto held = held_by_pause(meter, order)) {
        return std::move(*held);
    }
    const std::string key(trim(config.variable(provider.key_env)));
    remember_secret(key);
    Upstream upstream(order, provider, {key, provider.key_header, config.headers_of(provider)});
    if (order.route != llm::Route::count_tokens) {
        return send_metered(meter, order, std::move(*request), std::move(upstream));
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

CallResult make_call(Meter& meter, CallRequest order) {
    const auto config = meter.config();
    if (const auto setback = policy::setup_setback(order.model, *config)) {
        return held_unsent(meter, order, *setback);
    }
    const std::string name = ModelName(order.model).provider;
    const Provider& provider = config->settings.providers.at(name);
    if (!llm::serves(provider, order.route)) {
        return refused(
            meter, order,
            fmt::format("the agent calls {}, which is in the {} format, but the provider of {} has `api: "
                        "{}`: give the role a model that its agent can speak to",
                        name_of(order.route), name_of(llm::api_of(order.route)), order.model,
                        name_of(provider.api)));
    }
    if (order.route == llm::Route::completions && meter.takes_stream_options(name)) {
        CallResult result = vet_and_send(meter, *config, order, order.body, true);
        if (!one_of(result.reply.status, 400, 422) || !contains(result.reply.body, "stream_options") ||
            contains(order.body, "\"stream_options\"")) {
            return result;
        }
        meter.forgo_stream_options(name); // The gateway added them, and Mistral reports usage without.
    }
    std::string body = std::move(order.body);
    return vet_and_send(meter, *config, order, std::move(body), false);
}

CallResult make_own_call(Meter& meter, CallRequest order, Caller caller) {
    const auto config = meter.config();
    const auto provider = config->settings.providers.find(ModelName(order.model).provider);
    order.route = llm::route_for(provider == config->settings.providers.end() ? Format::messages
                                                                              : provider->second.format);
    order.caller = caller;
    return make_call(meter, std::move(order));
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
