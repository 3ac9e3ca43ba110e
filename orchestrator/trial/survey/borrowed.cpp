#include "trial/survey/borrowed.h"

#include "formats/service_keys.h"

namespace loops::trial {
namespace {

constexpr std::size_t longest_value = 4 * kib;
constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// `env` goes over the sandbox's own variables, for agents too.
bool is_reserved_variable(const std::string& name) {
    const std::string word = lower(name);
    return one_of(word, "path", "home", "user", "shell", "env", "bash_env", "ci", "task_id", "tmpdir",
                  "node_options", "cargo_home", "gomodcache", "gopath", "pip_cache_dir", "npm_config_cache",
                  "gradle_user_home", "maven_opts", "ssl_cert_file", "node_extra_ca_certs") ||
           word.ends_with("_proxy") ||
           std::ranges::any_of(names("loops_", "anthropic_", "openai_", "claude_", "codex_", "ld_", "git_",
                                     "xdg_", "docker_"),
                               [&](std::string_view prefix) { return word.starts_with(prefix); });
}

} // namespace

std::optional<std::string> filled_in(std::string_view text, const Variables& known) {
    std::string result;
    for (auto sign = text.find('$'); sign != std::string_view::npos; sign = text.find('$')) {
        result += text.substr(0, sign);
        text.remove_prefix(sign + 1);
        const bool is_braced = text.starts_with('{');
        const std::size_t end =
            is_braced ? text.find('}') : std::min(text.find_first_not_of(name_letters), text.size());
        if (end == std::string_view::npos || result.size() > longest_value) {
            return std::nullopt;
        }
        const std::string_view inside = is_braced ? text.substr(1, end - 1) : text.substr(0, end);
        const std::string name(inside.substr(0, inside.find_first_not_of(name_letters)));
        const std::string_view rest = inside.substr(name.size());
        if (const auto found = known.find(name); found != known.end()) {
            result += found->second;
        } else if (rest.starts_with(":-") || rest.starts_with('-')) {
            result += rest.substr(rest.find('-') + 1);
        } else if (inside.empty() && !is_braced) {
            result += '$';
        } else {
            return std::nullopt;
        }
        text.remove_prefix(end + (is_braced ? 1 : 0));
    }
    return result + std::string(text);
}

void borrow_variable(Variables& env, const std::string& name, std::string_view value,
                     const Variables& known) {
    Variables all = env;
    all.insert(known.begin(), known.end());
    const auto filled = filled_in(value, all);
    if (filled && !contains(*filled, "${") && filled->size() <= longest_value &&
        printable(*filled) == *filled && formats::variable_name(name) && !is_reserved_variable(name) &&
        env.size() < 200) {
        env[name] = *filled;
    }
}

void borrow_variables(Variables& env, const formats::Node& node, const Variables& known) {
    for (const formats::Node& item : node.items) {
        const auto sign = item.text.find('=');
        if (!item.key.empty() && is_given(item)) {
            // GitLab also takes {value: ..., description: ...}.
            borrow_variable(env, item.key, item.items.empty() ? item.text : child(item, "value").text, known);
        } else if (sign != std::string::npos) {
            borrow_variable(env, item.text.substr(0, sign), item.text.substr(sign + 1), known);
        }
    }
}

bool chooses_mode(const std::string& variable) {
    return one_of(variable, "NODE_ENV", "RAILS_ENV", "RACK_ENV", "APP_ENV", "MIX_ENV");
}

bool is_public_image(const std::string& image) {
    const std::string registry = contains(image, "/") ? image.substr(0, image.find('/')) : "";
    return formats::image_name(image) && !one_of(registry, "agent-loops", "localhost") &&
           (registry.find_first_of(".:") == std::string::npos ||
            one_of(registry, "docker.io", "ghcr.io", "quay.io", "gcr.io", "mcr.microsoft.com",
                   "public.ecr.aws", "registry.gitlab.com", "docker.elastic.co"));
}

bool is_package_name(std::string_view name) {
    return name.size() > 1 && !one_of(name.front(), '-', '.', '+') &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == std::string_view::npos;
}

std::optional<Service> borrow_service(std::string_view name, const std::string& image) {
    const auto checked = formats::service_name(name);
    if (!checked || !is_public_image(image)) {
        return std::nullopt;
    }
    return Service{.name = *checked, .image = image};
}

} // namespace loops::trial
