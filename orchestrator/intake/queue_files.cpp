#include "intake/queue_files.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>

namespace loops::intake {
namespace {

Time file_time(const fs::path& file, timespec stat::* which) {
    struct stat status{};
    lstat(file.c_str(), &status);
    return Time((status.*which).tv_sec * 1s + (status.*which).tv_nsec / 1'000'000 * 1ms);
}

} // namespace

Time moved_at(const fs::path& file) { return file_time(file, &stat::st_ctim); }

bool is_scratch_name(const std::string& name) {
    return one_of(name.front(), '.', '#', '~') || name.ends_with('~') || name.ends_with(".swp");
}

bool is_spec_name(const std::string& name) { return formats::spec_format(name) && !is_scratch_name(name); }

/// The kernel refuses a read lease while any process has the file open for writing.
bool is_open_for_writing(const fs::path& path) {
    const auto file = open_regular(path, Links::refuse);
    // A writer that comes during the lease raises this signal, which is ignored. The usual one would end the
    // daemon.
    return file && fcntl(file->get(), F_SETSIG, SIGURG) == 0 &&
           fcntl(file->get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

/// A time in the future was set by a copy that has finished, and must not make the file wait.
Time written_at(const fs::path& file) {
    const Time written = file_time(file, &stat::st_mtim);
    return written > moved_at(file) ? Time{} : written;
}

Result<std::string> queued_text(const fs::path& file) {
    if (std::error_code ignored; !fs::is_regular_file(fs::symlink_status(file, ignored))) {
        return bad_input("this is a link, a folder or a special file; put the spec itself in queue/");
    }
    return read_file(file, max_spec_size, Links::refuse);
}

Result<Spec> queued_spec(const fs::path& file) {
    const auto text = queued_text(file);
    return text ? formats::parse_spec(*text, formats::spec_format(file)) : text.error();
}

} // namespace loops::intake
