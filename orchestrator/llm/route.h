#pragma once

#include "base/http.h"
#include "model/settings.h"

namespace loops::llm {

/// The provider endpoints that a sandbox may use.
enum class Route : std::uint8_t { messages, count_tokens, completions, responses };
constexpr auto enum_names(Route) {
    return names("/v1/messages", "/v1/messages/count_tokens", "/v1/chat/completions", "/v1/responses");
}

constexpr Api api_of(Route route) {
    return one_of(route, Route::messages, Route::count_tokens) ? Api::anthropic : Api::openai;
}

constexpr Route route_for(Format format) {
    if (format == Format::messages) {
        return Route::messages;
    }
    return format == Format::responses ? Route::responses : Route::completions;
}

/// A server that needs no key is a local one, and those speak every format.
inline bool serves(const Provider& provider, Route route) {
    return provider.key_env.empty() || provider.api == api_of(route);
}

std::string route_url(const Provider& provider, Route route);

/// What a provider is sent that no sandbox may know.
struct Credentials {
    std::string key;
    std::string key_header; // "" for the route's usual one.
    Variables headers;
};

/// The agent's headers that are safe to pass on, with the real key and the provider's own headers.
Headers provider_headers(Route route, const Headers& from_agent, const Credentials& credentials);

/// The provider's headers that an agent has a use for.
Headers agent_headers(const Headers& from_provider);

/// An error in the route's own format. It tells agents not to try again, unless it is a 5xx.
HttpReply error_reply(Route route, int status, const std::string& message);

/// The "out of money" error on which agent programs stop at once.
HttpReply out_of_budget_reply(Route route, const std::string& message);

} // namespace loops::llm
