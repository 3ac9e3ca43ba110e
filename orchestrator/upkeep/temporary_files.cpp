#include "git/lfs.h"
#include "upkeep/gc.h"

namespace loops::upkeep {
namespace {

/// Adds the entries of `folder` whose names begin with `prefix`, down to `depth` levels below it.
/// It stays out of workspace/ and artifacts/, where agents choose the names.
void add_named(std::vector<fs::path>& found, const fs::path& folder, std::string_view prefix, int depth = 0) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(prefix)) {
            found.push_back(entry.path());
        } else if (depth > 0 && !one_of(name, "workspace", "artifacts") &&
                   fs::is_directory(entry.symlink_status(unreadable))) {
            add_named(found, entry.path(), prefix, depth - 1);
        }
    }
}

} // namespace

std::vector<fs::path> temporary_paths(const Home& home) {
    std::vector<fs::path> found;
    for (const fs::path& folder : {home.root, home.state(), home.config(), home.roles()}) {
        add_named(found, folder, ".draft-");
        add_named(found, folder, ".loops-backup-");
    }
    add_named(found, home.queue(), ".draft-", 1);
    add_named(found, home.results(), ".draft-", 1);
    add_named(found, home.state() / "books", "");
    std::error_code missing;
    for (const fs::path& mirror : fs::directory_iterator(home.state() / "mirrors", missing)) {
        add_named(found, mirror, "refill.git");
        add_named(found, git::LfsDraft::parent(mirror), "");
        add_named(found, mirror / "objects", "tmp_", 1);
    }
    return found;
}

} // namespace loops::upkeep
