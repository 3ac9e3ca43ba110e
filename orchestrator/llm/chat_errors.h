#pragma once

// What providers say when they turn a request down. They share no codes for this, so most of it goes by
// their words.

#include "base/json_fwd.h"
#include "llm/chat.h"

namespace loops::llm {

/// The error that an event or a body reports, or null.
Json error_in(const Json& event);

/// The provider's own words in an error, on one line.
std::string error_words(const Json& error);

/// The same for the body of a failed response, whatever it holds.
std::string chat_error_text(std::string_view body);

/// Whether an error's text says that the request does not fit the model's window.
bool is_too_long(std::string_view text);
bool is_chat_too_long(int status, std::string_view body);

/// Finds out whether the model, or a filter before it, refused on grounds of policy.
class ProviderRefusal {
public:
    /// Takes an event, a whole reply or an error's body, in any of the formats.
    void read(const Json& event);
    [[nodiscard]] std::optional<std::string> reason() const;

private:
    void read_choice(const Json& choice);
    void note(const std::string& words);

    std::optional<std::string> words_;
};

/// If a failed response refuses a part of the request that the chat can do without, takes that part out and
/// names it. Each call takes something out for good, so a loop over it ends.
std::optional<std::string> drop_refused_part(Chat& chat, int status, std::string_view body);

/// Gives what `send` makes of the chat's request, once nothing more can be dropped from it. `send` gives a
/// Result of anything with a `status` and a `body`. `dropped` gets the names of the parts.
auto send_chat(Chat& chat, const auto& send, Strings* dropped = nullptr) {
    while (true) {
        auto response = send(chat_request(chat));
        const auto part = response && !is_chat_too_long(response->status, response->body)
                              ? drop_refused_part(chat, response->status, response->body)
                              : std::nullopt;
        if (!part) {
            return response;
        }
        if (dropped != nullptr) {
            dropped->push_back(*part);
        }
    }
}

} // namespace loops::llm
