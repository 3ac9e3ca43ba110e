#pragma once

#include "model/common.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace loops::sandbox {

/// A thread for each watched sandbox. Destroying it ends the watches without telling of them.
class Watchers {
public:
    /// Calls `on_end` once `wait` has returned or thrown, unless the attempt is being watched already.
    void add(const AttemptId& attempt, std::function<void(const std::stop_token&)> wait,
             std::function<void()> on_end);

private:
    enum class Stage : std::uint8_t { waiting, telling, over };
    struct Watch {
        AttemptId attempt;
        std::atomic<Stage> stage = Stage::waiting;
        std::jthread thread;
    };

    std::mutex mutex_;
    std::list<Watch> watches_;
};

} // namespace loops::sandbox
