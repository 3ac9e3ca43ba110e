#include "llm/fault.h"

#include "base/json.h"
#include "base/secrets.h"

namespace loops::llm {
namespace {

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// `kind` is the error's type and code. They come before the status, which providers use loosely.
std::optional<Trouble> trouble_of(int status, const std::string& kind, const std::string& message) {
    if (status == 402 || mentions_any(kind, {"insufficient_quota", "billing"}) ||
        (one_of(status, 400, 403, 429) && mentions_any(message, {"credit balance", "api usage limits"}))) {
        return Trouble::no_credit;
    }
    // Waiting helps neither, and other requests are not affected.
    if ((status == 429 && contains(message, "request too large")) ||
        (status == 403 && mentions_any(message, {"flagged", "moderation"}))) {
        return std::nullopt;
    }
    // A 404 that does not speak of a file is about the model, or the whole URL is wrong.
    if (contains(kind, "model_not_found") || (status == 404 && !message.starts_with("file")) ||
        (status == 400 && mentions_any(message, {"invalid model", "not a valid model", "model not exist"}))) {
        return Trouble::unknown_model;
    }
    if (one_of(status, 401, 403) || mentions_any(kind, {"authentication_error", "invalid_api_key"})) {
        return Trouble::bad_key;
    }
    if (status == 429 || (status != 413 && contains(kind, "rate_limit"))) {
        return Trouble::rate_limit;
    }
    if (status >= 500 || status == 408 ||
        (status == 0 &&
         mentions_any(kind, {"overloaded", "api_error", "server_error", "timeout", "slow_down"}))) {
        return Trouble::overloaded;
    }
    if ((status >= 300 && status < 400) || one_of(status, 405, 407)) {
        return Trouble::unreachable;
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
    const std::string message = error.is_string() ? error.get<std::string>() : text_member(error, "message");
    const std::string kind = lower(text_member(error, "type") + ' ' + text_member(error, "code"));
    Fault fault{trouble_of(status, kind, lower(message))};
    Strings parts;
    if (status != 0) {
        parts.push_back("HTTP " + std::to_string(status));
    }
    // The text of a 401 may quote part of the key, which masking would miss.
    if (status != 401 && !message.empty()) {
        parts.push_back(one_line(masked(message)));
    }
    fault.detail = join(parts, ": ");
    return fault;
}

Fault fault_of(const HttpReply& reply) {
    auto parsed = parse_json(reply.body);
    const Json body = parsed ? std::move(*parsed) : Json();
    Fault fault = fault_of(reply.status, body.contains("error") ? member(body, "error") : body);
    const std::string exact = reply.header("retry-after-ms");
    fault.retry_after = exact.empty() ? wait_asked(reply.header("retry-after"), 1000) : wait_asked(exact, 1);
    return fault;
}

} // namespace loops::llm
