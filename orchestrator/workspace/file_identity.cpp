#include "workspace/file_identity.h"

#include "git/lfs.h"
#include "sandbox/tree.h"

namespace loops::workspace {
namespace {

constexpr Bytes disk_page = 4 * kib; // The kernel writes files out in these.

} // namespace

bool is_older(const struct stat& status, const timespec& time) {
    return std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) < std::pair(time.tv_sec, time.tv_nsec);
}

bool may_be_rest_of(Bytes size, Bytes whole) { return size < whole && size % disk_page == 0; }

bool looks_cut_short(const fs::path& file) {
    const Fd content = open_regular(file, Links::refuse).value();
    std::string last;
    for (std::string page; !(page = read_up_to(content.get(), disk_page)).empty(); last = page) {
        if (page.find_first_not_of('\0') == std::string::npos) {
            return true;
        }
    }
    return last.size() == disk_page || last.ends_with('\0');
}

bool is_untouched(const git::Entry& entry, const struct stat& status, const timespec& until) {
    // The inode tells of a moved folder.
    return entry.inode == static_cast<std::uint32_t>(status.st_ino) && is_older(status, until) &&
           (entry.size == static_cast<std::uint32_t>(status.st_size) ||
            may_be_rest_of(static_cast<Bytes>(status.st_size), entry.size));
}

bool holds_entry(const fs::path& file, mode_t mode, const git::Entry& entry,
                 const git::Repository& repository, const git::Index& index) {
    if (S_ISLNK(mode)) {
        return entry.mode == git::FileMode::link && fs::read_symlink(file) == repository.blob(entry.id);
    }
    if (!S_ISREG(mode) ||
        entry.mode != ((mode & S_IXUSR) != 0 ? git::FileMode::executable : git::FileMode::plain)) {
        return false;
    }
    if (git::hash_file(file) == entry.id) {
        return true;
    }
    if (const auto pointer = git::lfs_pointer_in(repository, entry.id)) {
        return sandbox::have_same_bytes(file, git::LfsStore(repository.mirror()).path(*pointer));
    }
    const auto content = read_file(file, 8 * mib, Links::refuse);
    return content && *content == index.for_workspace(entry.path, repository.blob(entry.id));
}

} // namespace loops::workspace
