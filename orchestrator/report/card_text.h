#pragma once

// What every view says about a card, in plain text.

#include "board/board.h"
#include "model/spend.h"

namespace loops::report {

/// How many jobs that are ready for review are listed.
constexpr int max_reviews = 50;

/// The hosts that the gateway refused to a task's latest run (its agent and the checks since), or with
/// an empty `task` to the job's latest check.
std::vector<Incident> refused_hosts(board::Board& board, const JobId& job, const TaskId& task);

/// One for each of `refused_hosts` that has not been allowed by name since.
std::vector<Hold> refusals(board::Board& board, const JobId& job, const TaskId& task);

/// Its state, or for a running task past its agent "landing" or "verifying".
std::string_view activity(const Task& task);

/// Its state, or for a job that has not reached its tasks the stage.
std::string_view activity(const Job& job);

/// "2 of 5 tasks done". Cancelled and skipped ones are not counted.
std::string progress_text(const std::vector<Task>& tasks);

/// "$1.20 of $20.00", with the tokens if they have a cap, and with what the figure leaves out.
std::string spend_text(const Spend& spend, const Cap& cap = {});

/// What each job in `after` was asked, and what its tasks say they did.
Strings earlier_jobs(board::Board& board, const Job& job);

/// "Left out: a.bin, build/", or "" if the job's branch has all that its agents made.
std::string left_out_text(const Job& job);

/// Whether neither `verify` nor `until` is set.
bool is_unchecked(const JobOptions& options);
/// The command that would give the job's repository a check. "" if it has one, or if the user has turned it
/// off.
std::string advice_for_unchecked(const Job& job, const JobOptions& options);

inline std::string short_commit(const CommitId& commit) { return commit.substr(0, 10); }

/// What has become of its pull request, as a sentence; "" while that is simply open.
std::string request_news(const Job& job);

} // namespace loops::report
