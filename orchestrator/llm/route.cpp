#include "llm/route.h"

#include "base/json.h"

namespace loops::llm {
namespace {

/// A name that ends in a dash stands for all that begin with it.
Headers headers_among(const Headers& headers, std::initializer_list<std::string_view> wanted) {
    Headers kept;
    for (const auto& header : headers) {
        if (std::ranges::any_of(wanted, [&](std::string_view name) {
                return name.ends_with('-') ? header.first.starts_with(name) : header.first == name;
            })) {
            kept.push_back(header);
        }
    }
    return kept;
}

HttpReply typed_error_reply(Route route, int status, const char* type, const std::string& message) {
    Json body{{"error", {{"type", type}, {"message", "Agent Loops: " + message}}}};
    if (api_of(route) == Api::anthropic) {
        body["type"] = "error";
    } else {
        body["error"]["code"] = type;
    }
    return {status,
            {{"content-type", "application/json"}, {"x-should-retry", status >= 500 ? "true" : "false"}},
            json_text(body)};
}

const char* error_type_of(int status) {
    switch (status) {
    case 401: return "authentication_error";
    case 403: return "permission_error";
    case 404: return "not_found_error";
    case 413: return "request_too_large";
    case 429: return "rate_limit_error";
    default: return status >= 500 ? "api_error" : "invalid_request_error";
    }
}

} // namespace

std::string route_url(const Provider& provider, Route route) {
    // By the makers' custom, an OpenAI base URL holds the version and an Anthropic one does not.
    const std::string_view path = name_of(route);
    return provider.base_url + std::string(provider.api == Api::openai ? path.substr(3) : path);
}

Headers provider_headers(Route route, const Headers& from_agent, const Credentials& credentials) {
    Headers headers =
        headers_among(from_agent, {"accept", "user-agent", "anthropic-version", "anthropic-beta",
                                   "openai-beta", "originator", "session-id", "session_id", "x-app",
                                   "x-claude-code-", "x-codex-", "x-openai-"});
    headers.emplace_back("content-type", "application/json");
    const bool anthropic = api_of(route) == Api::anthropic;
    if (anthropic && headers_among(headers, {"anthropic-version"}).empty()) {
        headers.emplace_back("anthropic-version", "2023-06-01");
    }
    if (const std::string& key = credentials.key; !key.empty()) {
        const char* usual = anthropic ? "x-api-key" : "authorization";
        const std::string name = credentials.key_header.empty() ? usual : credentials.key_header;
        headers.emplace_back(name, name == "authorization" ? "Bearer " + key : key);
    }
    std::erase_if(headers, [&](const auto& header) { return credentials.headers.contains(header.first); });
    headers.insert(headers.end(), credentials.headers.begin(), credentials.headers.end());
    return headers;
}

Headers agent_headers(const Headers& from_provider) {
    return headers_among(from_provider, {"content-type", "retry-after", "retry-after-ms", "x-should-retry",
                                         "request-id", "x-request-id", "anthropic-ratelimit-", "x-ratelimit-",
                                         "x-codex-", "x-reasoning-included"});
}

HttpReply error_reply(Route route, int status, const std::string& message) {
    return typed_error_reply(route, status, error_type_of(status), message);
}

HttpReply out_of_budget_reply(Route route, const std::string& message) {
    return api_of(route) == Api::anthropic ? typed_error_reply(route, 402, "billing_error", message)
                                           : typed_error_reply(route, 429, "insufficient_quota", message);
}

} // namespace loops::llm
