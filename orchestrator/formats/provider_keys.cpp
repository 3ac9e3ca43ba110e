// The keys that name providers and models, in the settings and in roles.

#include "formats/config_parts.h"
#include "formats/key_table.h"
#include "formats/names.h"

#include <fmt/core.h>

namespace loops::formats {
namespace {

Result<std::string> header_name(std::string_view text) {
    std::string name = lower(trim(text));
    if (name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
        return bad_input("a header's name has only letters, digits, - and _");
    }
    if (one_of(name, "host", "content-length", "content-type", "transfer-encoding", "accept-encoding")) {
        return bad_input("this header describes the request itself, and cannot be set");
    }
    return name;
}

Form<void> headers_form(Variables& headers) {
    return form::entries(plain_shape(Shape::Kind::scalar), [&headers](const Field& entry) {
        const std::string text = entry.is_blank() ? "" : std::string(trim(entry.scalar()));
        if (printable(text) != text || contains(text, "\n")) {
            throw entry.fault("a header's value is one line of text");
        }
        headers[entry.key(header_name)] = text;
    });
}

Form<Format> format_form(const Provider& provider) {
    return {form::choice<Format>().shape, [&provider](const Field& field) {
                const auto format = field.choice<Format>();
                if ((format == Format::messages) != (provider.api == Api::anthropic)) {
                    throw field.fault("`api: anthropic` goes with messages, and `api: openai` with responses "
                                      "or chat_completions");
                }
                return format;
            }};
}

KeyTable provider_keys(Provider& provider) {
    const Form<std::string> key_env{form::text().shape, [](const Field& field) {
                                        return field.is_blank() ? "" : field.text(variable_name);
                                    }};
    return {
        Key("api", provider.api, form::choice<Api>(), "The API that it speaks").without_default(),
        {"base_url", provider.base_url, form::text(http_url),
         "With /v1 for openai, and without it for anthropic"},
        Key("key_env", provider.key_env, key_env, "The variable that holds its key. Empty for no key")
            .timed(Key::Timing::if_written),
        {"key_header", provider.key_header, form::text(header_name), "The one header that carries the key"},
        {"headers", headers_form(provider.headers), "Further headers. ${NAME} comes from config/.env"},
        Key("format", provider.format, format_form(provider), "What the built-in agent and the planner speak")
            .without_default(),
        {"free", provider.free, form::flag(), "Its models need no price"},
        {"context_window", provider.context_window, form::count(256, 100'000'000),
         "The model's window in tokens"},
        {"max_output", provider.max_output, form::count(1, 100'000'000), "The longest reply in tokens"},
        Key("effort", provider.effort, form::choice<Effort>(), "How hard its models are asked to think")
            .without_default(),
        {"stall_timeout", provider.stall_timeout, form::duration(100ms),
         "The longest silence in a streamed reply"},
    };
}

void read_provider(const Field& field, Providers& providers) {
    const std::string name = field.key(role_name);
    const bool is_new = !providers.contains(name);
    Provider& provider = providers[name];
    Keys keys = read_table(field, provider_keys(provider));
    if (keys.given("format") == nullptr) {
        provider.format = usual_format(name, provider);
    }
    if (is_new && (keys.given("api") == nullptr || provider.base_url.empty())) {
        throw field.fault("a new provider needs \"api\" (anthropic or openai) and \"base_url\"");
    }
    provider.is_optional = false;
    provider.is_openrouter = provider.is_openrouter || contains(provider.base_url, "openrouter.ai/");
}

std::string read_model(const Field& field, const Settings& settings) {
    std::string model = field.text(model_name);
    if (const std::string provider = ModelName(model).provider; !settings.providers.contains(provider)) {
        throw field.fault(
            fmt::format("there is no provider \"{}\"; use one of {}, or add it under \"providers\" "
                        "in config/loops.yaml",
                        one_line(provider, 60), join(keys_of(settings.providers), ", ")));
    }
    return model;
}

} // namespace

Form<void> providers_form(Providers& providers) {
    return form::entries(shape_of(provider_keys),
                         [&providers](const Field& entry) { read_provider(entry, providers); });
}

Form<std::string> model_form(const Settings& settings) {
    return {{.pattern = "[^/]+/.*[^/]"},
            [&settings](const Field& field) { return read_model(field, settings); }};
}

Form<std::string> retry_model_form(const Settings& settings) {
    return form::or_off(model_form(settings), std::string());
}

Form<Strings> fallback_models_form(const Settings& settings) {
    const auto read = [&settings](const Field& field) {
        Strings models;
        for (const Field& item : field.items()) {
            models.push_back(read_model(item, settings));
        }
        return models;
    };
    return form::or_off(Form<Strings>{one_or_more(model_form(settings).shape), read}, Strings());
}

} // namespace loops::formats
