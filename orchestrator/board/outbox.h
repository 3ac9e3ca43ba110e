#pragma once

#include "board/board.h"

namespace loops::board {

enum class NoticeKind : std::uint8_t {
    blocked,
    gave_up,
    done,
    cancelled,
    cap_reached,
    provider_paused,
    held,
    reminder,
    broken_edit,
    rejected,    // A spec in queue/rejected/.
    passed_over, // A file in queue/ that is no spec.
    daily,
    test, // From `loops init`, straight to a new receiver.
};
constexpr auto enum_names(NoticeKind) {
    return names("blocked", "gave_up", "done", "cancelled", "cap_reached", "provider_paused", "held",
                 "reminder", "broken_edit", "rejected", "passed_over", "daily", "test");
}

/// Something that the owner is told.
struct Notice {
    NoticeKind kind = NoticeKind::blocked;
    JobId job;
    TaskId task;
    std::string title;
    Explanation why;
    Time at;
};

/// One receiver's copy of a notice.
struct Delivery {
    std::int64_t serial = 0;
    Notice notice;
    std::string failure; // Of the latest try.
};

/// A problem that lasts, and is told once however often it is seen.
struct Standing {
    std::string key;
    NoticeKind kind = NoticeKind::held;
    Explanation why;
    Time since;
    Time gone_at; // Unset while it is still seen.
    bool told = false;

    bool operator==(const Standing&) const = default;
};

/// The notices that have not been delivered. A receiver is known only by a hash.
class Outbox {
public:
    explicit Outbox(Board& board) : board_(board) {}

    void post(const std::string& receiver, const Notice& notice);
    /// The receiver's oldest.
    std::optional<Delivery> next(const std::string& receiver);
    void remove(std::int64_t serial);
    void note_failure(std::int64_t serial, const std::string& failure);
    Strings receivers();
    void drop_receiver(const std::string& receiver);

    /// In order of their keys.
    std::vector<Standing> standings();
    void replace_standings(const std::vector<Standing>& standings);

private:
    Board& board_;
};

} // namespace loops::board
