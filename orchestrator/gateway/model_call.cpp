#include "gateway/model_call.h"

#include "base/secrets.h"
#include "llm/request.h"
#include "llm/usage.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

constexpr Bytes max_whole_reply = 16 * mib;
constexpr Duration longest_call = 60min;

/// One exchange with a provider.
class Upstream {
public:
    Upstream(const CallOrder& order, const Provider& provider, std::string key)
        : order_(order), provider_(provider), key_(std::move(key)), masker_(key_), reader_(order.route) {}

    /// Never throws, so that the reservation is always settled.
    void send(llm::ModelRequest request, std::int64_t output) {
        asked_for_stream_ = request.is_streamed();
        const auto done = guarded([&] { exchange(std::move(request).finish(output)); });
        if (!done) {
            failure_ = done.error();
        }
    }

    [[nodiscard]] std::optional<Usage> usage() const { return reader_.usage(); }

    /// It was never sent, or the provider turned it down before the model began.
    [[nodiscard]] bool cost_nothing() const {
        if (reply_.status == 0) {
            return failure_ && failure_->kind() != ErrorKind::failed;
        }
        return !reply_.ok() || (reader_.fault() && !reader_.has_begun() && !usage());
    }

    [[nodiscard]] bool was_good() const { return reply_.ok() && reader_.has_ended() && !reader_.fault(); }

    [[nodiscard]] std::optional<policy::Setback> setback() const {
        const auto fault = reply_.status == 0 || reply_.ok() ? reader_.fault() : llm::fault_of(reply_);
        if (fault && fault->trouble) {
            auto setback = policy::provider_setback(*fault->trouble, order_.model, provider_, fault->detail);
            setback.retry_after = fault->retry_after;
            return setback;
        }
        if (fault || was_good() || was_cut()) {
            return std::nullopt;
        }
        return policy::provider_setback(Trouble::unreachable, order_.model, provider_,
                                        failure_ ? masked(failure_->message()) : "its reply stopped short");
    }

    CallResult result(const std::optional<policy::Setback>& setback) && {
        CallResult result{.end = was_cut() && failure_ ? CallEnd::cut : CallEnd::answered,
                          .reply = std::move(reply_),
                          .broken = failure_.has_value()};
        if (setback) {
            result.end = CallEnd::held;
            result.why = setback->why;
        }
        const int status = result.reply.status;
        if (failure_ || (status >= 300 && status < 400)) {
            result.reply =
                llm::error_reply(order_.route, 502, setback ? setback->why.reason : "the call was cut");
        } else if (setback && setback->trouble == Trouble::no_credit) {
            result.reply = llm::out_of_budget_reply(order_.route, setback->why.reason);
        } else if (setback && !policy::is_passing(setback->trouble)) {
            result.reply = llm::error_reply(order_.route, status < 400 ? 400 : status, setback->why.reason);
        }
        return result;
    }

private:
    [[nodiscard]] bool was_cut() const { return reader_left_ || order_.stop.stop_requested(); }

    void exchange(std::string body) {
        const auto sent =
            http_send({.method = "POST",
                       .url = llm::route_url(provider_, order_.route) + order_.query,
                       .headers = llm::provider_headers(order_.route, order_.headers, key_),
                       .body = std::move(body),
                       .timeout = longest_call,
                       .on_body = [this](const auto& head, auto chunk) { return take(head, chunk); },
                       .stop = order_.stop});
        if (sent) {
            take_head(*sent);
        } else {
            failure_ = sent.error();
        }
        const std::string rest = masker_.finish();
        if (streaming_) {
            reader_.finish();
            if (sent && !rest.empty()) {
                order_.on_stream(reply_, rest);
            }
        } else if (sent) {
            reply_.body += rest;
            if (reply_.ok()) {
                reader_.read_whole(reply_.body);
            }
        }
    }

    void take_head(const HttpReply& head) {
        if (reply_.status != 0) {
            return;
        }
        reply_ = {head.status, llm::agent_headers(head.headers)};
        for (auto& [name, value] : reply_.headers) {
            value = masked(value);
        }
        const std::string type = lower(head.header("content-type"));
        streaming_ = head.ok() && order_.on_stream &&
                     (contains(type, "event-stream") || (asked_for_stream_ && !contains(type, "json")));
    }

