#pragma once

#include "base/files.h"

#include <csignal>
#include <initializer_list>

namespace loops::inline base {

/// Holds back the signals that end a program, so that a terminal can be restored first. One that has
/// come takes its course when this object goes.
class HeldSignals {
public:
    HeldSignals(std::initializer_list<int> others = {});
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals();

    /// Readable while one is held.
    [[nodiscard]] int fd() const { return fd_.get(); }
    [[nodiscard]] static bool must_end();
    /// Whether one of the `others` had come. It is then forgotten.
    static bool take(int signal);

private:
    sigset_t earlier_{};
    Fd fd_;
};

} // namespace loops::inline base
