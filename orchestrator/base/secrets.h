#pragma once

#include "base/text.h"

#include <optional>

namespace loops::inline base {

/// Adds a value to those that this process masks. Values under 6 bytes would mask ordinary words,
/// and are passed over. Nothing is forgotten: a replaced key may still be live.
void remember_secret(std::string_view value);

Strings known_secrets();

/// `text` with every remembered value replaced by "[secret]".
std::string masked(std::string text);

/// Masks a stream, also where a secret spans two chunks.
class StreamMasker {
public:
    StreamMasker() = default;
    /// Masks this value alone, for a reader who may see the others.
    explicit StreamMasker(std::string only) : only_(std::move(only)) {}

    /// What can be passed on so far. An ending that may begin a secret is kept back.
    std::string feed(std::string_view chunk);
    std::string finish();

private:
    std::optional<std::string> only_;
    std::string kept_;
};

} // namespace loops::inline base
