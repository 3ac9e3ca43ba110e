#include "web/streams.h"

#include "base/json.h"
#include "board/board.h"
#include "views/documents.h"

#include <fmt/core.h>

namespace loops::web {
namespace {

/// Commands write the board from other processes, so only the board can tell of a change.
constexpr Duration look_interval = 400ms;
constexpr Duration keep_alive_interval = 15s;
constexpr int moves_in_a_batch = 500;

std::string move_event(const HistoryEntry& entry) {
    const Json move{{"job", entry.job},
                    {"task", entry.task.empty() ? Json() : Json(entry.task)},
                    {"from", entry.from.empty() ? Json() : Json(entry.from)},
                    {"to", entry.to},
                    {"reason", entry.reason},
                    {"at", iso_time(entry.at)}};
    return fmt::format("event: move\nid: {}\ndata: {}\n\n", entry.serial,
                       json_text(views::masked_document(move)));
}

bool send_moves(board::Board& board, std::int64_t& cursor, const Send& send) {
    for (;;) {
        std::string text;
        for (const HistoryEntry& entry : board.history_after(cursor, moves_in_a_batch)) {
            text += move_event(entry);
            cursor = entry.serial;
        }
        if (text.empty() || !send(text)) {
            return text.empty();
        }
    }
}

} // namespace

void Streams::serve(const Home& home, std::optional<std::int64_t> cursor, bool follow, const Send& send) {
    const std::uint64_t ticket = follow ? admit() : 0;
    const auto served = guarded([&] {
        board::Board board(home.database());
        // A cursor can be ahead after a backup was restored.
        std::int64_t position = std::min(cursor.value_or(INT64_MAX), board.latest_history_serial());
        std::int64_t told = -1;
        SteadyTime quiet_since = steady_time();
        for (bool is_open = true; is_open; is_open = is_open && pause(ticket)) {
            if (const std::int64_t revision = board.revision(); std::exchange(told, revision) != revision) {
                is_open = send_moves(board, position, send) &&
                          send(fmt::format("event: change\ndata: {{\"revision\":{}}}\n\n", revision));
                quiet_since = steady_time();
            } else if (steady_time() - quiet_since >= keep_alive_interval) {
                is_open = send(":\n\n");
                quiet_since = steady_time();
            }
        }
    });
    const std::scoped_lock lock(mutex_);
    open_.erase(ticket);
    served.value();
}

void Streams::close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
}

std::uint64_t Streams::admit() {
    const std::scoped_lock lock(mutex_);
    if (open_.size() >= most_open) {
        open_.erase(open_.begin());
        changed_.notify_all();
    }
    open_.insert(++tickets_);
    return tickets_;
}

bool Streams::pause(std::uint64_t ticket) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, look_interval, [&] { return closed_ || !open_.contains(ticket); });
}

} // namespace loops::web
