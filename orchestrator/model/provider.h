#pragma once

#include "model/common.h"

namespace loops::inline model {

/// A maker's family of endpoints, which decides the base URL's form and how an agent program connects.
enum class Api : std::uint8_t { anthropic, openai };
constexpr auto enum_names(Api) { return names("anthropic", "openai"); }

/// The wire format in which the planner and the built-in agent talk to a provider.
enum class Format : std::uint8_t { messages, responses, chat_completions };
constexpr auto enum_names(Format) { return names("messages", "responses", "chat_completions"); }

/// How hard a model is asked to think. With `unset`, the request does not say.
enum class Effort : std::uint8_t { unset, low, medium, high, xhigh, max };
constexpr auto enum_names(Effort) { return names("default", "low", "medium", "high", "xhigh", "max"); }

struct Provider {
    Api api = Api::anthropic;
    std::string base_url;         // With no slash at the end.
    std::string key_env;          // "" for a server that needs no key.
    bool free = false;            // Its models need no price.
    int context_window = 200'000; // Tokens; the built-in agent starts afresh before it fills.
    int max_output = 16'000;      // Tokens that the built-in agent and the decomposer ask for.
    Format format = Format::messages;
    Effort effort = Effort::unset;
    std::string key_header;        // In lower case; "" for the usual one of each API.
    Variables headers;             // A header whose variable is not set is not sent.
    Duration stall_timeout = 5min; // The longest silence in a stream.
    std::string default_model;     // For a home that has this provider's key and names no model.
    bool is_optional = false;      // Until a model names it, its key is a variable like any other.
    bool is_openrouter = false;    // It reports what each call cost, and caches Claude only when asked.
};

using Providers = std::map<std::string, Provider>;

Providers shipped_providers();

/// The format of a provider whose settings name none.
Format usual_format(const std::string& name, const Provider& provider);

/// The model of the first shipped provider that has its key in `variables`, else Anthropic's.
std::string default_model(const Providers& providers, const Variables& variables);

} // namespace loops::inline model
