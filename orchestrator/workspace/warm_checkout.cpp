#include "workspace/warm_checkout.h"

#include "workspace/tracked_files.h"

#include <thread>
#include <unordered_map>

namespace loops::workspace {
namespace {

/// What differs between a checkout and the tree that a snapshot was built in.
class Differences {
public:
    Differences(const Listing& before, const TrackedFiles& tracked, const git::Repository& repository)
        : tracked_(tracked), repository_(repository) {
        for (const Listed& each : before) {
            if (!each.is_held()) {
                before_.emplace(each.path, &each);
            }
            if (each.kind == Listed::Kind::tracked && tracked.at(each.path) == nullptr) {
                note_new_name(each.path);
            }
        }
        for (const git::Entry& entry : tracked.all()) {
            const Listed* was = earlier(entry.path);
            if (was == nullptr || was->kind != Listed::Kind::tracked) {
                note_new_name(entry.path);
            }
            if (entry.mode != git::FileMode::gitlink && !is_same(was, entry)) {
                note_new_content(entry);
            }
        }
    }

    /// Null if the snapshot's commit had no such file or folder.
    [[nodiscard]] const Listed* earlier(std::string_view path) const {
        const auto found = before_.find(path);
        return found == before_.end() ? nullptr : found->second;
    }

    [[nodiscard]] bool is_new(const std::string& path) const { return new_.contains(path); }

private:
    static bool is_same(const Listed* was, const git::Entry& entry) {
        if (was == nullptr || was->source != entry.id) {
            return false;
        }
        // The same blob is written with other line ends if .gitattributes has changed.
        return entry.mode == git::FileMode::link
                   ? S_ISLNK(was->mode)
                   : S_ISREG(was->mode) && static_cast<std::uint32_t>(was->size) == entry.size &&
                         ((was->mode & S_IXUSR) != 0) == (entry.mode == git::FileMode::executable);
    }

    /// A folder is new if a name has come or gone in it. Builds that glob depend on that.
    void note_new_name(std::string_view path) {
        for (bool came_or_went = true; came_or_went && !path.empty();) {
            path = parent_of(path);
            const std::string folder(path);
            new_.insert(folder.empty() ? "." : folder);
            const Listed* was = earlier(folder);
            came_or_went = was == nullptr || was->kind != Listed::Kind::tracked_folder ||
                           tracked_.inside(folder).empty();
        }
    }

    /// A build looks at the time of what a link leads to, so that is new when the link is.
    void note_new_content(const git::Entry& entry) {
        if (!new_.insert(entry.path).second || entry.mode != git::FileMode::link) {
            return;
        }
        const fs::path led_to = fs::path(parent_of(entry.path)) / repository_.blob(entry.id) / "";
        const std::string target = led_to.lexically_normal().parent_path();
        if (const git::Entry* file = tracked_.at(target)) {
            note_new_content(*file);
        }
        for (const git::Entry& inner : tracked_.inside(target)) {
            note_new_content(inner);
        }
    }

    const TrackedFiles& tracked_;
    const git::Repository& repository_;
    std::unordered_map<std::string_view, const Listed*> before_;
    std::set<std::string> new_;
};

/// Python knows a source file by its size and its time in whole seconds. So a changed file of the same size
/// must not get a time in the same second, which only a snapshot of less than a second's age can cause.
FileTime time_for_changes(const Differences& differences, const TrackedFiles& tracked, const fs::path& tree) {
    const FileTime now = present_file_time(tree);
    const bool is_too_soon = std::ranges::any_of(tracked.all(), [&](const git::Entry& entry) {
        const Listed* was = differences.earlier(entry.path);
        return was != nullptr && was->time / 1s == now / 1s && was->size == entry.size &&
               entry.path.ends_with(".py") && differences.is_new(entry.path);
    });
    if (!is_too_soon) {
        return now;
    }
    std::this_thread::sleep_for(1s - now % 1s + 11ms); // File times move with the kernel's tick.
    return present_file_time(tree);
}

} // namespace

Listing warm_up(const KeptTree& built, const git::Repository& repository, std::vector<git::Entry> entries,
                const WorkspacePaths& paths) {
    const TrackedFiles tracked(std::move(entries));
    Listing added = copy_tree(built, paths.tree, paths.owner,
                              [&](const std::string& path) { return tracked.at(path) != nullptr; });
    const Differences differences(built.listing, tracked, repository);
    const FileTime now = time_for_changes(differences, tracked, paths.tree);
    const Fd tree = open_folder(paths.tree);
    const auto give_time = [&](const std::string& path) {
        const Listed* was = differences.earlier(path);
        set_time(tree, path, was == nullptr || differences.is_new(path) ? now : was->time);
    };
    std::set<std::string_view> folders{"."};
    for (const git::Entry& entry : tracked.all()) {
        give_time(entry.path);
        for (auto folder = parent_of(entry.path); !folder.empty() && folders.insert(folder).second;) {
            folder = parent_of(folder);
        }
    }
    for (const std::string_view folder : folders) {
        give_time(std::string(folder));
    }
    return added;
}

} // namespace loops::workspace
