#pragma once

// What attempts were given and what they wrote, printable and masked. These throw on failure.

#include "store/store.h"

namespace loops::attempts {

enum class LogStream : std::uint8_t { setup, out, err };
constexpr auto enum_names(LogStream) { return names("setup", "stdout", "stderr"); }

/// How a preset's event stream is given.
enum class LogForm : std::uint8_t { transcript, raw };

struct LogPiece {
    std::string text;
    Bytes next = 0; // The offset after it.
    Bytes size = 0; // Of the file.
    bool done = false;
};

struct LogRequest {
    LogStream stream = LogStream::out;
    LogForm form = LogForm::transcript;
    Bytes offset = 0;
    Bytes size = 1 * mib;
    bool whole_lines = true; // This keeps a character or a secret from being cut in two.
};

/// A line is cut only at the end of the log, or if it fills the piece or 1 MiB.
LogPiece read_log(Store& store, const Attempt& attempt, const LogRequest& request);

/// The folder in which a live attempt's logs grow, for a watch.
fs::path live_logs(const Home& home, const Attempt& attempt);

/// context.json or prompt.md; "" if it had none.
std::string given_file(const Home& home, const Attempt& attempt, const std::string& name);

struct LogMatch {
    const Attempt* attempt = nullptr;
    LogStream stream = LogStream::out;
    std::size_t line = 0;
    std::string text;
};

struct LogMatches {
    std::vector<LogMatch> matches;
    bool truncated = false;
};

/// The lines that hold `text` in any letter case, last first. It reads a bounded amount.
LogMatches search_logs(Store& store, const std::vector<Attempt>& attempts, std::string_view text,
                       std::size_t limit);

} // namespace loops::attempts
