#pragma once

#include "views/views.h"

namespace loops::views {

/// The most pressing first.
enum class InboxKind : std::uint8_t { question, approval, blocked, file, message, review };
constexpr auto enum_names(InboxKind) {
    return names("question", "approval", "blocked", "file", "message", "review");
}

/// Something that is addressed to a person.
struct InboxItem {
    std::string key; // Stays the same from one reading to the next.
    InboxKind kind = InboxKind::question;
    CardId card; // Empty for a file.
    std::string title;
    Explanation why;
    Time at;
};

/// For the jobs of `status`: stopped cards, files that made no job, the last day's messages from agents, and
/// jobs to review.
std::vector<InboxItem> inbox(Store& store, const Status& status);

} // namespace loops::views
