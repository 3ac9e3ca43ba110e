#include "gateway/routes.h"

#include "base/json.h"
#include "gateway/model_call.h"
#include "safe_mode/screening.h"

namespace loops::gateway {
namespace {

HttpReply ruling(const std::string& denial) {
    return {200, {{"content-type", "application/json"}}, json_text({{"denial", denial}})};
}

} // namespace

HttpReply screen_command(Meter& meter, const Payer& payer, Connection& client) {
    using safe_mode::Screened, safe_mode::Verdict;
    const auto config = meter.config();
    if (payer.role.empty()) {
        return refuse_call(meter, payer, llm::Route::messages, 403, "a check has no model");
    }
    const auto command = client.read_body(safe_mode::max_screened_size);
    if (!config->settings.safe_mode) {
        return ruling(""); // Safe mode was turned off while the agent ran.
    }
    if (!command && command.error().kind() != ErrorKind::bad_input) {
        return text_reply(400, "cannot read the request: " + command.error().message());
    }
    HttpReply setback = llm::error_reply(llm::Route::messages, 502, "the screening call failed");
    const auto ask = [&](const Payer& screening, const std::string& model, const std::string& body,
                         const std::stop_token& ended) {
        const CallResult result =
            make_own_call(meter, {.payer = screening, .model = model, .body = body, .stop = ended});
        setback = result.reply.ok() ? setback : result.reply;
        return reply_of(result);
    };
    const std::stop_token stop = client.stop_token();
    const Result<Verdict> verdict =
        command ? safe_mode::Screener{*config, payer, ask, stop}.judge(Screened::command, *command)
                : Verdict::too_long;
    if (!verdict) {
        return setback;
    }
    if (*verdict == Verdict::allow) {
        return ruling("");
    }
    const std::string reason = safe_mode::denial_reason(Screened::command, command ? *command : "", *verdict);
    meter.record_refusal(payer, IncidentKind::denied, reason, {reason});
    return ruling(reason);
}

} // namespace loops::gateway
