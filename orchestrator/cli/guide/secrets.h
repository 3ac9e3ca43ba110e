#pragma once

// How keys, tokens and webhooks reach `loops init`. No error here quotes what it was given.

#include "cli/guide/dialogue.h"
#include "model/home.h"

namespace loops::cli {

/// What the file, the stdin ("-") or the variable ("env:NAME") holds that `flag` names.
std::string secret_from(const Arguments& arguments, const std::string& flag);

/// The value of the variable `name`, without what a paste brings along: spaces, quotes, line ends, "NAME="
/// and a comment. It is masked from here on.
Result<std::string> pasted_secret(std::string_view text, const std::string& name);

/// Writes the secret to config/.env, and makes it the one that the later steps use.
void keep_secret(const Dialogue& dialogue, const Home& home, const std::string& name,
                 const std::string& value);

} // namespace loops::cli
