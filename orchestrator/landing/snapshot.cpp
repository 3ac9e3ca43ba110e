#include "landing/snapshot.h"

#include "base/secrets.h"
#include "git/patterns.h"
#include "landing/screening.h"
#include "landing/tracked_files.h"

#include <fcntl.h>
#include <set>
#include <unistd.h>

namespace loops::landing {
namespace {

constexpr std::size_t longest_path = 1024; // Leaves room for the folder of any later checkout.
constexpr std::size_t most_listed = 50;

/// Gives the owner back the rights that an agent took away. `status` is not that of a link.
bool make_readable(const fs::path& path, const struct stat& status) {
    const mode_t needed = S_ISDIR(status.st_mode) ? S_IRUSR | S_IXUSR : S_IRUSR;
    if ((status.st_mode & needed) != needed) {
        chmod(path.c_str(), (status.st_mode & 0777) | needed);
    }
    return faccessat(AT_FDCWD, path.c_str(), S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK, AT_EACCESS) == 0;
}

Strings names_in(const fs::path& folder) {
    Strings children;
    for (const auto& child : fs::directory_iterator(folder)) {
        children.push_back(child.path().filename());
    }
    std::ranges::sort(children);
    return children;
}

git::FileMode mode_of(const struct stat& status) {
    if (S_ISLNK(status.st_mode)) {
        return git::FileMode::link;
    }
    return (status.st_mode & S_IXUSR) != 0 ? git::FileMode::executable : git::FileMode::plain;
}

/// No program can set a file's ctime, as it can its mtime. The inode tells of a moved folder.
bool is_untouched(const git::Entry& entry, const struct stat& status, const timespec& until) {
    return entry.inode == static_cast<std::uint32_t>(status.st_ino) &&
           entry.size == static_cast<std::uint32_t>(status.st_size) &&
           std::pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) < std::pair(until.tv_sec, until.tv_nsec);
}

/// Which of a folder's untracked files are taken, besides those that an artifact names.
enum class Take : std::uint8_t { none, unignored, all };

class Snapshot {
public:
    Snapshot(const git::Repository& repository, git::Index& index, const fs::path& root,
             const SnapshotRules& rules)
        : repository_(repository), index_(index), root_(root), rules_(rules), tracked_(index.entries()) {
        for (const std::string& path : rules.setup_paths) {
            setup_.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
        }
    }

