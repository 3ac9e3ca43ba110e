#pragma once

#include "gateway/connection.h"
#include "gateway/meter.h"

namespace loops::gateway {

constexpr std::string_view screening_path = "/safe-mode/command";

/// Takes a shell command as the body of a request, and answers {"denial": TEXT}, where "" allows it.
/// Provider trouble and caps are answered as on the model routes.
HttpReply screen_command(Meter& meter, const Payer& payer, Connection& client, const std::stop_token& stop);

} // namespace loops::gateway
