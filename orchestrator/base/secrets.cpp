#include "base/secrets.h"

#include <mutex>
#include <utility>

namespace loops::inline base {
namespace {

std::mutex secrets_mutex;
Strings secret_values; // Longest first, so that one inside another leaves nothing showing.

} // namespace

void remember_secret(std::string_view value) {
    const std::scoped_lock lock(secrets_mutex);
    if (value.size() >= 6 && !has(secret_values, value)) {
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
    for (const std::string& secret : secret_values) {
        text = replace_all(std::move(text), secret, "[secret]");
    }
    return text;
}

std::string StreamMasker::feed(std::string_view chunk) {
    std::string text = masked(std::move(kept_.append(chunk)));
    std::size_t keep = 0;
    for (const std::string& secret : known_secrets()) {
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
