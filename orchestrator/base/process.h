#pragma once

#include "base/files.h"
#include "base/text.h"

#include <functional>
#include <map>
#include <stop_token>

namespace loops::inline base {

using Environment = std::map<std::string, std::string>;

/// Leaves out systemd's variables, with which a child could report in the daemon's name.
Environment own_environment();

struct Command {
    Strings argv;    // Looked up in PATH; no shell is involved.
    Environment env; // Laid over this process's own.
    fs::path folder;
    std::string input;
    Duration timeout = 60s;
    Bytes output_limit = 1 * mib; // Of each stream; the end is kept.
    std::stop_token stop;
    /// If set, it is given stdout piece by piece, and none is kept. It must not throw.
    std::function<void(std::string_view)> on_output;
};

struct Finished {
    int exit_code = 0; // 128 + N after signal N.
    bool timed_out = false;
    std::string out;
    std::string err;

    [[nodiscard]] bool succeeded() const { return exit_code == 0 && !timed_out; }
};

/// Runs a program in a session of its own, so that it has no terminal to prompt on. At the
/// deadline or on `stop`, the whole session is ended. Fails only if it cannot be started.
Result<Finished> run_command(const Command& command);

/// The null-terminated array that the exec functions take. It points into `words`.
std::vector<char*> c_array(Strings& words);

/// "NAME=value" for each entry.
Strings assignments(const Environment& env);

/// The exit code that a shell would report for a `waitpid` status.
int exit_code_of(int status);

} // namespace loops::inline base
