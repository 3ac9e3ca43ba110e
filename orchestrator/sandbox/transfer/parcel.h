#pragma once

// A parcel is a gzip file of changes to some folders. Applying one twice does no harm. It is not a tar,
// because the static guest has no libarchive, and a tar can neither remove a file nor add to one. Both ends
// are the same build, so numbers are written as the machine has them.

#include "base/files.h"

#include <memory>

struct gzFile_s; // NOLINT(readability-identifier-naming): the name is zlib's.

namespace loops::sandbox {

enum class ChangeKind : std::uint8_t {
    folder,
    file,     // Its content follows.
    in_place, // The same, from `offset` on, into the file that is there.
    link,     // Its target follows.
    pipe,
    removal,
    folder_time, // Of a part's own folder, which is all that a parcel may change of it.
    end,
};

struct Change {
    ChangeKind kind = ChangeKind::end;
    std::string path; // It begins with the name of a part.
    std::uint32_t mode = 0;
    std::chrono::nanoseconds time{};
    Bytes offset = 0;
};

constexpr Bytes parcel_piece = 64 * kib;

/// A file comes as a row of these.
struct Content {
    Bytes hole = 0;    // So many zeros come first.
    std::string bytes; // At most `parcel_piece`.

    [[nodiscard]] bool is_end() const { return hole == 0 && bytes.empty(); }
};

/// Every call throws on failure.
class ParcelFile {
public:
    enum class Use : std::uint8_t { read, write };
    ParcelFile(const fs::path& path, Use use);

    void put(const Change& change);
    void put(const Content& content);
    void put(std::string_view piece);
    /// Ends one that is being written.
    void finish();

    Change next_change();
    Content next_content();
    std::string next_piece();

private:
    void write(const void* data, std::size_t size);
    void read(void* data, std::size_t size);

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// CRC-32, going on from `so_far`.
std::uint32_t checksum_of(std::string_view bytes, std::uint32_t so_far = 0);
std::uint32_t checksum_of_file(const fs::path& path);

} // namespace loops::sandbox
