#include "views/logs.h"

namespace loops::views {
namespace {

/// A live log gives one such piece at each call, because a sandbox can make it as large as it likes.
constexpr Bytes max_log_read = 64 * mib;

} // namespace

void LogReader::read(bool more_to_come, const std::function<void(const LogChunk&)>& take) {
    for (const Attempt& attempt : store_.attempts(card_)) {
        read_attempt(attempt, more_to_come, take);
    }
}

void LogReader::read_attempt(const Attempt& attempt, bool more_to_come,
                             const std::function<void(const LogChunk&)>& take) {
    if (exhausted_.contains(attempt.id)) {
        return;
    }
    for (const attempts::LogStream stream :
         {attempts::LogStream::setup, attempts::LogStream::out, attempts::LogStream::err}) {
        Bytes& position = positions_[{attempt.id, stream}];
        for (bool goes_on = true; goes_on;) {
            attempts::LogPiece piece = attempts::read_log(
                store_, attempt, {stream, form_, position, max_log_read, more_to_come || !attempt.is_live()});
            goes_on = !attempt.is_live() && !piece.done && piece.next > position;
            position = std::max(position, piece.next);
            if (!piece.text.empty()) {
                take({attempt.id, attempt.card(), attempt.label(), stream, std::move(piece.text)});
            }
        }
    }
    if (attempt.state == AttemptState::closed) {
        exhausted_.insert(attempt.id);
    }
}

bool LogReader::card_has_stopped() {
    const auto job = store_.board().job(card_.job);
    const auto task = store_.board().task(card_.task);
    return !job || is_finished(job->state) || job->state == JobState::blocked ||
           (task && (is_finished(*task) || needs_person(*task)));
}

} // namespace loops::views
