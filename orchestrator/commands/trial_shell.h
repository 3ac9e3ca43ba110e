#pragma once

#include "sandbox/launch.h"

namespace loops::commands {

/// Made in /task/out once `setup` has passed, which tells whose fault a timeout or a kill was.
constexpr const char* past_setup_mark = "past-setup";

/// A person's input and output.
struct Console {
    int input = 0;
    int output = 1;
};

/// Joins a console to a shell that is a sandbox's command, by two named pipes, so that it works on every
/// runtime and the shell has all that `setup` exported and started.
class TrialShell {
public:
    /// Changes the folder's launch to run the shell, also after a `setup` that fails.
    TrialShell(const sandbox::Folder& folder, Console console);
    TrialShell(const TrialShell&) = delete;
    TrialShell& operator=(const TrialShell&) = delete;
    /// Gives the terminal its modes back.
    ~TrialShell();

    /// Passes bytes both ways for about that long.
    void relay(Duration period);

private:
    void connect();
    void take_input();

    struct Modes;
    Console console_;
    fs::path control_;
    Fd from_shell_;
    Fd to_shell_;
    bool connected_ = false;
    std::string unsent_;
    std::unique_ptr<Modes> modes_;
};

} // namespace loops::commands
