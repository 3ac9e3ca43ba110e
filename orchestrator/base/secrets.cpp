#include "base/secrets.h"
#include "base/enums.h"

#include <map>
#include <mutex>
#include <utility>

namespace loops::inline base {
namespace {

constexpr std::size_t shortest_secret = 6;

/// The defaults of databases and local model servers, placeholders, and the names of environments.
/// Everybody knows them, so masking would hide nothing, and projects use them as words.
constexpr auto public_words =
    names("postgres", "postgresql", "mariadb", "mongodb", "rabbitmq", "elastic", "minioadmin", "keycloak",
          "ollama", "lm-studio", "password", "secret", "changeme", "example", "default", "database",
          "localhost", "127.0.0.1", "development", "testing", "staging", "production");

std::mutex secrets_mutex;
Strings secret_values; // The longest come first, because one secret may contain another.
std::map<std::string, std::string> secret_variables; // By value.

std::string without(std::string text, const Strings& secrets) {
    for (const std::string& secret : secrets) {
        text = replace_all(std::move(text), secret, "[secret]");
    }
    return text;
}

} // namespace

bool can_be_secret(std::string_view value) {
    return value.size() >= shortest_secret && !has(public_words, value);
}

void remember_secret(std::string_view value) {
    const std::scoped_lock lock(secrets_mutex);
    if (can_be_secret(value) && !has(secret_values, value)) {
        secret_values.emplace_back(value);
        std::ranges::sort(secret_values, std::greater{}, &std::string::size);
    }
}

void remember_secret_variable(const std::string& name, const std::string& value) {
    remember_secret(value);
    const std::scoped_lock lock(secrets_mutex);
    secret_variables.try_emplace(value, name);
}

std::optional<std::string> secret_in(std::string_view text) {
    const Strings secrets = known_secrets();
    const auto found =
        std::ranges::find_if(secrets, [&](const std::string& secret) { return contains(text, secret); });
    return found == secrets.end() ? std::nullopt : std::optional(secret_label(*found));
}

std::string secret_label(const std::string& value) {
    const std::scoped_lock lock(secrets_mutex);
    const auto found = secret_variables.find(value);
    return found == secret_variables.end() ? "one of this installation's secrets"
                                           : "the secret " + found->second;
}

Strings known_secrets() {
    const std::scoped_lock lock(secrets_mutex);
    return secret_values;
}

std::string masked(std::string text) {
    const std::scoped_lock lock(secrets_mutex);
    return without(std::move(text), secret_values);
}

std::string StreamMasker::feed(std::string_view chunk) {
    Strings secrets = only_ ? Strings{*only_} : known_secrets();
    std::erase_if(secrets, [](const std::string& secret) { return !can_be_secret(secret); });
    std::string text = without(std::move(kept_.append(chunk)), secrets);
    std::size_t keep = 0;
    for (const std::string& secret : secrets) {
        for (std::size_t size = std::min(secret.size() - 1, text.size()); size > keep; --size) {
            if (text.ends_with(std::string_view(secret).substr(0, size))) {
                keep = size;
                break;
            }
        }
    }
    kept_ = text.substr(text.size() - keep);
    text.resize(text.size() - keep);
    return text;
}

std::string StreamMasker::finish() { return std::exchange(kept_, {}); }

} // namespace loops::inline base
