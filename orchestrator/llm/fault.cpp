#include "llm/fault.h"

#include "base/json.h"
#include "base/secrets.h"
#include "llm/chat_errors.h"

namespace loops::llm {
namespace {

/// An error as it is classified.
struct ReportedError {
    int status = 0;
    std::string kind;    // Its type and codes. They come before the status, which providers use loosely.
    std::string message; // In lower case.
};

std::optional<PauseCause> account_cause(const ReportedError& error) {
    const auto& [status, kind, message] = error;
    if (status == 402 ||
        contains_any(kind,
                     {"insufficient_quota", "billing", "spend_limit", "usage_limit", "credit_balance"}) ||
        (one_of(status, 400, 403, 429) &&
         contains_any(message, {"credit balance", "api usage limits", "credits are depleted",
                                "insufficient balance"}))) {
        return PauseCause::no_credit;
    }
    if (contains_any(kind, {"organization_on_hold", "inference_geo_required", "claude_code_", "user_profile_",
                            "cmek_key_disabled", "cmek_key_network", "account_deactivated",
                            "unsupported_country", "data_residency", "failed_precondition"}) ||
        contains_any(message, {"anthropic-workspace-id", "organization has been disabled",
                               "organization must be verified", "matching your data policy"})) {
        return PauseCause::account;
    }
    if (status == 401 || contains_any(kind, {"authentication_error", "invalid_api_key"}) ||
        (status == 400 && contains_any(message, {"api key not valid", "api key expired", "valid api key",
                                                 "incorrect api key"}))) {
        return PauseCause::bad_key;
    }
    return std::nullopt;
}

/// Whether the error is one that waiting would not help, and that does not affect other requests.
bool is_about_the_request(const ReportedError& error) {
    const auto& [status, kind, message] = error;
    return (status == 429 && contains(message, "request too large")) ||
           (status == 403 && contains_any(message, {"flagged", "moderation"})) ||
           (status == 404 && (message.starts_with("file") || contains(message, "no endpoints found that"))) ||
           (status == 500 && contains_any(message, {"not supported", "requires --jinja"})) ||
           (one_of(status, 0, 500) && is_too_long(kind + ' ' + message));
}

std::optional<PauseCause> pause_cause_of(const ReportedError& error) {
    const auto& [status, kind, message] = error;
    if (const auto cause = account_cause(error); cause || is_about_the_request(error)) {
        return cause;
    }
    // Any other 404 is about the model, or the whole URL is wrong.
    if (contains(kind, "model_not_found") || status == 404 ||
        (status == 400 && contains_any(message, {"invalid model", "not a valid model", "model not exist",
                                                 "supported api model names"}))) {
        return PauseCause::unknown_model;
    }
    if (status == 403) {
        return PauseCause::bad_key;
    }
    if (status == 429 || (status != 413 && contains(kind, "rate_limit"))) {
        return PauseCause::rate_limit;
    }
    if (status >= 500 || one_of(status, 0, 408)) {
        return PauseCause::overloaded;
    }
    if ((status >= 300 && status < 400) || one_of(status, 405, 407)) {
        return PauseCause::unreachable;
    }
    return std::nullopt;
}

/// Providers give a number. The header's other form, a date, leaves the wait to the back-off.
Duration wait_asked(const std::string& text, double unit_ms) {
    const double wait = std::strtod(text.c_str(), nullptr) * unit_ms;
    return wait > 0 ? Duration(static_cast<std::int64_t>(std::min(wait, 1e9))) : 0s;
}

} // namespace

Fault fault_of(int status, const Json& error) {
    const Json& code = member(error, "code");
    if (status == 0 && code.is_number_unsigned() && code >= 400 && code < 600) {
        status = code.get<int>();
    }
    const std::string message = error.is_string() || error.contains("message") ? error_words(error) : "";
    const Json& details = member(error, "details");
    const std::string kind = lower(text_member(error, "type") + ' ' + text_member(error, "code") + ' ' +
                                   text_member(error, "status") + ' ' + text_member(details, "error_code"));
    Fault fault{pause_cause_of({status, kind, lower(message)})};
    fault.may_be_the_request = fault.cause == PauseCause::overloaded && one_of(status, 0, 500, 502, 504) &&
                               !contains_any(kind, {"overloaded", "slow_down"});
    for (const Json& detail : details) {
        // Gemini gives the wait here, and not in a header.
        fault.retry_after = std::max(fault.retry_after, wait_asked(text_member(detail, "retryDelay"), 1000));
    }
    Strings parts;
    if (status != 0) {
        parts.push_back("HTTP " + std::to_string(status));
    }
    // The text of a 401 may quote part of the key, which masking would miss.
    if (status != 401 && !message.empty()) {
        parts.push_back(one_line(masked(message), 300));
    }
    fault.detail = join(parts, ": ");
    return fault;
}

Fault fault_of(const HttpReply& reply) {
    const Json body = parse_json(reply.body).value_or(Json());
    Fault fault = fault_of(reply.status, error_in(body).is_null() ? body : error_in(body));
    const std::string exact = reply.header("retry-after-ms");
    const Duration asked =
        exact.empty() ? wait_asked(reply.header("retry-after"), 1000) : wait_asked(exact, 1);
    fault.retry_after = std::max(fault.retry_after, asked);
    if (reply.status == 402 && asked > 0s) {
        fault.cause =
            PauseCause::rate_limit; // OpenRouter has set the credit aside for calls that are under way.
    }
    return fault;
}

} // namespace loops::llm
