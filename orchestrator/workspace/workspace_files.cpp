#include "workspace/workspace_files.h"

#include "base/patterns.h"
#include "workspace/exclusions.h"
#include "workspace/file_identity.h"

#include <fcntl.h>
#include <unistd.h>

namespace loops::workspace {
namespace {

using sandbox::Original;

constexpr std::size_t longest_path = 1024; // Leaves room for the folder of any later checkout.

/// What holds for the untracked files of one folder.
struct FolderRules {
    IgnoreRules ignore;
    bool is_ignored = false;
    bool is_artifact = false;        // All of it is taken, ignored or not.
    std::optional<LeftOut> excluded; // It is in a folder of dependencies or build output.
};

class FileFinder {
public:
    FileFinder(const git::Repository& repository, const fs::path& root, const CaptureRules& rules,
               const Staged& staged, TrackedFiles& tracked)
        : repository_(repository), root_(root), rules_(rules), staged_(staged), tracked_(tracked) {}

    WorkspaceFiles find() {
        struct stat status{};
        if (lstat(root_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || !make_readable(root_, status)) {
            throw Error("cannot read the workspace " + root_.string());
        }
        declared_ = gitmodules_in(root_);
        walk("", names_in(root_), {IgnoreRules().with("", staged_.excludes())});
        take_originals();
        for (const git::Entry& entry : tracked_.all()) {
            const git::IndexedFile* indexed = staged_.at(entry.path);
            // A sparse checkout's files are meant to be missing, and a submodule's empty folder is easily
            // lost.
            if ((indexed != nullptr && indexed->is_frozen) ||
                (entry.mode == git::FileMode::gitlink && declared_.contains(entry.path) &&
                 !staged_.has_inside(entry.path))) {
                tracked_.keep(entry);
            }
        }
        return std::move(found_);
    }

private:
    /// `folder` is "" or ends in a slash.
    void walk(const std::string& folder, const Strings& children, FolderRules here) {
        if (const std::string text = ignore_file(folder + ".gitignore"); !text.empty()) {
            here.ignore = here.ignore.with(folder, text);
        }
        // An artifact such as dist/ is taken whole. One such as src/ still leaves its ignored files behind.
        if (!folder.empty() && any_artifact(names_path, folder) &&
            (here.is_ignored || here.excluded || here.ignore.ignores(folder + "any name", false))) {
            here = {.ignore = here.ignore, .is_artifact = true};
        }
        for (const std::string& name : children) {
            const std::string path = folder + name;
            struct stat status{};
            if (name == ".git") {
                continue;
            }
            if (lstat((root_ / path).c_str(), &status) != 0) {
                throw system_failure("cannot read " + one_line(path));
            }
            const bool is_ignored =
                here.is_ignored || (!here.is_artifact && here.ignore.ignores(path, S_ISDIR(status.st_mode)));
            if (S_ISDIR(status.st_mode)) {
                visit_folder(path, status, here, is_ignored);
                continue;
            }
            const bool is_wanted = !is_ignored && !here.excluded && staged_.at(path) != nullptr;
            if ((S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) && original_of(path) == nullptr &&
                (is_wanted || !is_as_lent(path, status))) {
                visit_file({path, root_ / path, status, tracked_.at(path)}, here, is_ignored);
            }
        }
    }

    /// Gives the checked-out text of a .gitignore that a power cut has emptied, so that it still applies.
    [[nodiscard]] std::string ignore_file(const std::string& path) const {
        const auto text = read_file(root_ / path, 1 * mib, Links::refuse);
        const git::Entry* before = tracked_.at(path);
        if (text && text->empty() && before != nullptr && before->is_regular() &&
            !rules_.empty_files.contains(path)) {
            return repository_.blob(before->id);
        }
        return text ? *text : "";
    }

    void visit_folder(const std::string& path, const struct stat& status, const FolderRules& outer,
                      bool is_ignored) {
        if (const git::Entry* before = tracked_.at(path);
            before != nullptr && before->mode == git::FileMode::gitlink) {
            if (!staged_.lacks(path) || staged_.was_reset()) {
                tracked_.keep(*before);
                return;
            }
            if (has_git(path) && !staged_.has_inside(path)) {
                return; // Otherwise its files become the repository's own.
            }
        }
        const auto inside = tracked_.inside(path);
        const bool is_needed =
            !inside.empty() || staged_.has_inside(path) || any_artifact(may_cover_inside, path);
        if (is_submodule(path) ||
            (!is_needed && (is_ignored || (outer.excluded && has(found_.left_out, *outer.excluded))))) {
            return;
        }
        const bool too_long = inside.empty() && path.size() > longest_path;
        if (too_long || !make_readable(root_ / path, status)) {
            found_.left_out.push_back({path + '/', too_long ? "the path is too long" : "cannot be read"});
            std::ranges::for_each(inside, [&](const git::Entry& entry) { tracked_.keep(entry); });
            return;
        }
        const Strings children = names_in(root_ / path);
        FolderRules inner = outer;
        inner.is_ignored = is_ignored;
        if (!is_ignored && !outer.excluded && inside.empty() && !any_artifact(names_path, path)) {
            if (const auto why = folder_exclusion(fs::path(path).filename().string(), children)) {
                inner.excluded = {path + '/', *why};
            }
        }
        walk(path + '/', children, std::move(inner));
    }

    void visit_file(FoundFile file, const FolderRules& here, bool is_ignored) {
        const git::IndexedFile* indexed = staged_.at(file.path);
        bool is_taken = any_artifact(names_path, file.path);
        if (file.before != nullptr) {
            const bool is_frozen =
                indexed != nullptr && indexed->is_frozen && indexed->entry.id == file.before->id;
            is_taken = is_taken || !(is_frozen || (is_ignored && staged_.lacks(file.path)));
        } else if (is_ignored) {
            is_taken = is_taken || indexed != nullptr; // Only `git add --force` can have put it there.
        } else if (here.excluded && !is_taken) {
            // The folder is noted only here, so that one with only ignored files or by-products gets no note.
            if (!has(found_.left_out, *here.excluded)) {
                found_.left_out.push_back(*here.excluded);
            }
        } else {
            is_taken = true;
        }
        if (is_taken) {
            take(std::move(file));
        }
    }

    void take(FoundFile file) {
        if (file.before != nullptr) {
            tracked_.keep(*file.before);
        }
        found_.files.push_back(std::move(file));
    }

    /// Whether it came from a snapshot, and nothing but a power cut has changed it since.
    [[nodiscard]] bool is_as_lent(const std::string& path, const struct stat& status) const {
        const auto lent = std::ranges::lower_bound(rules_.lent, path, {}, &Listed::path);
        return lent != rules_.lent.end() && lent->path == path && lent->time == time_of(status) &&
               (std::cmp_equal(status.st_size, lent->size) ||
                may_be_rest_of(static_cast<Bytes>(status.st_size), static_cast<Bytes>(lent->size)));
    }

    /// Null unless the path holds a by-product that is not to land.
    [[nodiscard]] const Original* original_of(const std::string& path) const {
        const auto found = rules_.by_products.find(path);
        return found == rules_.by_products.end() || is_asked_for(path) ? nullptr : &found->second;
    }

    /// An artifact such as dist/ asks for all that is built there. One such as src/ does not.
    [[nodiscard]] bool is_asked_for(const std::string& path) const {
        for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
            if (const std::string folder = path.substr(0, end);
                any_artifact(names_path, folder) && tracked_.inside(folder).empty()) {
                return true;
            }
        }
        return any_artifact(names_path, path);
    }

