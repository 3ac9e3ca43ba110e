#pragma once

#include "base/units.h"

namespace loops::guest {

/// The most memory that this process's descendants have held together, as far as samples show. The
/// kernel's own figures give only the largest process, or count the page cache too.
class MemoryGauge {
public:
    /// May be called often: it looks once a second.
    void sample();
    [[nodiscard]] Bytes peak() const { return peak_; }

private:
    Bytes peak_ = 0;
    std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + 1s;
};

} // namespace loops::guest