    Strings take() {
        struct stat status{};
        if (lstat(root_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || !make_readable(root_, status)) {
            throw Error("cannot read the workspace " + root_.string());
        }
        walk("", names_in(root_), {}, Take::unignored);
        // A submodule's empty folder is easily lost, so it stays for as long as it is declared.
        if (const auto modules = read_file(root_ / ".gitmodules", 1 * mib, Links::refuse)) {
            tracked_.keep_submodules(*modules);
        }
        for (const std::string& path : tracked_.not_kept()) {
            if (!is_from_setup(path)) {
                index_.remove(path);
            }
        }
        for (const git::Entry& entry : updates_) {
            if (!index_.put(entry)) {
                leave_out(entry.path, "git refuses this name");
            }
        }
        if (unlisted_ > 0) {
            left_out_.push_back("and " + std::to_string(unlisted_) + " more");
        }
        return left_out_;
    }

private:
    /// `folder` is "" or ends in a slash.
    void walk(const std::string& folder, const Strings& children, const git::IgnoreRules& outer, Take take) {
        std::optional<git::IgnoreRules> own;
        if (const auto text = read_file(root_ / folder / ".gitignore", 1 * mib, Links::refuse)) {
            own = outer.with(folder, *text);
        }
        const git::IgnoreRules& ignore = own ? *own : outer;
        // An artifact such as dist/ is taken whole. One such as src/ still leaves its ignored files behind.
        if (!folder.empty() && any_artifact(git::names_path, folder) &&
            (take == Take::none || ignore.ignores(folder + "any name", false))) {
            take = Take::all;
        }
        const auto take_for = [&](const std::string& path, bool is_folder) {
            return take == Take::unignored && ignore.ignores(path, is_folder) ? Take::none : take;
        };
        for (const std::string& name : children) {
            const std::string path = folder + name;
            struct stat status{};
            if (name == ".git") {
                continue;
            }
            if (lstat((root_ / path).c_str(), &status) != 0) {
                throw system_failure("cannot read " + one_line(path));
            }
            const git::Entry* before = tracked_.at(path);
            if (S_ISDIR(status.st_mode) && before != nullptr && before->mode == git::FileMode::gitlink) {
                tracked_.keep(*before);
            } else if (S_ISDIR(status.st_mode)) {
                visit_folder(path, status, ignore, take_for(path, true));
            } else if ((S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) &&
                       (before != nullptr || take_for(path, false) != Take::none ||
                        any_artifact(git::names_path, path))) {
                visit_file(path, status, before);
            }
        }
    }

    void visit_folder(const std::string& path, const struct stat& status, const git::IgnoreRules& ignore,
                      Take take) {
        const auto inside = tracked_.inside(path);
        const bool needed = !inside.empty() || any_artifact(git::may_cover_inside, path);
        if (!needed && (take == Take::none || is_from_setup(path))) {
            return;
        }
        const bool too_long = inside.empty() && path.size() > longest_path;
        if (too_long || !make_readable(root_ / path, status)) {
            leave_out(path + '/', too_long ? "the path is too long" : "cannot be read");
            std::ranges::for_each(inside, [&](const git::Entry& entry) { tracked_.keep(entry); });
            return;
        }
        const Strings children = names_in(root_ / path);
        if (take != Take::none && inside.empty() && !any_artifact(git::names_path, path)) {
            if (const auto why = screen_folder(fs::path(path).filename().string(), children)) {
                leave_out(path + '/', *why);
                take = Take::none;
            }
        }
        if (needed || take != Take::none) {
            walk(path + '/', children, ignore, take);
        }
    }

    void visit_file(const std::string& path, const struct stat& status, const git::Entry* before) {
        if (before != nullptr) {
            tracked_.keep(*before);
        }
        if ((before != nullptr && is_untouched(*before, status, rules_.untouched_until)) ||
            is_from_setup(path)) {
            return;
        }
        const auto id = store(path, status, before);
        if (!id) {
            leave_out(path, id.error().message());
        } else if (before == nullptr || before->id != *id || before->mode != mode_of(status)) {
            updates_.push_back({path, mode_of(status), *id});
        }
    }

    /// The file's blob, or why it stays out. Throws when the mirror fails.
    Result<git::ObjectId> store(const std::string& path, const struct stat& status,
                                const git::Entry* before) {
        const fs::path file = root_ / path;
        const bool is_link = S_ISLNK(status.st_mode);
        if (const auto secret = before == nullptr ? secret_in(path) : std::nullopt) {
            return Error("its name holds " + *secret);
        }
        if (is_link && lower(file.filename().string()) == ".gitmodules") {
            return Error("git refuses a link of this name");
        }
        if (!is_link && !make_readable(file, status)) {
            return Error("cannot be read");
        }
        // Content that was checked out is not screened, or moving a large file would delete it.
        const auto known = is_link ? std::nullopt : tracked_.blob_like(file, status);
        const bool huge = !is_link && std::cmp_greater(status.st_size, rules_.max_file_size);
        if (known && (huge || (before != nullptr && before->id == *known))) {
            return *known;
        }
        if (huge) {
            return Error(size_text(status.st_size) + " is over the limit of " +
                         size_text(rules_.max_file_size) + " (git.max_file_size)");
        }
        const std::string content =
            is_link ? fs::read_symlink(file).string()
                    : index_.for_mirror(path, read_file(file, rules_.max_file_size, Links::refuse).value());
        // The tip's version is read only for the rare file that looks suspect.
        if (!known && screen_content(content, "", rules_.secrets)) {
            if (const auto why = screen_content(content, repository_.file(rules_.tip, path).value_or(""),
                                                rules_.secrets)) {
                return Error(*why);
            }
        }
        return repository_.write_blob(content);
    }

    [[nodiscard]] bool any_artifact(bool (*test)(const std::string&, const std::string&),
                                    const std::string& path) const {
        return std::ranges::any_of(rules_.artifacts,
                                   [&](const std::string& artifact) { return test(artifact, path); });
    }

    [[nodiscard]] bool is_from_setup(const std::string& path) const {
        for (auto end = path.size(); !setup_.empty() && end != std::string::npos;
             end = path.rfind('/', end - 1)) {
            if (setup_.contains(path.substr(0, end))) {
                return !any_artifact(git::covers, path);
            }
        }
        return false;
    }

    void leave_out(const std::string& path, const std::string& why) {
        if (left_out_.size() < most_listed) {
            left_out_.push_back(one_line(masked(path)) + ": " + why);
        } else {
            ++unlisted_;
        }
    }

    const git::Repository& repository_;
    git::Index& index_;
    const fs::path& root_;
    const SnapshotRules& rules_;
    TrackedFiles tracked_;
    std::set<std::string> setup_;
    std::vector<git::Entry> updates_;
    Strings left_out_;
    std::size_t unlisted_ = 0;
};

} // namespace

Strings take_snapshot(const git::Repository& repository, git::Index& index, const fs::path& folder,
                      const SnapshotRules& rules) {
    return Snapshot(repository, index, folder, rules).take();
}

} // namespace loops::landing