    void take_originals() {
        for (const auto& [path, original] : rules_.by_products) {
            FoundFile file{.path = path, .source = original.copy, .before = tracked_.at(path)};
            if (original_of(path) == nullptr || original.kind == Original::Kind::absent) {
                continue;
            }
            if (original.kind == Original::Kind::copied && lstat(file.source.c_str(), &file.status) == 0 &&
                (S_ISREG(file.status.st_mode) || S_ISLNK(file.status.st_mode))) {
                if (file.before != nullptr || !is_in_excluded_folder(path)) {
                    take(std::move(file));
                }
            } else if (file.before != nullptr) {
                tracked_.keep(*file.before);
            }
        }
    }

    /// Goes by names alone, because a copied file's folder may be gone. An excluded folder gets a note.
    bool is_in_excluded_folder(const std::string& path) {
        for (auto end = path.find('/'); end != std::string::npos; end = path.find('/', end + 1)) {
            const std::string folder = path.substr(0, end);
            const auto is_it = [&](const LeftOut& entry) { return entry.path == folder + '/'; };
            if (std::ranges::any_of(found_.left_out, is_it)) {
                return true;
            }
            if (const auto why = folder_exclusion(fs::path(folder).filename().string(), {});
                why && tracked_.inside(folder).empty()) {
                found_.left_out.push_back({folder + '/', *why});
                return true;
            }
        }
        return false;
    }

    /// `git add --all` stages any nested repository as a submodule, so only a declared one counts.
    [[nodiscard]] bool is_submodule(const std::string& path) const {
        const git::IndexedFile* indexed = staged_.at(path);
        return declared_.contains(path) && (indexed != nullptr ? indexed->entry.mode == git::FileMode::gitlink
                                                               : !staged_.has_inside(path) && has_git(path));
    }

    [[nodiscard]] bool has_git(const std::string& folder) const {
        return faccessat(AT_FDCWD, (root_ / folder / ".git").c_str(), F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    }

    [[nodiscard]] bool any_artifact(bool (*test)(const std::string&, const std::string&),
                                    const std::string& path) const {
        return std::ranges::any_of(rules_.artifacts,
                                   [&](const std::string& artifact) { return test(artifact, path); });
    }

    const git::Repository& repository_;
    const fs::path& root_;
    const CaptureRules& rules_;
    const Staged& staged_;
    TrackedFiles& tracked_;
    git::Submodules declared_;
    WorkspaceFiles found_;
};

} // namespace

Strings names_in(const fs::path& folder) {
    Strings children;
    for (const auto& child : fs::directory_iterator(folder)) {
        children.push_back(child.path().filename());
    }
    std::ranges::sort(children);
    return children;
}

bool make_readable(const fs::path& path, const struct stat& status) {
    const mode_t needed = S_ISDIR(status.st_mode) ? S_IRUSR | S_IXUSR : S_IRUSR;
    if ((status.st_mode & needed) != needed) {
        chmod(path.c_str(), (status.st_mode & 0777) | needed);
    }
    return faccessat(AT_FDCWD, path.c_str(), S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK, AT_EACCESS) == 0;
}

WorkspaceFiles find_files(const git::Repository& repository, const fs::path& root, const CaptureRules& rules,
                          const Staged& staged, TrackedFiles& tracked) {
    return FileFinder(repository, root, rules, staged, tracked).find();
}

} // namespace loops::workspace
