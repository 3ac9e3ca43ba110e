#include "guest/agent/shell.h"

#include "base/ids.h"
#include "base/process.h"
#include "base/script.h"

#include <thread>

namespace loops::guest::agent {
namespace {

// Output goes to a file, because a background server would die of writing to a closed pipe.
// Descriptor 9 keeps the pipe of `run_command` open, so that it sleeps until the script ends.
constexpr const char* launcher = R"(exec 9>&1 >>"$1" 2>&1 </dev/null
exec "$2" -c "$3")";

Bytes size_so_far(const fs::path& log) {
    std::error_code missing;
    const Bytes size = fs::file_size(log, missing);
    return missing ? 0 : size;
}

void watch_output(const std::stop_token& ended, const ShellCommand& command, const fs::path& log,
                  const std::stop_source& flooded) {
    constexpr Duration step = 50ms;
    for (Duration ran = step; sleep_unless_stopped(step, ended); ran += step) {
        if (size_so_far(log) > command.flood) {
            std::stop_source(flooded).request_stop();
        }
        if (command.each_minute && ran % 1min == 0ms) {
            command.each_minute();
        }
    }
}

/// Keeps the file only if the text was cut and the model may want to search the rest.
std::string collect_output(const fs::path& log, const ShellCommand& command) {
    const auto file = open_regular(log);
    if (!file) {
        return "";
    }
    const Bytes size = size_so_far(log);
    const bool cut = size > command.text_limit;
    const bool keep = cut && size <= command.flood;
    std::string text = read_up_to(file->get(), cut ? command.text_limit / 3 : size);
    if (cut) {
        const std::string end = read_tail(log, command.text_limit - text.size());
        text += "\n[... " + size_text(size - command.text_limit) + " left out" +
                (keep ? "; all of it is in " + log.string() : "") + " ...]\n" + end;
    }
    if (!keep) {
        std::error_code ignored;
        fs::remove(log, ignored);
    }
    return printable(text);
}

} // namespace

ShellOutcome run_shell(const ShellCommand& command) {
    if (has(command.script, '\0')) {
        return {false, "A command cannot hold a NUL byte."};
    }
    const fs::path log = fs::temp_directory_path() / ("loops-output-" + random_id(10));
    const std::stop_source flooded;
    const auto finished = [&] {
        const std::jthread watcher(
            [&](const std::stop_token& ended) { watch_output(ended, command, log, flooded); });

        return run_command(
            {.argv = {"sh", "-c", launcher, "sh", log.string(), project_shell(), command.script},
             .folder = command.folder,
             .timeout = command.timeout,
             .stop = flooded.get_token()});
    }();
    if (!finished) {
        return {false, finished.error().message()};
    }

    std::string report = collect_output(log, command) + finished->err;
    report += report.empty() || report.ends_with('\n') ? "" : "\n";
    if (finished->timed_out) {
        report += flooded.stop_requested()
                      ? "[stopped: it printed more than " + size_text(command.flood) + "]"
                      : "[stopped: it was still running after " + duration_text(command.timeout) + "]";
    } else if (finished->exit_code != 0) {
        report += "[exit code " + std::to_string(finished->exit_code) + "]";
    } else if (trim(report).empty()) {
        report = "[no output]";
    }
    return {finished->succeeded(), report};
}

} // namespace loops::guest::agent
