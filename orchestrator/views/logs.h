#pragma once

#include "attempts/logs.h"

#include <set>

namespace loops::views {

struct LogChunk {
    AttemptId attempt;
    std::string card;  // The id of its task, or of the job for one of its own checks.
    std::string label; // "agent-2".
    attempts::LogStream stream = attempts::LogStream::out;
    std::string text;
};

/// Reads the logs of a task's attempts, or of all of a job's, a little further at each call.
class LogReader {
public:
    LogReader(Store& store, CardId card, attempts::LogForm form = attempts::LogForm::transcript)
        : store_(store), card_(std::move(card)), form_(form) {}

    /// Hands over what is new, oldest attempt first. While `more_to_come`, an unfinished line is kept
    /// for the next call.
    void read(bool more_to_come, const std::function<void(const LogChunk&)>& take);

    /// The same, for one attempt.
    void read_attempt(const Attempt& attempt, bool more_to_come,
                      const std::function<void(const LogChunk&)>& take);

    /// Whether the card has finished or waits for a person.
    bool card_has_stopped();

private:
    Store& store_;
    CardId card_;
    attempts::LogForm form_;
    std::map<std::pair<AttemptId, attempts::LogStream>, Bytes> positions_;
    std::set<AttemptId> exhausted_;
};

} // namespace loops::views
