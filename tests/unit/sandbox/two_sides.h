#pragma once

#include "base/ids.h"
#include "base/process.h"
#include "sandbox/transfer/courier.h"
#include "sandbox/transfer/parcel.h"
#include "sandbox/tree.h"
#include "scratch.h"

#include <fmt/core.h>

namespace loops::sandbox {

/// Everything that a copy must have in common with its original.
inline std::map<std::string, std::string> picture_of(const fs::path& tree) {
    std::map<std::string, std::string> picture;
    walk_tree(tree, [&](const fs::path& path, const struct stat& status) {
        const std::string content = S_ISLNK(status.st_mode) ? fs::read_symlink(path).string()
                                                            : stable_hash(read_file(path).value_or(""));
        picture[path.lexically_relative(tree)] =
            S_ISDIR(status.st_mode) ? "folder"
                                    : fmt::format("{:o} {}.{} {}", status.st_mode, status.st_mtim.tv_sec,
                                                  status.st_mtim.tv_nsec, content);
    });
    return picture;
}

struct TwoSides {
    Scratch scratch;
    fs::path here = scratch.path / "here/work";
    fs::path there = scratch.path / "there/work";
    fs::path parcel = scratch.path / "parcel";
    Part part{"work", here, Part::Writing::adds_to_logs};
    Destination destination{there.parent_path(), {"work"}};
    Packer packer;

    TwoSides() {
        fs::create_directories(here);
        fs::create_directories(there);
    }

    void change(const std::string& script) const {
        REQUIRE(run_command({.argv = {"sh", "-c", script}, .folder = here}));
    }

    /// Gives the parcel's size.
    Bytes carry() {
        if (!packer.pack({part}, parcel)) {
            return 0;
        }
        unpack(parcel, destination);
        packer.acknowledge();
        return fs::file_size(parcel);
    }

    [[nodiscard]] Result<void> apply(const std::vector<std::pair<Change, std::string>>& changes) const {
        ParcelFile file(parcel, ParcelFile::Use::write);
        for (const auto& [change, content] : changes) {
            file.put(change);
            if (one_of(change.kind, ChangeKind::file, ChangeKind::in_place)) {
                file.put(Content{.bytes = content});
                file.put(Content{});
            } else if (!content.empty()) {
                file.put(content);
            }
        }
        file.finish();
        return guarded([&] { unpack(parcel, destination); });
    }
};

} // namespace loops::sandbox
