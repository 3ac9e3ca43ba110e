#include "sandbox/transfer/packer.h"

#include "base/clock.h"
#include "sandbox/transfer/parcel.h"
#include "sandbox/transfer/tree_cursor.h"
#include "sandbox/tree.h"

#include <climits>
#include <fcntl.h>
#include <ranges>
#include <set>
#include <unistd.h>

namespace loops::sandbox {
namespace {

using Stamp = Packer::Stamp;
using Manifest = Packer::Manifest;

/// File times move with the kernel's tick, so a file that changed this lately could change again unseen.
constexpr Duration time_to_settle = 30ms;
constexpr Bytes log_tail_size = 4 * kib;
/// The other side has to name a path from its own root. No commit takes a new one of even half this length.
constexpr std::size_t longest_sent_path = 3 * kib;

std::chrono::nanoseconds since_epoch(const timespec& time) { return time.tv_sec * 1s + time.tv_nsec * 1ns; }

std::chrono::nanoseconds time_of(int folder, const std::string& name) {
    struct stat status{};
    fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
    return since_epoch(status.st_mtim);
}

Manifest manifest_of(const Part& part) {
    Manifest manifest;
    const std::string root = part.folder / ".";
    walk_tree(root, [&](std::string_view whole, const struct stat& status) {
        const mode_t mode = status.st_mode;
        if (whole.size() <= root.size() || whole.size() - root.size() > longest_sent_path) {
            return;
        }
        const std::string_view path = whole.substr(root.size() + 1);
        if (S_ISDIR(mode) || S_ISFIFO(mode)) {
            manifest.emplace(path, Stamp{.mode = mode});
        } else if ((S_ISREG(mode) || S_ISLNK(mode)) && (!part.takes || part.takes(path))) {
            manifest.emplace(path, Stamp{mode, 0, static_cast<Bytes>(status.st_size), status.st_ino,
                                         since_epoch(status.st_ctim)});
        }
    });
    return manifest;
}

bool are_alike(const Stamp& one, const Stamp& other) {
    return std::tie(one.mode, one.size, one.inode, one.changed) ==
           std::tie(other.mode, other.size, other.inode, other.changed);
}

std::uint32_t tail_before(int file, Bytes end) {
    const Bytes size = std::min(end, log_tail_size);
    lseek(file, static_cast<off_t>(end - size), SEEK_SET);
    return checksum_of(read_up_to(file, size));
}

/// Where the hole at `from` ends, if there is one.
Bytes next_data(int file, Bytes from) {
    const off_t data = lseek(file, static_cast<off_t>(from), SEEK_DATA);
    return data < 0 && errno != ENXIO ? from : static_cast<Bytes>(data < 0 ? lseek(file, 0, SEEK_END) : data);
}

/// Adds one part's changes to a parcel, which it opens at the first of them.
class PartPacker {
public:
    PartPacker(const Part& part, const Manifest& sent, std::function<ParcelFile&()> parcel)
        : part_(part), sent_(sent), parcel_(std::move(parcel)) {}

    Manifest pack() {
        const auto settled = wall_time().time_since_epoch() - time_to_settle;
        Manifest present = manifest_of(part_);
        keep_unseen(present);
        for (const auto& [path, stamp] : std::views::reverse(sent_)) {
            if (!present.contains(path)) {
                parcel_().put({ChangeKind::removal, name_for(path)});
            }
        }
        if (sent_.empty() && !present.empty()) {
            parcel_().put({ChangeKind::folder_time, part_.name, 0, time_of(AT_FDCWD, part_.folder / ".")});
        }
        const auto add = [&](const std::string& path, Stamp& stamp) {
            const auto known = sent_.find(path);
            const Stamp before = known == sent_.end() ? Stamp{} : known->second;
            if (are_alike(stamp, before) || !add_entry(path, before, stamp)) {
                stamp = before; // What could not be read is tried again next time.
            } else if (stamp.changed >= settled) {
                stamp.changed = {};
            }
        };
        for (auto& [path, stamp] : present) {
            if (path != part_.last) {
                add(path, stamp);
            }
        }
        if (const auto last = present.find(part_.last); last != present.end()) {
            add(last->first, last->second);
        }
        return present;
    }

private:
    [[nodiscard]] std::string name_for(const std::string& path) const { return part_.name + '/' + path; }

