#pragma once

#include "sandbox/launch.h"

namespace loops::guest {

/// Watches a launch's `timeout`, `idle` and `grace`. Its time runs from when it is made.
class Watchdog {
public:
    explicit Watchdog(const sandbox::Launch& launch);

    [[nodiscard]] Duration elapsed() const;
    /// When what is running will be stopped.
    [[nodiscard]] Time deadline() const;

    /// Lets the time run from now.
    void restart() { last_life_ = started_ = Steady::now(); }
    void begin_command();
    [[nodiscard]] bool in_command() const { return in_command_; }

    /// There was output or traffic.
    void note_life() { last_life_ = Steady::now(); }

    /// The limit that has been reached, if any.
    std::optional<sandbox::Ending> check();

private:
    using Steady = std::chrono::steady_clock;

    bool has_lingered();
    bool is_silent_after_final_event();
    bool is_idle();

    const sandbox::Launch& launch_;
    Steady::time_point started_ = Steady::now();
    Duration allowed_; // Counts from `started_`.
    bool in_command_ = false;
    Steady::time_point last_life_ = started_;
    Steady::time_point silence_read_;
    ClockWatch clock_;
    std::optional<Steady::time_point> result_seen_;
};

} // namespace loops::guest
