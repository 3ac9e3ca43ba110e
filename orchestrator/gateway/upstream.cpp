#include "gateway/upstream.h"

#include "base/json.h"

namespace loops::gateway {
namespace {

constexpr Bytes max_whole_reply = 32 * mib;
constexpr Duration longest_call = 60min;

} // namespace

void Upstream::send(llm::ModelRequest request, std::int64_t output) {
    asked_for_stream_ = request.is_streamed();
    const auto done = guarded([&] { exchange(std::move(request).finish(output)); });
    if (!done) {
        failure_ = done.error();
    }
}

bool Upstream::is_no_models_reply() const {
    return reply_.ok() && !failure_ && !reader_.has_begun() && !reader_.fault() &&
           call_.route != llm::Route::count_tokens;
}

bool Upstream::cost_nothing() const {
    if (reply_.status == 0) {
        return failure_ && failure_->kind() != ErrorKind::failed;
    }
    return !reply_.ok() ||
           ((reader_.fault() || is_no_models_reply()) && !reader_.has_begun() && !reader_.usage());
}

std::optional<Bill> Upstream::bill() const {
    const auto usage = reader_.usage();
    const auto cost = provider_.is_openrouter ? reader_.cost() : std::nullopt;
    return usage ? std::optional(Bill{*usage, Charge::metered, cost}) : std::nullopt;
}

Bill Upstream::bill_so_far(const Usage& reserved) const {
    Usage usage = reader_.usage_so_far();
    if (reader_.has_begun() && usage.total() == usage.output) {
        usage.input =
            (reserved.total() - reserved.output) / static_cast<std::int64_t>(llm::chat_bytes_per_token);
    }
    usage.output = std::min(usage.output, reserved.output);
    return {usage, Charge::estimated};
}

bool Upstream::was_good() const {
    return reply_.ok() && reader_.has_ended() && !reader_.fault() && !is_no_models_reply();
}

std::optional<std::string> Upstream::refusal() const {
    if (reply_.ok()) {
        return reader_.refusal();
    }
    llm::ProviderRefusal refusal;
    refusal.read(parse_json(reply_.body).value_or(Json()));
    return refusal.reason();
}

std::optional<llm::Fault> Upstream::fault() const {
    return reply_.status == 0 || reply_.ok() ? reader_.fault() : llm::fault_of(reply_);
}

std::optional<policy::Setback> Upstream::setback() const {
    const auto reported = fault();
    if (refusal() || (reported ? !reported->cause : was_good() || was_cut())) {
        return std::nullopt;
    }
    if (reported) {
        auto setback = policy::provider_setback(*reported->cause, call_.model, provider_, reported->detail);
        setback.retry_after = reported->retry_after;
        return setback;
    }
    const std::string ending =
        is_no_models_reply() ? "what it sent is not a model's reply" : "its reply stopped short";
    return policy::provider_setback(PauseCause::unreachable, call_.model, provider_,
                                    failure_ ? masked(failure_->message()) : ending);
}

bool Upstream::may_be_the_request() const {
    const auto reported = fault();
    return reported ? reported->may_be_the_request : !cost_nothing() && !is_no_models_reply();
}

CallResult Upstream::result(const std::optional<policy::Setback>& setback) && {
    const bool is_unusable =
        failure_ || is_no_models_reply() || (reply_.status >= 300 && reply_.status < 400);
    CallResult result{.end = was_cut() && failure_ ? CallEnd::cut : CallEnd::answered,
                      .reply = std::move(reply_),
                      .broken = failure_.has_value()};
    if (setback) {
        result.end = CallEnd::held;
        result.why = {setback->reason};
    }
    const int status = result.reply.status;
    if (is_unusable) {
        result.reply = llm::error_reply(call_.route, 502, setback ? setback->reason : "the call was cut");
    } else if (setback && setback->cause == PauseCause::no_credit) {
        result.reply = llm::out_of_budget_reply(call_.route, setback->reason);
    } else if (setback && !policy::is_passing(setback->cause)) {
        result.reply = llm::error_reply(call_.route, status < 400 ? 400 : status, setback->reason);
    }
    return result;
}

void Upstream::exchange(std::string body) {
    const auto sent = http_send(
        {.method = "POST",
         .url = llm::route_url(provider_, call_.route) + call_.query,
         .headers = llm::provider_headers(call_.route, call_.headers, credentials_),
         .body = std::move(body),
         .timeout = call_.caller == Caller::probe ? std::min(longest_call, call_.patience) : longest_call,
         .stall_timeout = asked_for_stream_ ? std::min(provider_.stall_timeout, call_.patience) : 0s,
         .on_body = [this](const auto& head, auto chunk) { return take(head, chunk); },
         .stop = call_.stop});
    if (sent) {
        take_head(*sent);
    } else {
        failure_ = sent.error();
    }
    const std::string rest = masker_.finish();
    if (is_stream_) {
        reader_.finish();
    }
    if (sent && is_stream_ && call_.on_stream) {
        if (!rest.empty()) {
            call_.on_stream(reply_, rest);
        }
    } else if (sent) {
        reply_.body += rest;
    }
    if (sent && !is_stream_ && reply_.ok()) {
        reader_.read_whole(reply_.body);
    }
}

void Upstream::take_head(const HttpReply& head) {
    if (reply_.status != 0) {
        return;
    }
    reply_ = {head.status, llm::agent_headers(head.headers)};
    for (auto& [name, value] : reply_.headers) {
        value = masked(value);
    }
    const std::string type = lower(head.header("content-type"));
    is_stream_ = head.ok() && (contains(type, "event-stream") ||
                               (asked_for_stream_ && !contains_any(type, {"json", "html"})));
}

bool Upstream::take(const HttpReply& head, std::string_view chunk) {
    take_head(head);
    if (is_stream_) {
        reader_.feed(chunk);
    }
    if (is_stream_ && call_.on_stream) {
        reader_left_ = !call_.on_stream(reply_, masker_.feed(chunk));
        return !reader_left_;
    }
    if (reply_.body.append(masker_.feed(chunk)).size() > max_whole_reply) {
        throw Error("its reply is larger than " + size_text(max_whole_reply));
    }
    return true;
}

} // namespace loops::gateway
