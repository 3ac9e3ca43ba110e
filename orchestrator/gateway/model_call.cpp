#include "gateway/model_call.h"

#include "gateway/trouble.h"
#include "gateway/upstream.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

CallResult refused(Books& books, const CallOrder& order, const std::string& reason) {
    return {CallEnd::refused, refuse_call(books, order.payer, order.route, 400, reason), {reason}};
}

CallResult held_unsent(Books& books, const CallOrder& order, const policy::Setback& setback) {
    if (order.caller != Caller::probe) {
        books.record_setback(order.payer, order.model, setback);
    }
    const int status = setback.trouble == Trouble::bad_key ? 401 : 400;
    return {CallEnd::held, llm::error_reply(order.route, status, setback.why.reason), setback.why};
}

CallResult not_admitted(Books& books, const CallOrder& order, const policy::Admission& admission) {
    if (admission.clearance == policy::Clearance::unpriced) {
        return held_unsent(books, order, policy::unpriced_setback(order.model));
    }
    if (admission.clearance == policy::Clearance::wait) {
        return {CallEnd::cut, llm::error_reply(order.route, 503, "the call was cut")};
    }
    const bool is_probe = order.caller == Caller::probe;
    if (!is_probe) {
        books.record_cap(order.payer, admission);
    }
    return {admission.cap == policy::CapKind::day && !is_probe ? CallEnd::held : CallEnd::capped,
            llm::out_of_budget_reply(order.route, admission.why.reason), admission.why};
}

void charge(Books& books, const CallOrder& order, const Reservation& held, const Upstream& upstream) {
    auto bill = upstream.bill();
    if (!bill && (upstream.was_turned_down() || (upstream.setback() && was_already_failing(books, order)))) {
        // Of calls that break off, only the first is charged in full. If each were, a provider that hangs
        // would use up the budget.
        bill = upstream.bill_so_far(held.call.usage);
    }
    if (upstream.cost_nothing() || (bill && bill->usage.total() == 0)) {
        books.release(held);
    } else {
        books.settle(held, bill);
    }
}

CallResult send_metered(Books& books, const CallOrder& order, llm::ModelRequest request, Upstream upstream) {
    const Reservation held =
        books.reserve(order.payer, order.model, request.demand(), order.stop, order.abandoned);
    if (held.admission.clearance != policy::Clearance::go) {
        return not_admitted(books, order, held.admission);
    }
    upstream.send(std::move(request), held.admission.output);
    charge(books, order, held, upstream);
    if (upstream.was_good()) {
        books.record_good_reply(held.call);
        if (order.caller != Caller::probe) {
            books.suspects().end_streak(order.payer);
        }
    }
    if (const auto refusal = upstream.refusal(); refusal && order.caller == Caller::sandbox) {
        books.record_failed_call(order.payer, IncidentKind::unanswerable, order.model,
                                 {fmt::format("{} refused: {}", order.model, *refusal)});
    }
    const auto setback = upstream.setback();
    const bool may_be_the_request = upstream.may_be_the_request();
    CallResult result = std::move(upstream).result(setback);
    if (setback) {
        answer_setback(books, order, *setback, may_be_the_request, result);
    }
    return result;
}

CallResult vet_and_send(Books& books, const Config& config, const CallOrder& order, std::string body,
                        bool asks_for_usage) {
    const Provider& provider = config.settings.providers.at(ModelName(order.model).provider);
    // A command may name its role's own model, while its attempt has been given another.
    const Strings own_model = order.role == nullptr ? Strings{} : Strings{config.model_of(*order.role)};
    auto request = llm::ModelRequest::vet(std::move(body), {order.route, order.model, provider,
                                                            order.role != nullptr && order.role->hosted_tools,
                                                            own_model, asks_for_usage});
    if (!request) {
        return refused(books, order, request.error().message());
    }
    if (auto held = held_by_pause(books, order)) {
        return std::move(*held);
    }
    const std::string key(trim(config.variable(provider.key_env)));
    remember_secret(key);
    Upstream upstream(order, provider, {key, provider.key_header, config.headers_of(provider)});
    if (order.route != llm::Route::count_tokens) {
        return send_metered(books, order, std::move(*request), std::move(upstream));
    }
    // Counting is free, has limits of its own and is missing from many servers, so it pauses nothing.
    upstream.send(std::move(*request), 0);
    const auto setback = upstream.setback();
    return std::move(upstream).result(setback);
}

} // namespace

HttpReply refuse_call(Books& books, const Payer& payer, llm::Route route, int status,
                      const std::string& reason) {
    books.record_refusal(payer, IncidentKind::refused_call, reason, {"a model call was refused: " + reason});
    return llm::error_reply(route, status, reason);
}

CallResult make_call(Books& books, CallOrder order) {
    const auto config = books.config();
    if (const auto setback = policy::setup_setback(order.model, *config)) {
        return held_unsent(books, order, *setback);
    }
    const std::string name = ModelName(order.model).provider;
    const Provider& provider = config->settings.providers.at(name);
    if (!llm::serves(provider, order.route)) {
        return refused(
            books, order,
            fmt::format("the agent calls {}, which is in the {} format, but the provider of {} has `api: "
                        "{}`: give the role a model that its agent can speak to",
                        name_of(order.route), name_of(llm::api_of(order.route)), order.model,
                        name_of(provider.api)));
    }
    if (order.route == llm::Route::completions && books.takes_stream_options(name)) {
        CallResult result = vet_and_send(books, *config, order, order.body, true);
        if (!one_of(result.reply.status, 400, 422) || !contains(result.reply.body, "stream_options") ||
            contains(order.body, "\"stream_options\"")) {
            return result;
        }
        books.forgo_stream_options(name); // The gateway added them, and Mistral reports usage without.
    }
    std::string body = std::move(order.body);
    return vet_and_send(books, *config, order, std::move(body), false);
}

CallResult make_own_call(Books& books, CallOrder order, Caller caller) {
    const auto config = books.config();
    const auto provider = config->settings.providers.find(ModelName(order.model).provider);
    order.route = llm::route_for(provider == config->settings.providers.end() ? Format::messages
                                                                              : provider->second.format);
    order.caller = caller;
    return make_call(books, std::move(order));
}

Result<HttpReply> reply_of(CallResult result) {
    switch (result.end) {
    case CallEnd::answered: return std::move(result.reply);
    case CallEnd::capped: return bad_input(result.why.reason);
    case CallEnd::held: return Error(result.why.reason, ErrorKind::unavailable);
    case CallEnd::cut: return Error("the model call was stopped", ErrorKind::unavailable);
    case CallEnd::unanswerable: return Error(result.why.reason, ErrorKind::refused);
    default: return Error(result.why.reason);
    }
}

} // namespace loops::gateway
