#include "guest/capped_log.h"
#include "model/limits.h"

#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace loops::guest {

CappedLog::CappedLog(const fs::path& path, Bytes cap)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0644)), cap_(std::max(cap, kib)) {
    std::array<int, 2> ends{};
    if (!file_ || pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw system_failure("cannot write " + path.string());
    }
    reader_ = Fd(ends[0]);
    writer_ = Fd(ends[1]);
    fcntl(reader_.get(), F_SETFL, O_NONBLOCK);
}

bool CappedLog::drain() {
    const std::string chunk = read_up_to(reader_.get(), 1 * mib);
    if (!chunk.empty()) {
        append(masker_.feed(chunk));
    }
    return !chunk.empty();
}

void CappedLog::finish() {
    drain();
    append(masker_.finish());
}

void CappedLog::append(std::string_view text) {
    (void)write_all(file_.get(), text);
    size_ += text.size();
    seen_ += text.size();
    if (size_ > cap_) {
        drop_middle();
    }
}

// Each end keeps a quarter, which leaves room to grow: a byte is copied at most once.
void CappedLog::drop_middle() {
    const Bytes kept = cap_ / 4;
    lseek(file_.get(), -static_cast<off_t>(kept), SEEK_END);
    const std::string latest = read_up_to(file_.get(), kept);
    const std::string gap = "\n[" + std::to_string(seen_ - 2 * kept) + log_gap_ending + '\n';
    if (ftruncate(file_.get(), static_cast<off_t>(kept)) == 0) {
        (void)write_all(file_.get(), gap + latest);
        size_ = 2 * kept + gap.size();
    }
}

} // namespace loops::guest
