#include "workspace/tree_copy.h"

#include "base/text.h"

#include <atomic>
#include <fcntl.h>
#include <future>
#include <thread>
#include <unistd.h>
#include <unordered_set>

namespace loops::workspace {
namespace {

constexpr std::size_t files_per_turn = 128;
constexpr unsigned most_copiers = 4;

void require_written(bool succeeded, const Listed& file) {
    if (!succeeded) {
        throw system_failure("cannot copy " + one_line(file.path));
    }
}

class TreeCopier {
public:
    TreeCopier(const KeptTree& tree, const fs::path& to, std::optional<uid_t> owner)
        : tree_(tree), from_(open_folder(tree.folder)), to_(open_folder(to)), owner_(owner) {}

    Listing copy(const std::function<bool(const std::string&)>& is_barred) {
        // All folders come first, so that nothing is ever written through a link.
        for (const Listed& each : tree_.listing) {
            if (each.kind != Listed::Kind::tracked && folders_.contains(parent_of(each.path)) &&
                !(is_barred && is_barred(each.path))) {
                plan(each);
            }
        }
        copy_files();
        for (const Listed* name : further_names_) {
            require_written(linkat(to_.get(), name->source.c_str(), to_.get(), name->path.c_str(), 0) == 0,
                            *name);
        }
        for (const Listed& each : made_) {
            if (each.kind == Listed::Kind::folder) {
                set_time(to_, each.path, each.time);
            }
        }
        return std::move(made_);
    }

private:
    void plan(const Listed& each) {
        const char* path = each.path.c_str();
        struct stat status{};
        if (!new_paths_.contains(parent_of(each.path)) &&
            fstatat(to_.get(), path, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            if (S_ISDIR(status.st_mode) && !each.is_held_file()) {
                folders_.insert(each.path);
            }
            return;
        }
        // What was built in a folder that is gone would bring it back, and Python would still import it.
        if (each.kind == Listed::Kind::tracked_folder) {
            return;
        }
        if (each.kind == Listed::Kind::folder) {
            require_written(mkdirat(to_.get(), path, S_IRWXU) == 0 && give_away(each) &&
                                fchmodat(to_.get(), path, (each.mode & ACCESSPERMS) | S_IRWXU, 0) == 0,
                            each);
            folders_.insert(each.path);
        } else {
            (!each.source.empty() && new_paths_.contains(each.source) ? further_names_ : files_)
                .push_back(&each);
        }
        new_paths_.insert(each.path);
        made_.push_back(each);
    }

    [[nodiscard]] bool give_away(const Listed& each) const {
        return !owner_ || fchownat(to_.get(), each.path.c_str(), *owner_, *owner_, AT_SYMLINK_NOFOLLOW) == 0;
    }

    void copy_files() const {
        std::atomic<std::size_t> next = 0;
        // Each thread takes a run of paths, so that threads seldom wait for the same folder.
        const auto take_turns = [&] {
            for (std::size_t first = 0; (first = next.fetch_add(files_per_turn)) < files_.size();) {
                for (auto i = first; i < std::min(first + files_per_turn, files_.size()); ++i) {
                    files_[i]->kind == Listed::Kind::link ? copy_link(*files_[i]) : copy_file(*files_[i]);
                }
            }
        };
        const auto copiers = std::min<std::size_t>(
            files_.size() / files_per_turn + 1, std::min(std::thread::hardware_concurrency(), most_copiers));
        std::vector<std::future<void>> others;
        while (others.size() + 1 < copiers) {
            others.push_back(std::async(std::launch::async, take_turns));
        }
        take_turns();
        std::ranges::for_each(others, &std::future<void>::get);
    }

    void copy_link(const Listed& link) const {
        const fs::path target = fs::read_symlink(tree_.folder / link.path);
        require_written(symlinkat(target.c_str(), to_.get(), link.path.c_str()) == 0 && give_away(link),
                        link);
        set_time(to_, link.path, link.time);
    }

    void copy_file(const Listed& file) const {
        const char* path = file.path.c_str();
        const Fd source(openat(from_.get(), path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
        require_written(static_cast<bool>(source), file);
        const Fd target(openat(to_.get(), path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
        require_written(static_cast<bool>(target), file);
        for (Bytes left = file.size; left > 0;) {
            const ssize_t copied = copy_file_range(source.get(), nullptr, target.get(), nullptr, left, 0);
            if (copied == 0) {
                throw Error(one_line(file.path) + " has lost its content");
            }
            require_written(copied > 0, file);
            left -= static_cast<Bytes>(copied);
        }
        const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {file.time / 1s, (file.time % 1s).count()}}};
        require_written((!owner_ || fchown(target.get(), *owner_, *owner_) == 0) &&
                            fchmod(target.get(), (file.mode & ACCESSPERMS) | S_IRUSR) == 0 &&
                            futimens(target.get(), times.data()) == 0,
                        file);
    }

    const KeptTree& tree_;
    Fd from_;
    Fd to_;
    std::optional<uid_t> owner_;
    std::unordered_set<std::string_view> folders_{""}; // Those that may be written in. None is a link.
    std::unordered_set<std::string_view> new_paths_;
    std::vector<const Listed*> files_;
    std::vector<const Listed*> further_names_;
    Listing made_;
};

} // namespace

void link_tree(const KeptTree& tree, const fs::path& to) {
    fs::create_directories(to);
    const Fd source = open_folder(tree.folder);
    const Fd target = open_folder(to);
    for (const Listed& each : tree.listing) {
        const char* path = each.path.c_str();
        if (each.is_held_file()) {
            require_written(linkat(source.get(), path, target.get(), path, 0) == 0, each);
        } else if (each.kind != Listed::Kind::tracked && each.path != ".") {
            require_written(mkdirat(target.get(), path, ACCESSPERMS) == 0, each);
        }
    }
}

Listing copy_tree(const KeptTree& tree, const fs::path& to, std::optional<uid_t> owner,
                  const std::function<bool(const std::string&)>& is_barred) {
    return TreeCopier(tree, to, owner).copy(is_barred);
}

} // namespace loops::workspace
