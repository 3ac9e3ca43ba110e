#include "attempts/shell/trial_shell.h"

#include "base/secrets.h"
#include "sandbox/guest_side.h"

#include <fmt/core.h>

namespace loops::attempts {

constexpr const char* past_setup_mark = "past-setup";

void mark_end_of_setup(Assignment& assignment) {
    assignment.check = fmt::format(": >\"$LOOPS_TASK_DIR/out/{}\"; {}", past_setup_mark, assignment.check);
}

TrialMeasures measures_of(const Assignment& assignment) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    const auto record = sandbox::read_exit_record(folder).value_or(sandbox::ExitRecord{});
    return {record.peak_memory, record.setup_took,
            fs::exists(fs::symlink_status(folder.out() / past_setup_mark)),
            std::string(trim(tail(masked(printable(read_tail(folder.setup_log(), 12 * kib))), 6 * kib)))};
}

TrialShell::TrialShell(const Assignment& assignment, Console console)
    : ShellRelay(assignment.sandbox.folder.control(), console) {
    const sandbox::Folder& folder = assignment.sandbox.folder;
    sandbox::Launch launch = sandbox::read_launch(folder.control());
    const ShellScript parts = script(launch.places.control, launch.places.guest);
    launch.command = {
        "sh", "-c",
        fmt::format(
            R"({}; test -z "$LOOPS_SETUP_FAILED" && : >{} || )"
            R"({{ tail -n 40 "$LOOPS_SETUP_LOG"; echo "setup exited with code $LOOPS_SETUP_FAILED"; }}; )"
            "exec {}",
            parts.opening, shell_word((launch.places.out / past_setup_mark).string()), parts.shell)};
    launch.setup_failure = sandbox::SetupFailure::is_told_to_the_agent;
    launch.env.emplace("TERM", "xterm");
    sandbox::write_launch(folder, launch);
}

} // namespace loops::attempts
