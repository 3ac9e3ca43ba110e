#include "commands/logs.h"

#include "base/secrets.h"
#include "formats/agent_output.h"
#include "sandbox/launch.h"

#include <unistd.h>

namespace loops::commands {
namespace {

/// A sandbox can make its log as large as its disk.
constexpr Bytes max_log_read = 64 * mib;
constexpr Bytes max_kept_line = 1 * mib;

fs::path live_log(const sandbox::Folder& folder, LogStream stream) {
    return stream == LogStream::setup ? folder.setup_log()
           : stream == LogStream::out ? folder.stdout_log()
                                      : folder.stderr_log();
}

} // namespace

std::string LogReader::next_text(const Attempt& attempt, LogStream stream, bool whole_lines) {
    const Home& home = desk_.home();
    const fs::path live = live_log({home.attempts() / attempt.id}, stream);
    const auto file =
        open_regular(attempt.is_live() ? live : home.results(attempt) / live.filename(), Links::refuse);
    Bytes& position = positions_[{attempt.id, stream}];
    if (!file || lseek(file->get(), static_cast<off_t>(position), SEEK_SET) < 0) {
        return {};
    }
    std::string text = read_up_to(file->get(), max_log_read);
    if (const std::size_t lines = text.rfind('\n') + 1; whole_lines && text.size() - lines < max_kept_line) {
        text.resize(lines);
    }
    position += text.size();
    const Config& config = desk_.lenient_config();
    const Preset* preset = config.preset_of(config.role(attempt.role));
    if (preset != nullptr && stream == LogStream::out && form_ == LogForm::transcript) {
        return masked(formats::transcript_of(*preset, text));
    }
    return text;
}

void LogReader::read(bool more_to_come, const std::function<void(const LogChunk&)>& take) {
    board::Board& board = desk_.board();
    for (const Attempt& attempt :
         card_.task.empty() ? board.all_attempts(card_.job) : board.attempts(card_.job, card_.task)) {
        read_attempt(attempt, more_to_come, take);
    }
}

void LogReader::read_attempt(const Attempt& attempt, bool more_to_come,
                             const std::function<void(const LogChunk&)>& take) {
    if (exhausted_.contains(attempt.id)) {
        return;
    }
    for (const LogStream stream : {LogStream::setup, LogStream::out, LogStream::err}) {
        if (auto text = next_text(attempt, stream, more_to_come && attempt.is_live()); !text.empty()) {
            take({attempt.id, attempt.task.empty() ? attempt.job : attempt.task, attempt.label(), stream,
                  std::move(text)});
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
