#pragma once

#include "base/files.h"

#include <cstdio>

namespace loops::cli {

/// While it lives, stdout goes through $LOOPS_PAGER, $PAGER or less, if stdout is a terminal.
class Pager {
public:
    Pager();
    Pager(const Pager&) = delete;
    Pager& operator=(const Pager&) = delete;
    /// Waits until the reader has left the pager.
    ~Pager();

private:
    std::FILE* pipe_ = nullptr;
    Fd terminal_;
};

} // namespace loops::cli
