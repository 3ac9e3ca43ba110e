#pragma once

// Which comments and checks call for work, and the words in which an agent is given them.

#include "model/task.h"
#include "policy/follow/news.h"

namespace loops::policy {

using CommentList = std::vector<const ForgeComment*>;

/// Whether `text` has `@login`, or a line that begins with `/loops`. Quotes and code do not count.
bool addresses_daemon(std::string_view text, const std::string& login);

/// The writers' comments that have not been handled.
CommentList fresh_comments(const ForgeNews& news, const Strings& handled);

/// The comments of the next round: those that ask for it, and the open ones in threads. None if nothing asks.
CommentList review_to_work_in(const ForgeNews& news, const Strings& handled);

std::string review_text(const ForgeNews& news, const CommentList& review);

/// What an agent's summary says under "[number]", or all of it if it has no such line.
std::string answer_to_comment(std::string_view summary, std::size_t number);

struct RedChecks {
    std::vector<ForgeCheck> own; // They pass on the base, or do not run there.
    Strings on_base;
};

/// A failure whose run on the base has yet to end is in neither list.
RedChecks red_checks(const ForgeNews& news);

std::string repair_text(const std::vector<ForgeCheck>& failed);

/// The key of the comment that asks the task's present question.
std::string question_key(const Task& task);

inline bool asks_question(const Task& task) {
    return needs_person(task) && task.why.kind == HoldKind::question;
}

} // namespace loops::policy
