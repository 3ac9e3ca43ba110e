#pragma once

// The commands that move cards. policy/steering/steering.h has the rules.

#include "store/transaction.h"

namespace loops::commands {

/// Also `unblock`. An `answer` is kept as a comment.
Result<Reply> retry(Store& store, std::string_view card, const std::string& answer);
/// Retries a job whose `verify` fails on its base, with that check as its goal.
Result<Reply> fix_verify(Store& store, std::string_view card, const std::string& guidance);

Result<Reply> comment(Store& store, std::string_view card, const std::string& text);
/// Syncs a job that has stopped, and makes a task of the text.
Result<Reply> reopen(Store& store, std::string_view card, const std::string& text);
Result<Reply> sync(Store& store, std::string_view card);
Result<Reply> archive(Store& store, std::string_view card);
Result<Reply> skip(Store& store, std::string_view card);
Result<Reply> cancel(Store& store, std::string_view card);
Result<Reply> assign(Store& store, std::string_view card, std::string_view role);
Result<Reply> approve(Store& store, std::string_view card);
Result<Reply> set_paused(Store& store, bool paused);

} // namespace loops::commands
