#pragma once

// What the owner is told, and when. These only decide.

#include "board/outbox.h"
#include "model/settings.h"

namespace loops::notify {

using board::Notice;
using board::NoticeKind;
using board::Standing;

/// The notice for one move, if it deserves one. `job` and `task` are the cards as they are now.
std::optional<Notice> notice_of(const HistoryEntry& move, const Job& job, const std::optional<Task>& task);

/// The troubles that can be seen now, by a key that stays the same for as long as each lasts.
using Troubles = std::map<std::string, Notice>;

/// `broken_edit` is why the settings on the disk are not in force, or "".
Troubles troubles_of(const OpenWork& work, const Settings& settings, const std::string& broken_edit,
                     Time now);

struct Reckoning {
    std::vector<Standing> standings; // In order of their keys.
    std::vector<Notice> notices;
};

/// Tells each trouble once, when it has lasted long enough.
Reckoning reckon(const std::vector<Standing>& known, const Troubles& seen, const Settings& settings,
                 Time now);

} // namespace loops::notify
