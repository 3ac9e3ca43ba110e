#include "model/provider.h"

namespace loops::inline model {

Providers shipped_providers() {
    const auto hosted = [](const char* base_url, const char* key_env, const char* model) {
        return Provider{.api = Api::openai,
                        .base_url = base_url,
                        .key_env = key_env,
                        .format = Format::chat_completions,
                        .effort = Effort::medium,
                        .default_model = model,
                        .is_optional = true};
    };
    Providers all{
        {"anthropic",
         {.base_url = "https://api.anthropic.com",
          .key_env = "ANTHROPIC_API_KEY",
          .effort = Effort::medium,
          .headers = {{"anthropic-workspace-id", "${ANTHROPIC_WORKSPACE_ID}"}},
          .default_model = "claude-sonnet-5-6"}},
        {"openai",
         {.api = Api::openai,
          .base_url = "https://api.openai.com/v1",
          .key_env = "OPENAI_API_KEY",
          .format = Format::responses,
          .effort = Effort::medium,
          .default_model = "gpt-6.2-sol"}},
        {"openrouter",
         hosted("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "anthropic/claude-sonnet-5.5")},
        {"gemini", hosted("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY",
                          "gemini-4-neon")},
        {"deepseek", hosted("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY", "deepseek-flash")},
        // On a CPU, reading a long prompt can take minutes before the first word comes.
        {"ollama",
         {.api = Api::openai,
          .base_url = "http://127.0.0.1:11434/v1",
          .free = true,
          .context_window = 32'768,
          .max_output = 8192,
          .format = Format::chat_completions,
          .stall_timeout = 15min}},
    };
    all.at("openrouter").is_openrouter = true;
    return all;
}

Format usual_format(const std::string& name, const Provider& provider) {
    if (provider.api == Api::anthropic) {
        return Format::messages;
    }
    const auto is_at = [&](std::string_view host) { return contains(provider.base_url, host); };
    constexpr auto hosts = names("api.openai.com", ".openai.azure.com", ".services.ai.azure.com",
                                 ".cognitiveservices.azure.com");
    const bool is_openais = one_of(name, "openai", "azure") || std::ranges::any_of(hosts, is_at);
    return is_openais ? Format::responses : Format::chat_completions;
}

std::string default_model(const Providers& providers, const Variables& variables) {
    for (const std::string name : {"anthropic", "openai", "openrouter", "gemini", "deepseek"}) {
        const Provider& provider = providers.at(name);
        const auto key = variables.find(provider.key_env);
        if (provider.key_env.empty() || (key != variables.end() && !trim(key->second).empty())) {
            return name + '/' + provider.default_model;
        }
    }
    return "anthropic/" + providers.at("anthropic").default_model;
}

} // namespace loops::inline model
