#pragma once

// What the daemon has to say on a forge. These only decide and word it.

#include "model/open_work.h"
#include "policy/follow/news.h"

namespace loops::follow {

struct Post {
    std::string key; // It is said once.
    std::string text;
    const ForgeComment* reply_to = nullptr; // Null for the conversation itself.
};

/// Whether the round's task has ended, and what it changed is on the server.
bool can_be_answered(const JobWork& work, const ReviewRound& round);

/// All that fits the job as it stands, whether or not it has been said.
std::vector<Post> posts_due(const JobWork& work, const policy::ForgeNews& news);

/// The text of the one comment on the job's issue.
std::string issue_status(const JobWork& work);

} // namespace loops::follow
