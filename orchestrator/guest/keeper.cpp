#include "guest/verbs.h"

#include "base/enums.h"
#include "guest/children.h"
#include "sandbox/processes.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

namespace loops::guest {
namespace {

Fd open_to_append(const fs::path& path) {
    Fd file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0660));
    if (!file) {
        throw system_failure("cannot write " + path.string());
    }
    return file;
}

bool is_blank_once_locked(const Fd& file) {
    flock(file.get(), LOCK_EX);
    return lseek(file.get(), 0, SEEK_END) == 0;
}

Environment clean_environment() {
    Environment env = own_environment();
    std::erase_if(env, [](const auto& entry) {
        return !one_of(entry.first, "PATH", "LANG", "LANGUAGE", "TZ") && !entry.first.starts_with("LC_");
    });
    return env;
}

int keep_to_the_end(Children& children, const Strings& program) {
    children.start(program, clean_environment(), "/", {0, 1, 2});
    const auto pause = [&](int milliseconds) {
        pollfd wait{children.signals(), POLLIN, 0};
        poll(&wait, 1, milliseconds);
    };
    while (children.attend() && !children.exit_code() && !children.told_to_stop()) {
        pause(-1);
    }
    // The keeper waits longer than the guest does, so that the guest can write its record.
    children.end_all(children.told_to_stop() ? 6s : 0s, [&] { pause(10); });
    return children.exit_code().value_or(137);
}

} // namespace

void keep(const fs::path& record, const fs::path& log, const Strings& program) {
    Fd file = open_to_append(record);
    if (!is_blank_once_locked(file)) {
        return;
    }
    const Fd output = open_to_append(log);
    const pid_t keeper = fork();
    if (keeper < 0) {
        throw system_failure("cannot start a process");
    }
    if (keeper > 0) {
        write_all(file.get(), sandbox::process_identity(keeper) + '\n').value();
        return;
    }
    setsid();
    Children children;
    dup2(Fd(open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    // Nothing runs until the record names the keeper, or nobody could find it again.
    file = open_to_append(record);
    if (!is_blank_once_locked(file)) {
        flock(file.get(), LOCK_UN);
        write_all(file.get(), std::to_string(keep_to_the_end(children, program)) + '\n').value();
    }
}

} // namespace loops::guest
