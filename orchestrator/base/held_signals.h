#pragma once

#include "base/files.h"

#include <csignal>
#include <initializer_list>

namespace loops::inline base {

/// Holds back the signals that end a program, so that a terminal can be restored first. A signal that
/// arrives meanwhile is delivered when this object is destroyed.
class HeldSignals {
public:
    HeldSignals(std::initializer_list<int> others = {});
    HeldSignals(const HeldSignals&) = delete;
    HeldSignals& operator=(const HeldSignals&) = delete;
    ~HeldSignals();

    /// Readable while a signal is waiting.
    [[nodiscard]] int fd() const { return fd_.get(); }
    [[nodiscard]] static bool must_end();
    /// Whether `signal`, one of the `others`, has arrived. Asking clears it.
    static bool take(int signal);

private:
    sigset_t earlier_{};
    Fd fd_;
};

} // namespace loops::inline base
