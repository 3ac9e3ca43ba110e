#pragma once

#include "base/clock.h"
#include "base/files.h"

#include <memory>

namespace loops::attempts {

/// A person's input and output.
struct Console {
    int input = 0;
    int output = 1;
};

/// Two commands for `sh` in the sandbox.
struct ShellScript {
    std::string opening; // Sends all further output to the console.
    std::string shell;   // Runs the shell, on a terminal if the console is one.
};

/// Joins a console to a shell in a sandbox by two named pipes, so that it works on every runtime.
class ShellRelay {
public:
    /// Makes the pipes in `folder`.
    ShellRelay(fs::path folder, Console console);
    ShellRelay(const ShellRelay&) = delete;
    ShellRelay& operator=(const ShellRelay&) = delete;
    /// Gives the terminal its modes back.
    ~ShellRelay();

    /// Takes the places of the pipes' folder and of the guest, as the sandbox sees them.
    [[nodiscard]] ShellScript script(const fs::path& folder, const fs::path& guest) const;

    /// Passes bytes both ways for about that long.
    void relay(Duration period);

    [[nodiscard]] bool is_connected() const { return connected_; }
    [[nodiscard]] bool has_ended() const { return !from_shell_; }

private:
    void connect();
    void give_output();
    void take_input();

    struct Modes;
    Console console_;
    fs::path folder_;
    Fd from_shell_;
    Fd to_shell_;
    bool connected_ = false;
    std::string unsent_;
    std::unique_ptr<Modes> modes_;
};

} // namespace loops::attempts
