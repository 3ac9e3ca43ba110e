#include "gateway/pauses.h"

#include "llm/chat.h"
#include "policy/schedule/model_choice.h"

#include <fmt/core.h>

namespace loops::gateway {
namespace {

/// A pause with no more than this left is waited out. Past it, an agent with another model to go to gives
/// way.
constexpr Duration short_pause = 10s;
/// A card's further failures up to this many leave the pause as it is, so that others get the provider first.
constexpr int unexamined_failures = 3;
/// A request is given up after failing this often between good replies to others.
constexpr int most_failures_alone = 3;

void set_header(HttpReply& reply, const std::string& name, const std::string& value) {
    std::erase_if(reply.headers, [&](const auto& header) { return header.first == name; });
    reply.headers.emplace_back(name, value);
}

/// Tells the agent not to retry if a fallback model is open, so that its task starts again with that model.
void give_way_to_fallback(Meter& meter, const CallRequest& order, HttpReply& reply) {
    const auto config = meter.config();
    Strings others = order.role == nullptr ? Strings{} : policy::fallback_models(*config, order.role);
    std::erase(others, order.model);
    if (policy::open_model(others, *config, meter.pauses(), wall_time())) {
        set_header(reply, "x-should-retry", "false");
    }
}

HttpReply pause_reply(llm::Route route, const Pause& pause, Duration left) {
    if (pause.cause == PauseCause::no_credit) {
        return llm::out_of_budget_reply(route, pause.reason);
    }
    if (!policy::is_passing(pause.cause)) {
        return llm::error_reply(route, pause.cause == PauseCause::bad_key ? 401 : 400, pause.reason);
    }
    HttpReply reply =
        llm::error_reply(route, pause.cause == PauseCause::rate_limit ? 429 : 503, pause.reason);
    set_header(reply, "x-should-retry", "true");
    set_header(reply, "retry-after", std::to_string(std::chrono::ceil<std::chrono::seconds>(left).count()));
    return reply;
}

/// Asks the model for one word, at the payer's cost. A good reply also ends the pause.
bool answers_a_plain_request(Meter& meter, const CallRequest& order) {
    const auto config = meter.config();
    const ModelName name(order.model);
    const auto provider = config->settings.providers.find(name.provider);
    if (provider == config->settings.providers.end()) {
        return false;
    }
    llm::Chat chat{.model = llm::chat_model(provider->second, name.model, Effort::unset),
                   .system = "Answer in one word."};
    chat.model.max_output = 64;
    chat.say("Say ok.");
    const CallResult result = make_own_call(meter,
                                            {.payer = order.payer,
                                             .model = order.model,
                                             .patience = order.patience,
                                             .body = llm::chat_request(chat),
                                             .stop = order.stop},
                                            Caller::probe);
    return result.end == CallEnd::answered && result.reply.ok();
}

} // namespace

std::optional<CallResult> held_by_pause(Meter& meter, const CallRequest& order) {
    while (order.caller != Caller::probe) {
        const std::vector<Pause> pauses = meter.pauses();
        const Time now = wall_time();
        const Pause* pause = policy::pause_in_force(pauses, order.model, now);
        if (pause == nullptr) {
            break;
        }
        const Duration left = pause->until - now;
        const bool is_short =
            policy::is_passing(pause->cause) && left <= std::min(short_pause, order.patience);
        // New settings may end it sooner.
        if (is_short && sleep_unless_stopped(std::min<Duration>(left, 250ms), order.stop) &&
            !(order.abandoned && order.abandoned())) {
            continue;
        }
        meter.record_failed_call(order.payer, IncidentKind::provider, order.model, {pause->reason});
        CallResult result{CallEnd::held, pause_reply(order.route, *pause, left), {pause->reason}};
        give_way_to_fallback(meter, order, result.reply);
        return result;
    }
    return std::nullopt;
}

bool was_already_failing(Meter& meter, const CallRequest& order) {
    return meter.streaks().has_streak(order.payer) ||
           std::ranges::any_of(meter.pauses(), [&](const Pause& pause) {
               return pause.cause != PauseCause::day_budget && pause.covers(order.model);
           });
}

void answer_setback(Meter& meter, const CallRequest& order, const policy::Setback& setback,
                    bool may_be_the_request, CallResult& result) {
    if (order.caller == Caller::probe) {
        return;
    }
    const int failures = may_be_the_request ? meter.streaks().note_failure(order.payer).failures : 1;
    if (failures == 1 || (failures > unexamined_failures && !answers_a_plain_request(meter, order))) {
        const Pause pause = meter.record_setback(order.payer, order.model, setback);
        if (pause.failures > 1 || pause.until - wall_time() > short_pause) {
            give_way_to_fallback(meter, order, result.reply);
        }
    } else if (failures > unexamined_failures &&
               meter.streaks().note_failure_alone(order.payer).alone >= most_failures_alone) {
        meter.streaks().end_streak(order.payer);
        const Hold why{fmt::format("{} fails on this card's request every time, although it answers others{}",
                                   order.model, setback.said)};
        result = {CallEnd::unanswerable, llm::error_reply(order.route, 400, why.reason), why, result.broken};
        if (order.caller == Caller::sandbox) {
            meter.record_failed_call(order.payer, IncidentKind::unanswerable, order.model, why);
        }
    } else {
        meter.record_failed_call(order.payer, IncidentKind::provider, order.model, {setback.reason});
    }
}

} // namespace loops::gateway
