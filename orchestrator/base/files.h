#pragma once

#include "base/result.h"
#include "base/units.h"

#include <filesystem>
#include <string>
#include <string_view>

namespace loops::inline base {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Fd {
public:
    Fd() = default;
    explicit Fd(int fd) : fd_(fd) {}
    Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
    Fd& operator=(Fd&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }
    ~Fd();

    [[nodiscard]] int get() const { return fd_; }
    explicit operator bool() const { return fd_ >= 0; }

private:
    int fd_ = -1;
};

/// "`doing`: " and the text of `errno`.
Error system_failure(const std::string& doing);

enum class Links : std::uint8_t { follow, refuse };

/// Opens a regular file to read. Never blocks on a FIFO or opens a device.
/// Whatever a sandbox wrote must be opened with `Links::refuse`.
Result<Fd> open_regular(const fs::path& path, Links links = Links::follow);

/// The whole of a regular file. A file over `limit` is `bad_input`, and is not read.
Result<std::string> read_file(const fs::path& path, Bytes limit = 64 * mib, Links links = Links::follow);

/// Up to `size` bytes from the descriptor's position.
std::string read_up_to(int fd, Bytes size);

/// The last `size` bytes of a regular file, following no link; "" if there is none.
std::string read_tail(const fs::path& path, Bytes size);

Result<void> write_all(int fd, std::string_view bytes);
/// A file in memory, to be a child's stdin. Unlike a pipe, it cannot block a parent whose child never reads.
Fd memory_file(std::string_view content);

enum class Durability : std::uint8_t { cached, synced };

/// Replaces the file in one step, making its folder if need be. Throws on failure.
void write_file(const fs::path& path, std::string_view content, Durability durability = Durability::cached);

/// Makes renames and new entries in `folder` survive a power cut.
void sync_folder(const fs::path& folder);

/// Removes a tree whatever its modes and depth, following no link. A missing one is fine.
void remove_tree(const fs::path& path);

/// The disk space that a tree takes, following no link.
Bytes disk_usage(const fs::path& path);

/// The folder of the running program.
fs::path program_folder();

} // namespace loops::inline base
