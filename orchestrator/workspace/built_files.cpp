#include "workspace/built_files.h"

#include "base/patterns.h"
#include "git/index.h"
#include "workspace/exclusions.h"
#include "workspace/file_identity.h"
#include "workspace/submodule_checkout.h"
#include "workspace/workspace_files.h"

namespace loops::workspace {
namespace {

class Lister {
public:
    explicit Lister(const fs::path& root) : root_(root.string() + '/') {}

    Listing all() {
        add_contents("");
        return std::move(listing_);
    }

    Listing built(const TrackedFiles& tracked) {
        add(Listed::Kind::tracked_folder, ".", status_of(""));
        add_built_contents("", names_in(root_), {}, tracked);
        return std::move(listing_);
    }

private:
    [[nodiscard]] struct stat status_of(const std::string& path) const {
        struct stat status{};
        if (lstat((root_ + path).c_str(), &status) != 0) {
            throw system_failure("cannot read " + one_line(path));
        }
        return status;
    }

    Listed& add(Listed::Kind kind, const std::string& path, const struct stat& status) {
        return listing_.emplace_back(
            Listed{kind, path, status.st_mode, static_cast<Bytes>(status.st_size), time_of(status)});
    }

    /// `folder` is "" or ends in a slash.
    void add_contents(const std::string& folder) {
        for (const std::string& name : names_in(root_ + folder)) {
            add_whole(folder + name, status_of(folder + name));
        }
    }

    void add_whole(const std::string& path, const struct stat& status) {
        if (S_ISDIR(status.st_mode)) {
            add(Listed::Kind::folder, path, status);
            add_contents(path + '/');
        } else if (S_ISLNK(status.st_mode)) {
            add(Listed::Kind::link, path, status);
        } else if (S_ISREG(status.st_mode)) {
            Listed& file = add(Listed::Kind::file, path, status);
            if (status.st_nlink > 1) {
                const auto [first, is_first] = first_names_.emplace(status.st_ino, path);
                file.source = is_first ? "" : first->second;
            }
        }
    }

    /// `rules` are empty in a folder that is ignored itself.
    void add_built_contents(const std::string& folder, const Strings& children,
                            std::optional<IgnoreRules> rules, const TrackedFiles& tracked) {
        rules = folder.empty() ? IgnoreRules() : std::move(rules);
        if (rules && has(children, ".gitignore")) {
            const auto text = read_file(root_ + folder + ".gitignore", mib, Links::refuse);
            rules = rules->with(folder, text ? *text : "");
        }
        for (const std::string& name : children) {
            const std::string path = folder + name;
            const struct stat status = status_of(path);
            const bool is_ignored = !rules || rules->ignores(path, S_ISDIR(status.st_mode));
            if (const git::Entry* entry = tracked.at(path)) {
                add(Listed::Kind::tracked, path, status).source = entry->id;
            } else if (!tracked.inside(path).empty()) {
                if (S_ISDIR(status.st_mode)) {
                    add(Listed::Kind::tracked_folder, path, status);
                    add_built_contents(path + '/', names_in(root_ + path), is_ignored ? std::nullopt : rules,
                                       tracked);
                }
            } else if (name != ".git" && is_ignored) {
                add_whole(path, status);
            } else if (name != ".git" && S_ISDIR(status.st_mode)) {
                add_untracked_folder(path, status, rules, tracked);
            }
        }
    }

    void add_untracked_folder(const std::string& path, const struct stat& status,
                              const std::optional<IgnoreRules>& rules, const TrackedFiles& tracked) {
        const Strings children = names_in(root_ + path);
        if (folder_exclusion(fs::path(path).filename().string(), children)) {
            add_whole(path, status);
        } else if (!has(children, ".git")) { // A part of a clone would keep `setup` from cloning again.
            add(Listed::Kind::folder, path, status);
            add_built_contents(path + '/', children, rules, tracked);
            if (listing_.back().path == path) {
                listing_.pop_back();
            }
        }
    }

    std::string root_;
    Listing listing_;
    std::map<ino_t, std::string> first_names_;
};

/// Goes by content, because a clock that is set back makes times lie.
bool is_as_checked_out(const Listed& file, const git::Entry& entry, const fs::path& source,
                       const git::Repository& repository, const git::Index& index) {
    return (S_ISLNK(file.mode) || static_cast<std::uint32_t>(file.size) == entry.size) &&
           holds_entry(source, file.mode, entry, repository, index);
}

} // namespace

Listing list_all(const fs::path& folder) { return Lister(folder).all(); }

Listing list_built_files(const fs::path& mirror, const WorkspacePaths& paths) {
    const git::Repository repository(mirror);
    const git::Index index(repository, paths.index_file());
    const TrackedFiles tracked(with_submodule_files(mirror, paths, index.entries()));
    Listing listing = Lister(paths.tree).built(tracked);
    for (Listed& file : listing) {
        if (file.kind == Listed::Kind::tracked &&
            !is_as_checked_out(file, *tracked.at(file.path), paths.tree / file.path, repository, index)) {
            file.source.clear();
        }
    }
    return listing;
}

} // namespace loops::workspace
