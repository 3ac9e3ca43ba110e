#include "attempts/shell/shell.h"

#include "attempts/folders.h"
#include "base/held_signals.h"
#include "base/ids.h"
#include "sandbox/guest_side.h"
#include "sandbox/visits.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

constexpr Duration longest_wait_for_shell = 30s;
/// From a pod, the file with the exit code comes a moment after the last output.
constexpr Duration longest_wait_for_code = 3s;

int run_shell(const sandbox::Folder& folder, const fs::path& visit, Console console) {
    const sandbox::Places places = sandbox::read_launch(folder.control()).places;
    const std::string code_file = "shell-" + visit.filename().string();
    fs::create_directory(folder.control() / visit);
    fs::permissions(folder.control() / visit, fs::perms::others_read | fs::perms::others_exec,
                    fs::perm_options::add);
    ShellRelay relay(folder.control() / visit, console);
    const ShellScript script = relay.script(places.control / visit, places.guest);
    write_file(folder.control() / visit / sandbox::visit_script,
               fmt::format("{}; export TERM=\"${{TERM:-xterm}}\"; {}; echo $? >{}\n", script.opening,
                           script.shell, shell_word((places.run / code_file).string())));
    fs::permissions(folder.control() / visit / sandbox::visit_script, fs::perms::others_read,
                    fs::perm_options::add);

    const auto give_up_at = std::chrono::steady_clock::now() + longest_wait_for_shell;
    SteadyTime heard_at = steady_time();
    std::string code;
    while (code.empty() && !HeldSignals::must_end()) {
        heard_at = relay.has_ended() ? heard_at : steady_time();
        const bool gone = steady_time() - heard_at > longest_wait_for_code || !fs::exists(folder.control());
        code = read_tail(folder.run() / code_file, 4);
        if (gone && code.empty()) {
            throw Error("the sandbox has ended");
        }
        if (!relay.is_connected() && std::chrono::steady_clock::now() > give_up_at) {
            throw Error("the sandbox did not start a shell");
        }
        relay.relay(50ms);
    }
    return static_cast<int>(std::strtol(code.c_str(), nullptr, 10));
}

} // namespace

Attempt running_attempt(Store& store, std::string_view card) {
    const CardId found = store.find(card);
    std::vector<Attempt> running = store.board().open_attempts();
    std::erase_if(running, [&](const Attempt& attempt) {
        return attempt.state != AttemptState::running || !one_of(found.id(), attempt.job, attempt.task) ||
               sandbox::read_exit_record(folder_of(store.home(), attempt.id));
    });
    if (running.empty()) {
        throw bad_input(fmt::format("{} has no running sandbox", found.id()));
    }
    if (running.size() > 1) {
        Strings tasks;
        std::ranges::transform(running, std::back_inserter(tasks), &Attempt::task);
        throw bad_input(
            fmt::format("{} has several sandboxes: name one of {}", found.id(), join(tasks, ", ")));
    }
    return running.front();
}

int open_shell(const Home& home, const Attempt& attempt, Console console) {
    const HeldSignals signals;
    const sandbox::Folder folder = folder_of(home, attempt.id);
    const fs::path visit = std::string(sandbox::visit_prefix) + random_id();
    auto code = guarded([&] { return run_shell(folder, visit, console); });
    (void)guarded([&] { remove_tree(folder.control() / visit); });
    return code.value();
}

} // namespace loops::attempts
