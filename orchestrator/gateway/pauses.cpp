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
void give_way_to_fallback(Meter& meter, const CallRequest& call, HttpReply& reply) {
    const auto config = meter.config();
    Strings others = call.role == nullptr ? Strings{} : policy::fallback_models(*config, call.role);
    std::erase(others, call.model);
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
bool answers_a_plain_request(Meter& meter, const CallRequest& call) {
    const auto config = meter.config();
    const ModelName name(call.model);
    const auto provider = config->settings.providers.find(name.provider);
    if (provider == config->settings.providers.end()) {
        return false;
    }
    llm::Chat chat{.model = llm::chat_model(provider->second, name.model, Effort::unset),
                   .system = "Answer in one word."};
    chat.model.max_output = 64;
    chat.say("Say ok.");
    CallRequest probe{.payer = call.payer, .model = call.model, .patience = call.patience, .stop = call.stop};
    probe.body = llm::chat_request(chat);
    const CallResult result = make_own_call(meter, std::move(probe), Caller::probe);
    return result.end == CallEnd::answered && result.reply.ok();
}

} // namespace

std::optional<CallResult> held_by_pause(Meter& meter, const CallRequest& call) {
    while (call.caller != Caller::probe) {
        const std::vector<Pause> pauses = meter.pauses();
        const Time now = wall_time();
        const Pause* pause = policy::pause_in_force(pauses, call.model, now);
        if (pause == nullptr) {
            break;
        }
        const Duration left = pause->until - now;
        const bool is_short =
            policy::is_passing(pause->cause) && left <= std::min(short_pause, call.patience);
        // New settings may end it sooner.
        if (is_short && sleep_unless_stopped(std::min<Duration>(left, 250ms), call.stop) &&
            !(call.abandoned && call.abandoned())) {
            continue;
        }
        meter.record_failed_call(call.payer, IncidentKind::provider, call.model, {pause->reason});
        CallResult result{CallEnd::held, pause_reply(call.route, *pause, left), {pause->reason}};
        give_way_to_fallback(meter, call, result.reply);
        return result;
    }
    return std::nullopt;
}

bool was_already_failing(Meter& meter, const CallRequest& call) {
    return meter.streaks().has_streak(call.payer) ||
           std::ranges::any_of(meter.pauses(), [&](const Pause& pause) {
               return pause.cause != PauseCause::day_budget && pause.covers(call.model);
           });
}

void answer_setback(Meter& meter, const CallRequest& call, const policy::Setback& setback,
                    bool may_be_the_request, CallResult& result) {
    if (call.caller == Caller::probe) {
        return;
    }
    const int failures = may_be_the_request ? meter.streaks().note_failure(call.payer).failures : 1;
    if (failures == 1 || (failures > unexamined_failures && !answers_a_plain_request(meter, call))) {
        const Pause pause = meter.record_setback(call.payer, call.model, setback);
        if (pause.failures > 1 || pause.until - wall_time() > short_pause) {
            give_way_to_fallback(meter, call, result.reply);
        }
    } else if (failures > unexamined_failures &&
               meter.streaks().note_failure_alone(call.payer).alone >= most_failures_alone) {
        meter.streaks().end_streak(call.payer);
        const Hold why{fmt::format("{} fails on this card's request every time, although it answers others{}",
                                   call.model, setback.said)};
        result = {CallEnd::unanswerable, llm::error_reply(call.route, 400, why.reason), why, result.broken};
        if (call.caller == Caller::sandbox) {
            meter.record_failed_call(call.payer, IncidentKind::unanswerable, call.model, why);
        }
    } else {
        meter.record_failed_call(call.payer, IncidentKind::provider, call.model, {setback.reason});
    }
}

} // namespace loops::gateway
