#pragma once

// What is read from a forge, in one form for all of them. Each text is a stranger's until `may_write` is set.

#include "model/request.h"

namespace loops::inline model {

struct ForgeUser {
    std::string login;
    std::int64_t id = 0;
};

/// A comment, or the text of a review.
struct ForgeComment {
    std::string key; // Unique in its job.
    std::int64_t id = 0;
    ForgeUser author;
    std::string body;
    Time at;
    bool requests_changes = false;
    bool may_write = false;

    // These are for a comment in a thread, which is mostly on a line.
    std::string thread;
    std::string path;
    int line = 0;
    bool is_on_old_side = false;
    CommitId commit;
    std::string hunk;
    bool is_resolved = false;
};

enum class CheckState : std::uint8_t { pending, passed, failed };

/// A commit status, a check run or a job of a pipeline.
struct ForgeCheck {
    std::string name;
    CheckState state = CheckState::pending;
    std::string summary;
    std::string url;
    std::int64_t job = 0; // The id under which the forge has its log, if it has one.
    std::string log;
};

struct ForgeIssue {
    std::int64_t number = 0;
    std::string title;
    std::string body;
    std::string url;
    ForgeUser author;
    Strings labels;
    Time updated_at;
    bool may_be_edited = true; // False if the forge says that its body is as it was first written.
};

/// The latest time that an issue was given a label.
struct Labelling {
    std::int64_t id = 0;
    ForgeUser user;
    Time at;
};

/// The name of the commit status that carries the gate's result.
constexpr const char* gate_status_name = "agent-loops/gate";

/// Begins each comment of the daemon's. So it knows its own, even when its token is a reviewer's.
constexpr std::string_view own_comment_start = "<!-- agent-loops: ";

inline std::string comment_mark(const std::string& key) {
    return std::string(own_comment_start) + key + " -->";
}

} // namespace loops::inline model
