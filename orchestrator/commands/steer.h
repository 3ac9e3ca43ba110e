#pragma once

// The commands that change cards. Each is one short transaction, after which the dispatcher is woken.
// `card` is whatever `Desk::find` takes. policy/steering.h has the rules.

#include "commands/desk.h"

namespace loops::commands {

struct ChangedCard {
    std::string id;
    std::string title;
    std::string_view state;
};

struct Reply {
    std::string message; // What the cards do not say; may be "".
    std::vector<ChangedCard> changed;
};

/// Also `unblock`. An `answer` is kept as a comment.
Result<Reply> retry(Desk& desk, std::string_view card, const std::string& answer);
Result<Reply> comment(Desk& desk, std::string_view card, const std::string& text);
/// Syncs a job that has stopped, and makes a task of the text.
Result<Reply> reopen(Desk& desk, std::string_view card, const std::string& text);
Result<Reply> sync(Desk& desk, std::string_view card);
Result<Reply> archive(Desk& desk, std::string_view card);
Result<Reply> skip(Desk& desk, std::string_view card);
Result<Reply> cancel(Desk& desk, std::string_view card);
Result<Reply> assign(Desk& desk, std::string_view card, std::string_view role);
Result<Reply> approve(Desk& desk, std::string_view card);
Result<Reply> budget(Desk& desk, std::string_view card, const Cap& cap);

/// For the job of `card`, or with an empty `card` for every job.
Result<Reply> allow(Desk& desk, std::string_view host, std::string_view card);

Result<Reply> set_paused(Desk& desk, bool paused);

/// "12.50" or "$12.50"; in tokens "2000000", "2,000,000", "500k" or "2m".
Result<Cap> parse_cap(std::string_view figure, bool in_tokens);

constexpr Bytes max_comment_size = 256 * kib;

} // namespace loops::commands
