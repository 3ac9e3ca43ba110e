#include "base/log.h"

#include "base/files.h"
#include "base/secrets.h"

#include <atomic>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::inline base {
namespace {

std::atomic<bool> info_silenced = false;

void log_line(std::string_view level, std::string_view message) {
    const std::string text = one_line(masked(std::string(message)), 2000);
    // A log that cannot be written has nowhere to say so.
    (void)write_all(STDERR_FILENO, fmt::format("{} {}{}\n", iso_time(wall_time()), level, text));
}

} // namespace

void log_info(std::string_view message) {
    if (!info_silenced) {
        log_line("", message);
    }
}

void log_warning(std::string_view message) { log_line("warning: ", message); }

void silence_info() { info_silenced = true; }

} // namespace loops::inline base
