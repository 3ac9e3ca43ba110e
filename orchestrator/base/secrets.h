#pragma once

#include "base/text.h"

#include <optional>

namespace loops::inline base {

/// False for a value under 6 bytes and for a well-known default such as "postgres", which would mask ordinary
/// words.
bool can_be_secret(std::string_view value);

/// Adds a value to those that this process masks, if it can be a secret. Nothing is forgotten: a replaced
/// key may still be live.
void remember_secret(std::string_view value);

/// The same, with the name by which messages will call it.
void remember_secret_variable(const std::string& name, const std::string& value);

Strings known_secrets();

/// What a message calls a secret: "the secret NAME", if it came from a variable.
std::string secret_label(const std::string& value);

/// The label of a remembered value that `text` holds.
std::optional<std::string> secret_in(std::string_view text);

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
