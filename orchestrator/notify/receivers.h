#pragma once

#include "base/http.h"
#include "board/outbox.h"
#include "model/config.h"
#include "model/home.h"

namespace loops::notify {

/// Stands for a receiver on the board. It hashes the entry as written, so mending a `${NAME}` keeps it.
std::string receiver_key(const Receiver& receiver);

/// "receiver 2 (slack)": for messages, which must not show a URL.
std::string receiver_name(const std::string& key, const Settings& settings);

/// With each `${NAME}` filled in. Remembers the result as a secret.
Result<std::string> receiver_address(const Receiver& receiver, const Config& config);

/// The headers and body for a webhook, within its limits, and with no live markup or mention.
HttpRequest webhook_request(NoticeFormat format, const board::Delivery& delivery);

/// One try. The error never holds the URL.
Result<void> deliver(const Receiver& receiver, const board::Delivery& delivery, const Home& home,
                     const Config& config, const std::stop_token& stop);

} // namespace loops::notify
