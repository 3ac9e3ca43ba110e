#pragma once

// What a poll has found for one job.

#include "model/forge_records.h"

namespace loops::policy {

/// How a finished job's branch stands against its server.
struct BranchNews {
    CommitId head; // Of its branch there.
    CommitId base; // Of its base branch there.
    bool conflicts = false;
    bool is_unstacked = false; // The job under it has been merged.
};

struct ForgeNews {
    std::string own_login;
    RequestState state = RequestState::open;
    /// Of its pull request, or of its issue while it has none. Oldest first.
    std::vector<ForgeComment> comments;
    std::vector<ForgeCheck> checks; // Of the commit that it pushed.
    std::vector<ForgeCheck>
        base_checks; // Of its base, and of the base branch's head. Read only if one of its own fails.
    std::optional<BranchNews> branch;

    /// The daemon's own comment with that key, or null. A stranger can write the mark, but not as our user.
    [[nodiscard]] const ForgeComment* posted(const std::string& key) const {
        const auto found = std::ranges::find_if(comments, [&](const ForgeComment& each) {
            return each.body.starts_with(comment_mark(key)) &&
                   (own_login.empty() || each.author.login == own_login);
        });
        return found == comments.end() ? nullptr : &*found;
    }
};

inline bool is_own(const ForgeComment& comment) { return comment.body.starts_with(own_comment_start); }

} // namespace loops::policy
