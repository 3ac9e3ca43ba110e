#pragma once

// What a job keeps of its pull request and its issue.

#include "model/common.h"

namespace loops::inline model {

/// The latest thing that a pull request has come to need.
enum class RequestState : std::uint8_t {
    open,
    review,      // A reviewer's comments are being worked in.
    red_ci,      // A check of the forge fails on its last commit.
    red_on_base, // Those that fail do so on the base too.
    conflicts,
    pushed_to,
    unstacked, // The job under it has been merged.
    at_limit,  // It has had `limits.follow_ups` rounds.
    merged,
    closed,
};
constexpr auto enum_names(RequestState) {
    return names("open", "review", "red_ci", "red_on_base", "conflicts", "pushed_to", "unstacked", "at_limit",
                 "merged", "closed");
}

/// A model's account of the whole change up to `commit`.
struct Description {
    CommitId commit;
    std::string title;
    std::string body;
};

/// A task that works in a review. Each of its comments is owed a reply.
struct ReviewRound {
    TaskId task;
    Strings comments; // Their keys, in the order in which the task numbers them.
};

struct JobRequest {
    std::int64_t number = 0; // Zero until one is opened.
    std::string base;        // The branch that the job last pointed it at.
    RequestState state = RequestState::open;
    Strings checks; // Those that fail, for the two red states.
    Description description;
    bool is_in_round = false; // The job is at work because of the request, and not on a command.
    int rounds = 0;
    int repairs = 0; // Of red CI.
    std::vector<ReviewRound> unanswered;

    [[nodiscard]] bool is_open() const {
        return number != 0 && !one_of(state, RequestState::merged, RequestState::closed);
    }
};

struct JobIssue {
    std::int64_t number = 0; // Zero if the job came from none.
    std::string url;
    std::string told; // A digest of what its comment says.
};

struct JobForge {
    bool is_watched = false; // There may be something to read or to say.
    JobRequest request;
    JobIssue issue;
    Strings handled;     // The keys of all that has been acted on or posted. This is the cursor.
    std::string trouble; // Why the forge could not be followed the last time, or "".
};

} // namespace loops::inline model
