// The keys that name providers and models, in the settings and in roles.

#include "formats/config_parts.h"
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

void read_headers(const Field& field, Variables& headers) {
    for (const Field& entry : field.entries()) {
        const std::string text = entry.is_blank() ? "" : std::string(trim(entry.scalar()));
        if (printable(text) != text || contains(text, "\n")) {
            throw entry.fault("a header's value is one line of text");
        }
        headers[entry.key(header_name)] = text;
    }
}

void read_format(Keys& keys, const std::string& name, Provider& provider) {
    const Field* format = keys.given("format");
    provider.format = format == nullptr ? usual_format(name, provider) : format->choice<Format>();
    if (format != nullptr && (provider.format == Format::messages) != (provider.api == Api::anthropic)) {
        throw format->fault(
            "`api: anthropic` goes with messages, and `api: openai` with responses or chat_completions");
    }
}

} // namespace

void read_provider(const Field& field, Settings& settings) {
    const std::string name = field.key(role_name);
    const bool is_new = !settings.providers.contains(name);
    Provider& provider = settings.providers[name];
    Keys keys(field);
    keys.read("api", provider.api, &Field::choice<Api>);
    keys.text("base_url", provider.base_url, http_url);
    if (const Field* key_env = keys.written("key_env")) {
        provider.key_env = key_env->is_blank() ? "" : key_env->text(variable_name);
    }
    keys.text("key_header", provider.key_header, header_name);
    read_headers(keys.section("headers"), provider.headers);
    read_format(keys, name, provider);
    keys.read("free", provider.free, &Field::flag);
    keys.read("context_window", provider.context_window, &Field::count, 256, 100'000'000);
    keys.read("max_output", provider.max_output, &Field::count, 1, 100'000'000);
    keys.read("effort", provider.effort, &Field::choice<Effort>);
    keys.read("stall_timeout", provider.stall_timeout, &Field::duration, 100ms);
    keys.refuse_others();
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

Strings read_fallback_models(const Field& field, const Settings& settings) {
    Strings models;
    for (const Field& item : field.is_off() ? std::vector<Field>{} : field.items()) {
        models.push_back(read_model(item, settings));
    }
    return models;
}

std::string read_retry_model(const Field& field, const Settings& settings) {
    return field.is_off() ? "" : read_model(field, settings);
}

} // namespace loops::formats
