#include "sandbox/transfer/unpacker.h"

#include "sandbox/transfer/parcel.h"
#include "sandbox/transfer/tree_cursor.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <ranges>
#include <set>
#include <unistd.h>

namespace loops::sandbox {
namespace {

class Unpacker {
public:
    Unpacker(const fs::path& parcel, const Destination& destination)
        : parcel_(parcel, ParcelFile::Use::read), to_(destination) {}

    void run() {
        std::set<std::string> named;
        for (Change change; (change = parcel_.next_change()).kind != ChangeKind::end;) {
            const std::size_t slash = change.path.find('/');
            if ((slash == std::string::npos && change.kind != ChangeKind::folder_time) ||
                !has(to_.parts, change.path.substr(0, slash))) {
                throw Error("a parcel may not change " + one_line(change.path));
            }
            use_space(4 * kib);
            apply(change);
            if (to_.is_whole) {
                named.insert(to_.root / change.path);
            }
        }
        if (to_.is_whole) {
            remove_all_but(named);
        }
        // A build may depend on a folder's time, which each entry that is put in it has changed.
        for (const auto& [path, times] : folder_times_) {
            const auto [folder, name] = cursor_.find(path);
            utimensat(folder, name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
        }
    }

private:
    void use_space(Bytes size) {
        used_ += size;
        if (used_ > to_.limit) {
            throw Error("the sandbox's files come to more than " + size_text(to_.limit));
        }
    }

    void apply(const Change& change) {
        const auto [folder, name] = cursor_.find(change.path);
        const fs::path path = to_.root / change.path;
        struct stat there{};
        fstatat(folder, name.c_str(), &there, AT_SYMLINK_NOFOLLOW);
        const auto must = [&](int result) {
            if (result != 0) {
                throw system_failure("cannot write " + one_line(path.string(), 400));
            }
        };
        // The cursor has shown that no link lies on the way to anything that is there.
        const auto clear_unless = [&](mode_t kind) {
            if (there.st_mode != 0 && (there.st_mode & S_IFMT) != kind) {
                remove_tree(path);
                there = {};
            }
        };
        const mode_t mode = (change.mode & ACCESSPERMS) | S_IRUSR;
        const timespec time{change.time / 1s, (change.time % 1s).count()};
        const std::array times{time, time};
        switch (change.kind) {
        case ChangeKind::folder_time: folder_times_.emplace_back(change.path, times); return;
        case ChangeKind::folder:
            folder_times_.emplace_back(change.path, times);
            clear_unless(S_IFDIR);
            must(there.st_mode != 0 ? 0 : mkdirat(folder, name.c_str(), S_IRWXU));
            return must(fchmodat(folder, name.c_str(), mode | S_IRWXU, 0));
        case ChangeKind::pipe:
            clear_unless(S_IFIFO);
            return must(there.st_mode != 0 ? 0 : mkfifoat(folder, name.c_str(), mode | S_IWUSR));
        case ChangeKind::link:
            clear_unless(0);
            must(symlinkat(parcel_.next_piece().c_str(), folder, name.c_str()));
            utimensat(folder, name.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
            return;
        case ChangeKind::file:
        case ChangeKind::in_place: {
            clear_unless(S_IFREG);
            // A new file appears in one step, since it may be read at any time.
            const bool replaces = change.kind == ChangeKind::file;
            must(folder < 0 ? -1 : 0);
            const Fd file(open((replaces ? draft_ : path).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
            must(file ? write_content(file.get(), replaces ? 0 : change.offset) : -1);
            futimens(file.get(), times.data());
            if (replaces && to_.is_whole && is_same_file(path, there, mode)) {
                return; // Those who compare the folder with what they put there still know the file.
            }
            must(fchmod(file.get(), replaces ? mode : mode | S_IWUSR));
            return must(replaces ? renameat(AT_FDCWD, draft_.c_str(), folder, name.c_str()) : 0);
        }
        case ChangeKind::removal: clear_unless(0); return cursor_.forget();
        case ChangeKind::end: break;
        }
    }

    /// Zeros become holes, so that a sparse file takes no more space than it did.
    int write_content(int file, Bytes offset) {
        if (ftruncate(file, static_cast<off_t>(offset)) != 0) {
            return -1;
        }
        for (Content next; !(next = parcel_.next_content()).is_end(); offset += next.bytes.size()) {
            offset += next.hole;
            if (const std::string& piece = next.bytes; piece.find_first_not_of('\0') != std::string::npos) {
                use_space(piece.size());
                if (lseek(file, static_cast<off_t>(offset), SEEK_SET) < 0 || !write_all(file, piece)) {
                    return -1;
                }
            }
        }
        return ftruncate(file, static_cast<off_t>(offset));
    }

    [[nodiscard]] bool is_same_file(const fs::path& path, const struct stat& there, mode_t mode) const {
        return there.st_mode == (S_IFREG | mode) &&
               fs::last_write_time(path) == fs::last_write_time(draft_) && have_same_bytes(path, draft_);
    }

    void remove_all_but(const std::set<std::string>& named) const {
        Strings others;
        for (const std::string& part : to_.parts) {
            walk_tree(to_.root / part, [&](const char* path, const struct stat& /*status*/) {
                if (to_.root / part != path && !named.contains(path)) {
                    others.emplace_back(path);
                }
            });
        }
        std::ranges::for_each(std::views::reverse(others), remove_tree);
    }

    ParcelFile parcel_;
    const Destination& to_;
    TreeCursor cursor_{to_.root};
    fs::path draft_ = to_.root / "unpacking";
    std::vector<std::pair<std::string, std::array<timespec, 2>>> folder_times_;
    Bytes used_ = 0;
};

} // namespace

void unpack(const fs::path& parcel, const Destination& destination) {
    fs::remove(destination.root / "unpacking"); // One that was left may not be writable.
    Unpacker(parcel, destination).run();
}

} // namespace loops::sandbox
