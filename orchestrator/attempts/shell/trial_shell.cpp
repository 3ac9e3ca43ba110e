#include "attempts/shell/trial_shell.h"

#include "sandbox/guest_side.h"

#include <fmt/core.h>

namespace loops::attempts {

TrialShell::TrialShell(const sandbox::Folder& folder, Console console)
    : ShellRelay(folder.control(), console) {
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