    /// What was not looked at is not known to be gone: a file that is not taken, and all in a closed folder.
    void keep_unseen(Manifest& present) const {
        const auto is_closed = [](mode_t mode) { return (~mode & (S_IRUSR | S_IXUSR)) != 0; };
        struct stat root{};
        stat(part_.folder.c_str(), &root);
        std::set<std::string> kept;
        for (const auto& [path, stamp] : sent_) {
            if (present.contains(path)) {
                continue;
            }
            const std::string parent = fs::path(path).parent_path();
            const auto known = present.find(parent);
            const mode_t above = parent.empty()           ? root.st_mode
                                 : known == present.end() ? 0
                                                          : known->second.mode;
            const bool is_passed_over = !S_ISDIR(stamp.mode) && part_.takes && !part_.takes(path);
            if (S_ISDIR(above) && (is_passed_over || is_closed(above) || kept.contains(parent))) {
                present.emplace(path, stamp);
                kept.insert(path);
            }
        }
    }

    bool add_entry(const std::string& path, const Stamp& before, Stamp& stamp) {
        const auto [folder, name] = cursor_.find(path);
        if (S_ISDIR(stamp.mode) || S_ISFIFO(stamp.mode)) {
            parcel_().put({S_ISDIR(stamp.mode) ? ChangeKind::folder : ChangeKind::pipe, name_for(path),
                           stamp.mode, time_of(folder, name)});
            return true;
        }
        struct stat status{};
        if (S_ISREG(stamp.mode)) {
            const Fd file(openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
            if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
                return false;
            }
            add_file(file.get(), {ChangeKind::file, name_for(path), stamp.mode, since_epoch(status.st_mtim)},
                     before, stamp);
            return true;
        }
        std::string target(PATH_MAX, '\0');
        const ssize_t size = readlinkat(folder, name.c_str(), target.data(), target.size());
        if (size <= 0 || fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
            return false;
        }
        parcel_().put({ChangeKind::link, name_for(path), stamp.mode, since_epoch(status.st_mtim)});
        parcel_().put(std::string_view(target).substr(0, static_cast<std::size_t>(size)));
        return true;
    }

    /// It stops at the size in the stamp, or a file that keeps growing would never be done.
    void add_file(int file, Change change, const Stamp& before, Stamp& stamp) {
        if (part_.writing == Part::Writing::in_place) {
            change.kind = ChangeKind::in_place;
        } else if (part_.writing == Part::Writing::adds_to_logs && change.path.ends_with(".log")) {
            if (stamp.inode == before.inode && stamp.size >= before.size &&
                tail_before(file, before.size) == before.tail) {
                change.kind = ChangeKind::in_place;
                change.offset = before.size;
            }
            stamp.tail = tail_before(file, stamp.size);
        }
        parcel_().put(change);
        for (Bytes at = change.offset; at < stamp.size;) {
            // A database may make a file of a terabyte with next to nothing in it.
            Content content{.hole = std::clamp(next_data(file, at), at, stamp.size) - at};
            at += content.hole;
            lseek(file, static_cast<off_t>(at), SEEK_SET);
            content.bytes = read_up_to(file, std::min(stamp.size - at, parcel_piece));
            if (content.is_end()) {
                break;
            }
            parcel_().put(content);
            at += content.bytes.size();
        }
        parcel_().put(Content{});
    }

    const Part& part_;
    const Manifest& sent_;
    std::function<ParcelFile&()> parcel_;
    TreeCursor cursor_{part_.folder};
};

} // namespace

bool Packer::pack(const Parts& parts, const fs::path& parcel) {
    std::optional<ParcelFile> file;
    const auto opened = [&]() -> ParcelFile& {
        return file ? *file : file.emplace(parcel, ParcelFile::Use::write);
    };
    packed_.clear();
    for (const Part& part : parts) {
        packed_[part.name] = PartPacker(part, sent_[part.name], opened).pack();
    }
    if (file) {
        file->finish();
    }
    return file.has_value();
}

void Packer::acknowledge() {
    for (auto& [name, manifest] : std::exchange(packed_, {})) {
        sent_[name] = std::move(manifest);
    }
}

void Packer::assume_sent(const Part& part) {
    sent_[part.name] = manifest_of(part);
    sleep_unless_stopped(time_to_settle, {});
}

} // namespace loops::sandbox
