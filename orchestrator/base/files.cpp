#include "base/files.h"

#include "base/ids.h"

#include <array>
#include <cerrno>
#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <memory>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace loops::inline base {
namespace {

/// Empties one folder of files, and moves its subfolders up into `top`. Flattening in this way
/// copes with a tree deeper than any path or descriptor limit.
void flatten_folder(int top, const std::string& name, std::vector<std::string>& pending) {
    const int fd = openat(top, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    const auto close_listing = [](DIR* listing) { closedir(listing); };
    const std::unique_ptr<DIR, decltype(close_listing)> listing(fd < 0 ? nullptr : fdopendir(fd));
    if (!listing) {
        throw system_failure("cannot list " + name);
    }
    while (const dirent* entry = readdir(listing.get())) {
        std::string child = entry->d_name;
        if (child == "." || child == ".." || unlinkat(fd, child.c_str(), 0) == 0 || errno != EISDIR) {
            continue;
        }
        fchmodat(fd, child.c_str(), S_IRWXU, 0);
        const std::string moved = name == "." ? child : random_token();
        if (name == "." || renameat(fd, child.c_str(), top, moved.c_str()) == 0) {
            pending.push_back(moved);
        } else if (unlinkat(fd, child.c_str(), AT_REMOVEDIR) != 0) {
            throw system_failure("cannot remove " + child);
        }
    }
}

} // namespace

Fd::~Fd() {
    if (fd_ >= 0) {
        close(fd_);
    }
}

Error system_failure(const std::string& doing) {
    return Error(doing + ": " + std::generic_category().message(errno));
}

Result<Fd> open_regular(const fs::path& path, Links links) {
    const int flags = O_CLOEXEC | (links == Links::refuse ? O_NOFOLLOW : 0);
    const Fd place(open(path.c_str(), O_PATH | flags));
    struct stat status{};
    if (!place || fstat(place.get(), &status) != 0) {
        return system_failure("cannot read " + path.string());
    }
    if (!S_ISREG(status.st_mode)) {
        return bad_input(path.string() + " is not a regular file");
    }
    Fd file(open(path.c_str(), O_RDONLY | O_NONBLOCK | flags));
    if (!file) {
        return system_failure("cannot read " + path.string());
    }
    return file;
}

std::string read_up_to(int fd, Bytes size) {
    std::string content;
    std::array<char, 32 * kib> buffer;
    while (content.size() < size) {
        const ssize_t count = read(fd, buffer.data(), std::min(buffer.size(), size - content.size()));
        if (count > 0) {
            content.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (count == 0 || errno == EAGAIN) {
            break;
        } else if (errno != EINTR) {
            throw system_failure("cannot read");
        }
    }
    return content;
}

Result<std::string> read_file(const fs::path& path, Bytes limit, Links links) {
    const auto file = open_regular(path, links);
    if (!file) {
        return file.error();
    }
    struct stat status{};
    if (fstat(file->get(), &status) == 0 && std::cmp_greater(status.st_size, limit)) {
        return bad_input(path.filename().string() + " is larger than the limit of " + size_text(limit));
    }
    return guarded([&] { return read_up_to(file->get(), limit); });
}

std::string read_tail(const fs::path& path, Bytes size) {
    const auto file = open_regular(path, Links::refuse);
    if (!file) {
        return {};
    }
    // On a shorter file the seek fails, which leaves the position at its start.
    lseek(file->get(), -static_cast<off_t>(size), SEEK_END);
    return read_up_to(file->get(), size);
}

Result<void> write_all(int fd, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(fd, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (errno != EINTR) {
            return system_failure("cannot write");
        }
    }
    return {};
}

Fd memory_file(std::string_view content) {
    Fd file(memfd_create("stdin", MFD_CLOEXEC));
    write_all(file.get(), content).value();
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

void write_file(const fs::path& path, std::string_view content, Durability durability) {
    const fs::path folder = fs::absolute(path).parent_path();
    fs::create_directories(folder);
    const fs::path draft = folder / (".draft-" + random_id());
    const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file || !write_all(file.get(), content) ||
        (durability == Durability::synced && fsync(file.get()) != 0) ||
        rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        unlink(draft.c_str());
        errno = cause;
        throw system_failure("cannot write " + path.string());
    }
    if (durability == Durability::synced) {
        sync_folder(folder);
    }
}

void sync_folder(const fs::path& folder) {
    const Fd handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!handle || fsync(handle.get()) != 0) {
        throw system_failure("cannot sync " + folder.string());
    }
}

void remove_tree(const fs::path& path) {
    if (!fs::is_directory(fs::symlink_status(path))) {
        fs::remove(path);
        return;
    }
    chmod(path.c_str(), S_IRWXU);
    const Fd top(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    std::vector<std::string> pending;
    flatten_folder(top.get(), ".", pending);
    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        flatten_folder(top.get(), name, pending);
        unlinkat(top.get(), name.c_str(), AT_REMOVEDIR);
    }
    fs::remove(path);
}

Bytes disk_usage(const fs::path& path) {
    std::string root = path.string();
    const std::array<char*, 2> roots{root.data(), nullptr};
    const auto close_walk = [](FTS* walk) { fts_close(walk); };
    const std::unique_ptr<FTS, decltype(close_walk)> walk(
        fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR, nullptr));
    Bytes total = 0;
    while (const FTSENT* entry = walk ? fts_read(walk.get()) : nullptr) {
        if (entry->fts_info == FTS_D) {
            total += static_cast<Bytes>(entry->fts_statp->st_blocks) * 512;
        } else if (entry->fts_info == FTS_F) {
            // Package managers link one file into many places.
            total += static_cast<Bytes>(entry->fts_statp->st_blocks) * 512 /
                     std::max<Bytes>(1, entry->fts_statp->st_nlink);
        }
    }
    return total;
}

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

} // namespace loops::inline base
