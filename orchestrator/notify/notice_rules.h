#pragma once

// What the owner is told, and when. These functions only decide, and send nothing.

#include "board/outbox.h"
#include "model/config.h"

namespace loops::notify {

using board::Notice;
using board::NoticeKind;
using board::Standing;

/// The notice for one move, if it deserves one. `job` and `task` are the cards as they are now.
std::optional<Notice> notice_of(const HistoryEntry& move, const Job& job, const std::optional<Task>& task,
                                const Config& config);

/// The problems that can be seen now, by a key that stays the same for as long as each lasts.
using Problems = std::map<std::string, Notice>;

/// What is wrong with the files that a person has put in the home.
struct FileProblems {
    std::string broken_edit;    // Why some settings on the disk are not in force, or "".
    std::vector<Notice> unused; // One for each file in queue/ that made no job.
};

Problems problems_of(const OpenWork& work, const Settings& settings, const FileProblems& files, Time now);

struct DueNotices {
    std::vector<Standing> standings; // In order of their keys.
    std::vector<Notice> notices;
};

/// Tells each problem once, when it has lasted long enough.
DueNotices due_notices(const std::vector<Standing>& known, const Problems& seen, const Settings& settings,
                       Time now);

} // namespace loops::notify
