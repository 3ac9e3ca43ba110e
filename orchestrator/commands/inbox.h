#pragma once

#include "commands/views.h"

namespace loops::commands {

/// The most pressing first.
enum class LetterKind : std::uint8_t { question, approval, blocked, file, message, review };
constexpr auto enum_names(LetterKind) {
    return names("question", "approval", "blocked", "file", "message", "review");
}

/// Something that is addressed to a person.
struct Letter {
    std::string key; // Stays the same from one reading to the next.
    LetterKind kind = LetterKind::question;
    CardId card; // Empty for a file.
    std::string title;
    Explanation why;
    Time at;
};

/// For the jobs of `status`: stopped cards, files that made no job, the last day's messages from agents, and
/// jobs to review.
std::vector<Letter> inbox(Desk& desk, const Status& status);

} // namespace loops::commands