    bool take(const HttpReply& head, std::string_view chunk) {
        take_head(head);
        if (streaming_) {
            reader_left_ = !order_.on_stream(reply_, masker_.feed(chunk));
            reader_.feed(chunk);
            return !reader_left_;
        }
        if (reply_.body.append(masker_.feed(chunk)).size() > max_whole_reply) {
            throw Error("its reply is larger than " + size_text(max_whole_reply));
        }
        return true;
    }

    const CallOrder& order_;
    const Provider& provider_;
    std::string key_;
    StreamMasker masker_;
    llm::UsageReader reader_;
    HttpReply reply_;
    std::optional<Error> failure_;
    bool asked_for_stream_ = false;
    bool streaming_ = false;
    bool reader_left_ = false;
};

CallResult refused(Books& books, const CallOrder& order, const std::string& reason) {
    return {CallEnd::refused, refuse_call(books, order.payer, order.route, 400, reason), {reason}};
}

CallResult held_unsent(Books& books, const CallOrder& order, const policy::Setback& setback) {
    books.record_setback(order.payer, order.model, setback);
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
    books.record_cap(order.payer, admission);
    return {admission.cap == policy::CapKind::day ? CallEnd::held : CallEnd::capped,
            llm::out_of_budget_reply(order.route, admission.why.reason), admission.why};
}

CallResult send_metered(Books& books, const CallOrder& order, llm::ModelRequest request, Upstream upstream) {
    const Reservation held =
        books.reserve(order.payer, order.model, request.demand(), order.stop, order.abandoned);
    if (held.admission.clearance != policy::Clearance::go) {
        return not_admitted(books, order, held.admission);
    }
    upstream.send(std::move(request), held.admission.output);
    if (upstream.cost_nothing()) {
        books.release(held);
    } else {
        books.settle(held, upstream.usage());
    }
    const auto setback = upstream.setback();
    if (setback) {
        books.record_setback(order.payer, order.model, *setback);
    } else if (upstream.was_good()) {
        books.record_good_reply(held.call);
    }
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
    const Provider& provider = config->settings.providers.at(ModelName(order.model).provider);
    if (!llm::serves(provider, order.route)) {
        return refused(
            books, order,
            fmt::format("the agent calls {}, which is in the {} format, but the provider of {} has `api: "
                        "{}`: give the role a model that its agent can speak to",
                        name_of(order.route), name_of(llm::api_of(order.route)), order.model,
                        name_of(provider.api)));
    }
    auto request = llm::ModelRequest::vet(std::move(order.body),
                                          {order.route, order.model, provider, order.hosted_tools});
    if (!request) {
        return refused(books, order, request.error().message());
    }
    const std::string key(trim(config->variable(provider.key_env)));
    remember_secret(key);
    Upstream upstream(order, provider, key);
    if (order.route != llm::Route::count_tokens) {
        return send_metered(books, order, std::move(*request), std::move(upstream));
    }
    // Counting is free, has limits of its own and is missing from many servers, so it pauses nothing.
    upstream.send(std::move(*request), 0);
    const auto setback = upstream.setback();
    return std::move(upstream).result(setback);
}

CallResult make_own_call(Books& books, const Payer& payer, const std::string& model, const std::string& body,
                         const std::stop_token& stop) {
    const auto config = books.config();
    const auto provider = config->settings.providers.find(ModelName(model).provider);
    const bool openai = provider != config->settings.providers.end() && provider->second.api == Api::openai;
    return make_call(books, {.payer = payer,
                             .model = model,
                             .route = openai ? llm::Route::completions : llm::Route::messages,
                             .body = body,
                             .stop = stop});
}

Result<HttpReply> reply_of(CallResult result) {
    switch (result.end) {
    case CallEnd::answered: return std::move(result.reply);
    case CallEnd::capped: return bad_input(result.why.reason);
    case CallEnd::held: return Error(result.why.reason, ErrorKind::unavailable);
    case CallEnd::cut: return Error("the model call was stopped", ErrorKind::unavailable);
    default: return Error(result.why.reason);
    }
}

} // namespace loops::gateway
