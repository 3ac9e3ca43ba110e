#pragma once

#include "base/files.h"
#include "base/secrets.h"

namespace loops::guest {

/// A pipe that empties into a file. At the cap the file's middle goes, so it always holds the head
/// and the latest output. A full disk loses output and stops nothing.
class CappedLog {
public:
    CappedLog(const fs::path& path, Bytes cap);

    [[nodiscard]] int writer() const { return writer_.get(); }
    [[nodiscard]] int reader() const { return reader_.get(); }

    /// Takes what is waiting, up to what the pipe can hold. False if there was nothing.
    bool drain();
    void finish();

private:
    void append(std::string_view text);
    void drop_middle();

    Fd file_;
    Fd reader_;
    Fd writer_;
    Bytes cap_;
    Bytes size_ = 0;
    Bytes seen_ = 0;
    StreamMasker masker_;
};

} // namespace loops::guest
