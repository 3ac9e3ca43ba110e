#include "commands/logs.h"

namespace loops::commands {
namespace {

/// A live log gives one such piece at each call, because a sandbox can make it as large as it likes.
constexpr Bytes max_log_read = 64 * mib;

} // namespace

void LogReader::read(bool more_to_come, const std::function<void(const LogChunk&)>& take) {
    for (const Attempt& attempt : desk_.attempts(card_)) {
        read_attempt(attempt, more_to_come, take);
    }
}

void LogReader::read_attempt(const Attempt& attempt, bool more_to_come,
                             const std::function<void(const LogChunk&)>& take) {
    if (exhausted_.contains(attempt.id)) {
        return;
    }
    for (const LogStream stream : {LogStream::setup, LogStream::out, LogStream::err}) {
        Bytes& position = positions_[{attempt.id, stream}];
        for (bool goes_on = true; goes_on;) {
            LogPiece piece = read_log(
                desk_, attempt, {stream, form_, position, max_log_read, more_to_come || !attempt.is_live()});
            goes_on = !attempt.is_live() && !piece.done && piece.next > position;
            position = std::max(position, piece.next);
            if (!piece.text.empty()) {
                take({attempt.id, CardId{attempt.job, attempt.task}.id(), attempt.label(), stream,
                      std::move(piece.text)});
            }
        }
    }
    if (attempt.state == AttemptState::closed) {
        exhausted_.insert(attempt.id);
    }
}

bool LogReader::card_has_stopped() {
    const auto job = desk_.board().job(card_.job);
    const auto task = desk_.board().task(card_.task);
    return !job || is_finished(job->state) || job->state == JobState::blocked ||
           (task && (is_finished(*task) || needs_person(*task)));
}

} // namespace loops::commands
