#pragma once

// Issues into jobs.

#include "follow/poll.h"

namespace loops::follow {

/// Makes one job for each time that a writer has given an open issue the label.
void take_labelled_issues(Poll& poll, const std::string& label);

/// An issue, as the start of a job.
struct IssueRequest {
    std::string repo;
    std::string name; // One that is free, or "".
    std::string title;
    std::string body; // What a reader sees of its text, and of its writers' comments.
    JobIssue issue;
};

/// For `loops add --issue`. Throws if the URL is not that of an issue on a known forge, or if it has an open
/// job.
IssueRequest read_issue(const Home& home, const Config& config, board::Board& board, const std::string& url);

/// Has the job close the issue, and keep a comment on it. For the transaction that accepts the job.
void tie_to_issue(board::Board& board, const JobId& id, const JobIssue& issue);

} // namespace loops::follow
