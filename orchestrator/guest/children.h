#pragma once

#include "base/process.h"

#include <array>
#include <functional>
#include <optional>

namespace loops::guest {

/// The guest's process tree: it adopts every orphan below it, and takes its own signals by descriptor.
/// The process must have only one thread.
class Children {
public:
    Children();

    /// Starts the child whose exit counts, in a session of its own. The program is looked up in `env`'s PATH.
    void start(Strings argv, const Environment& env, const fs::path& folder,
               const std::array<int, 3>& streams);

    /// Starts a child whose exit does not count, with `stream` for its input and output.
    static void start_aside(Strings argv, const Environment& env, const fs::path& folder, int stream);

    /// Readable when `attend` has something to do.
    [[nodiscard]] int signals() const { return signals_.get(); }

    /// Takes the signals and reaps. False once there is no descendant.
    bool attend();

    /// The exit code of the child that was started last.
    [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }
    [[nodiscard]] bool told_to_stop() const { return told_to_stop_; }

    /// Asks every descendant to end, and after `patience` kills it. `pause` waits for a moment.
    void end_all(Duration patience, const std::function<void()>& pause);

private:
    Fd signals_;
    pid_t child_ = 0;
    std::optional<int> exit_code_;
    bool told_to_stop_ = false;
};

} // namespace loops::guest
