#include "base/secrets.h"

#include <mutex>
#include <utility>

namespace loops::inline base {
namespace {

constexpr std::size_t shortest_secret = 6;

std::mutex secrets_mutex;
Strings secret_values; // Longest first, so that one inside another leaves nothing showing.

std::string without(std::string text, const Strings& secrets) {
    for (const std::string& secret : secrets) {
        text = replace_all(std::move(text), secret, "[secret]");
    }
    return text;
}

} // namespace

void remember_secret(std::string_view value) {
    const std::scoped_lock lock(secrets_mutex);
    if (value.size() >= shortest_secret && !has(secret_values, value)) {
        secret_values.emplace_back(value);
        std::ranges::sort(secret_values, std::greater{}, &std::string::size);
    }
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
    std::erase_if(secrets, [](const std::string& secret) { return secret.size() < shortest_secret; });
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
