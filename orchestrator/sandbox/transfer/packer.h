#pragma once

#include "base/files.h"

#include <functional>
#include <map>
#include <vector>

namespace loops::sandbox {

/// A folder that is kept alike on both sides.
struct Part {
    enum class Writing : std::uint8_t {
        replaces,
        adds_to_logs, // A file named *.log that has only grown is sent from where it was.
        in_place,     // Each file keeps its inode, because it is mounted.
    };

    std::string name;
    fs::path folder;
    Writing writing = Writing::replaces;
    /// If set, only these of its files are sent or removed. It is given the path within the part.
    std::function<bool(std::string_view)> takes;
    /// The other side acts on this file, so it goes after all others.
    std::string last;
};
using Parts = std::vector<Part>;

/// Makes parcels of what has changed since the last one that arrived. The folders may change meanwhile.
class Packer {
public:
    /// False, with no file written, if nothing has changed.
    bool pack(const Parts& parts, const fs::path& parcel);

    /// The parcel that was packed last has been applied.
    void acknowledge();

    /// The other side has this part as it is now.
    void assume_sent(const Part& part);

    /// Changes whenever its file does. Unlike the time of modification, a program cannot put it back.
    struct Stamp {
        std::uint32_t mode = 0;
        std::uint32_t tail = 0; // Of a log: the checksum of its last bytes.
        Bytes size = 0;
        std::uint64_t inode = 0;
        std::chrono::nanoseconds changed{};
    };
    using Manifest = std::map<std::string, Stamp>; // By the path within the part.

private:
    std::map<std::string, Manifest> sent_;
    std::map<std::string, Manifest> packed_;
};

} // namespace loops::sandbox
