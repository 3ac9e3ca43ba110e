#include "llm/request.h"

#include "base/json.h"
#include "llm/chat_wire.h"
#include "llm/features.h"
#include "llm/request_json.h"

#include <fmt/core.h>

namespace loops::llm {
namespace {

constexpr std::int64_t largest_window = 1'050'000;
constexpr std::int64_t framing_tokens = 64;
constexpr std::int64_t least_useful_output = 256;
constexpr std::int64_t least_thinking = 1024;
constexpr std::int64_t responses_output = 64'000; // Reasoning counts as output there.
constexpr std::array output_limit_keys{"max_tokens", "max_completion_tokens", "max_output_tokens"};

void note_caching(const Json& value, policy::Demand& demand) {
    if (!value.is_structured()) {
        return;
    }
    if (const Json& control = member(value, "cache_control"); control.is_object()) {
        demand.caches = true;
        demand.caches_1h = demand.caches_1h || !one_of(text_member(control, "ttl"), "", "5m");
    }
    for (const char* key : {"prompt_cache_options", "prompt_cache_breakpoint"}) {
        demand.caches_1h = demand.caches_1h || !one_of(text_member(member(value, key), "ttl"), "", "30m");
    }
    for (const Json& part : value) {
        note_caching(part, demand);
    }
}

const char* own_limit_key(const Terms& terms) {
    if (terms.route == Route::responses) {
        return "max_output_tokens";
    }
    // OpenAI's newer models refuse the old name, and many servers like it know no other.
    const bool is_openai = contains(terms.provider.base_url, ".openai.");
    return terms.route == Route::completions && is_openai ? "max_completion_tokens" : "max_tokens";
}

bool is_limit_key_of(Route route, std::string_view key) {
    return route == Route::responses
               ? key == "max_output_tokens"
               : key == "max_tokens" || (route == Route::completions && key == "max_completion_tokens");
}

} // namespace

Result<ModelRequest> ModelRequest::vet(std::string text, const Terms& terms) {
    return guarded([&] {
        ModelRequest request;
        request.text_ = std::move(text);
        request.read(terms);
        request.pin_model(terms);
        request.bound_input(terms);
        if (terms.route != Route::count_tokens) {
            request.bound_output(terms);
        }
        return request;
    });
}

void ModelRequest::read(const Terms& terms) {
    body_ = std::make_shared<Json>(parse_request(text_));
    if (!body_->is_object()) {
        throw bad_input("the request is not a JSON object");
    }
    note_caching(*body_, demand_);
    demand_.caches = demand_.caches || api_of(terms.route) == Api::openai;

    const Json& stream = member(*body_, "stream");
    if (!stream.is_null() && !stream.is_boolean()) {
        throw bad_input("stream must be true or false");
    }
    streamed_ = stream == true;
    if (streamed_ && terms.route == Route::completions && terms.asks_for_usage &&
        member(member(*body_, "stream_options"), "include_usage") != true) {
        Json& options = (*body_)["stream_options"];
        options = options.is_object() ? options : Json::object();
        options["include_usage"] = true;
        edited_ = true;
    }
}

void ModelRequest::pin_model(const Terms& terms) {
    const std::string own = ModelName(terms.model).model;
    const std::string asked = text_member(*body_, "model");
    const auto is_asked_for = [&](const std::string& model) {
        return one_of(asked, model, ModelName(model).model);
    };
    if (!is_asked_for(terms.model) && std::ranges::none_of(terms.stands_in_for, is_asked_for)) {
        throw bad_input(fmt::format("the request asks for the model \"{}\", but the role's model is {}",
                                    one_line(asked, 80), terms.model));
    }
    (*body_)["model"] = own;
    // Fallbacks are other models at other prices. Without them the request still makes sense.
    edited_ = body_->erase("fallbacks") > 0 || edited_ || asked != own;
}

void ModelRequest::bound_input(const Terms& terms) {
    const RequestFeatures found = features_of(*body_);
    if (!found.unmeterable.empty()) {
        throw bad_input(
            fmt::format("the request uses {}, whose cost cannot be held to a budget", found.unmeterable));
    }
    if (!found.hosted.empty() && !terms.hosted_tools) {
        throw bad_input(fmt::format("the request uses {}, which reaches past the sandbox: set `hosted_tools: "
                                    "true` in the role to allow it",
                                    found.hosted));
    }
    // No token is shorter than a byte. What the provider unpacks or fetches is bounded only by its window.
    const std::int64_t window = std::max<std::int64_t>(largest_window, terms.provider.context_window);
    const bool may_grow = found.has_document || !found.hosted.empty();
    demand_.input =
        may_grow ? window : std::min(window, std::ssize(text_) + found.extra_tokens + framing_tokens);
}

void ModelRequest::bound_output(const Terms& terms) {
    bool limited = false;
    for (const char* key : output_limit_keys) {
        const Json& limit = member(*body_, key);
        if (limit.is_null()) {
            continue;
        }
        if (!limit.is_number_unsigned() || limit.get<std::uint64_t>() > 100'000'000) {
            throw bad_input(fmt::format("{} must be a whole number of tokens", key));
        }
        // Some servers read zero as "no limit". Messages takes it to mean no output.
        if (limit == 0 && terms.route != Route::messages) {
            throw bad_input(fmt::format("{} must be above zero", key));
        }
        demand_.output = std::max(demand_.output, limit.get<std::int64_t>());
        limited = limited || is_limit_key_of(terms.route, key);
    }
    if (!limited) {
        demand_.output = std::max({demand_.output, std::int64_t{terms.provider.max_output},
                                   terms.route == Route::responses ? responses_output : 0});
        (*body_)[own_limit_key(terms)] = demand_.output;
        edited_ = true;
    }
    if (terms.route == Route::completions && member(*body_, "max_tokens").is_null() &&
        completions_limit_key(text_member(*body_, "model")) == std::string_view("max_tokens") &&
        !contains(terms.provider.base_url, ".openai.")) {
        // This server may pass over max_completion_tokens, and then nothing would bound the cost.
        (*body_)["max_tokens"] = demand_.output;
        edited_ = true;
    }
    const Json& thinking = member(member(*body_, "thinking"), "budget_tokens");
    demand_.least_output = thinking.is_number() ? 2 * least_thinking : least_useful_output;
}

std::string ModelRequest::finish(std::int64_t output) && {
    const std::shared_ptr<Json> body = std::move(body_);
    std::string text = std::move(text_);
    if (output < demand_.output) {
        for (const char* key : output_limit_keys) {
            if (const Json& limit = member(*body, key); limit.is_number() && limit > output) {
                (*body)[key] = output;
            }
        }
        // The thinking budget must stay below the limit, and leave room for an answer.
        if (const Json& thinking = member(member(*body, "thinking"), "budget_tokens");
            thinking.is_number() && thinking > output / 2) {
            (*body)["thinking"]["budget_tokens"] = std::max(least_thinking, output / 2);
        }
        edited_ = true;
    }
    return edited_ ? json_text(*body) : std::move(text);
}

} // namespace loops::llm
