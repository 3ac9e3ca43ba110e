#include "sandbox/tree.h"

#include "base/enums.h"

#include <fts.h>
#include <memory>

namespace loops::sandbox {

void walk_tree(const fs::path& root, const std::function<void(const char* path, const struct stat&)>& visit) {
    walk_part_of_tree(root, [&](const char* path, const struct stat& status) {
        visit(path, status);
        return true;
    });
}

void walk_part_of_tree(const fs::path& root,
                       const std::function<bool(const char* path, const struct stat&)>& visit) {
    std::string start = root.string();
    const std::array<char*, 2> roots{start.data(), nullptr};
    const auto close_walk = [](FTS* walk) { fts_close(walk); };
    const std::unique_ptr<FTS, decltype(close_walk)> walk(
        fts_open(roots.data(), FTS_PHYSICAL | FTS_NOCHDIR, nullptr));
    while (FTSENT* entry = walk ? fts_read(walk.get()) : nullptr) {
        if (one_of(entry->fts_info, FTS_D, FTS_F, FTS_SL, FTS_DEFAULT) &&
            !visit(entry->fts_path, *entry->fts_statp)) {
            fts_set(walk.get(), entry, FTS_SKIP);
        }
    }
}

void open_up(const fs::path& root) {
    walk_tree(root, [](const char* path, const struct stat& status) {
        const mode_t needed = S_ISDIR(status.st_mode) ? S_IRWXU : S_ISREG(status.st_mode) ? S_IRUSR : 0;
        if ((status.st_mode & needed) != needed) {
            chmod(path, (status.st_mode & ACCESSPERMS) | needed);
        }
    });
}

bool have_same_bytes(const fs::path& one, const fs::path& other) {
    const auto first = open_regular(one, Links::refuse);
    const auto second = open_regular(other, Links::refuse);
    while (first && second) {
        const std::string piece = read_up_to(first->get(), 64 * kib);
        if (piece != read_up_to(second->get(), 64 * kib)) {
            break;
        }
        if (piece.empty()) {
            return true;
        }
    }
    return false;
}

} // namespace loops::sandbox
