#pragma once

// The commands that move cards. policy/steering.h has the rules.

#include "commands/transaction.h"

namespace loops::commands {

/// Also `unblock`. An `answer` is kept as a comment.
Result<Reply> retry(Desk& desk, std::string_view card, const std::string& answer);
/// Retries a job whose `verify` fails on its base, with that check as its goal.
Result<Reply> fix_verify(Desk& desk, std::string_view card, const std::string& guidance);

Result<Reply> comment(Desk& desk, std::string_view card, const std::string& text);
/// Syncs a job that has stopped, and makes a task of the text.
Result<Reply> reopen(Desk& desk, std::string_view card, const std::string& text);
Result<Reply> sync(Desk& desk, std::string_view card);
Result<Reply> archive(Desk& desk, std::string_view card);
Result<Reply> skip(Desk& desk, std::string_view card);
Result<Reply> cancel(Desk& desk, std::string_view card);
Result<Reply> assign(Desk& desk, std::string_view card, std::string_view role);
Result<Reply> approve(Desk& desk, std::string_view card);
Result<Reply> set_paused(Desk& desk, bool paused);

} // namespace loops::commands
