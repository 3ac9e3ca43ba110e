#pragma once

#include "gateway/books.h"
#include "gateway/connection.h"

namespace loops::gateway {

constexpr std::string_view screening_path = "/safe-mode/command";

/// Takes a shell command as the body of a request, and answers {"denial": TEXT}, where "" allows it.
/// Provider trouble and caps are answered as on the model routes.
HttpReply screen_command(Books& books, const Payer& payer, Connection& client, const std::stop_token& stop);

} // namespace loops::gateway
