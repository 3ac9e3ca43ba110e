#include "guest/memory_gauge.h"

#include "base/files.h"
#include "base/text.h"
#include "sandbox/processes.h"

#include <unistd.h>

namespace loops::guest {

void MemoryGauge::sample() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_) {
        return;
    }
    next_ = now + 1s;
    Bytes pages = 0;
    for (const pid_t pid : sandbox::descendants_of(getpid())) {
        const std::string text = read_file("/proc/" + std::to_string(pid) + "/statm").value_or("");
        // Shared pages are left out of the resident ones, because each process would count them again.
        if (const Strings counts = split(text, ' '); counts.size() > 2) {
            pages += std::stoull(counts[1]) - std::stoull(counts[2]);
        }
    }
    peak_ = std::max(peak_, pages * static_cast<Bytes>(getpagesize()));
}

} // namespace loops::guest
