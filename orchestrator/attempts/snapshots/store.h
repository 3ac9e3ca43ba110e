#pragma once

// state/snapshots/. A snapshot is a folder that never changes once it is there. Whoever copies from it holds
// a shared lock on it, and the folder's time is that of its last use.

#include "model/home.h"
#include "workspace/tree_copy.h"

namespace loops::attempts {

/// Each is a digest, so none shows a secret.
struct SnapshotKeys {
    std::string shelf;      // The repository, the image's name, the runtime and the secrets in `env`.
    std::string build;      // With those, the commit, `setup`, `verify` and all of `env`.
    std::string conditions; // All else that a check's outcome depends on. "" if it is not to be reused.
};

/// The check that left a snapshot.
struct PassedCheck {
    JobId job;
    Time finished_at;
    Duration took{};
    TestCounts tests;
    std::string output_tail;
};

struct Snapshot {
    fs::path folder;
    SnapshotKeys keys;
    std::string image; // Its id, where the runtime has images.
    PassedCheck check;
    Bytes size = 0;
    workspace::FileTime newest{}; // None of its files has a later time.
    bool is_warm = false;         // It holds more than ~/.cache.
    bool has_cache = false;       // It has the say on ~/.cache, even if it is to start empty.
    bool is_trunk = false;        // Its commit is from the default branch, where no agent writes.
    bool is_stacked = false;      // Its commit is the work of an earlier job's agents.

    [[nodiscard]] fs::path test_names() const { return folder / "tests.json"; }
};

enum class SnapshotPart : std::uint8_t { workspace, home };
constexpr auto enum_names(SnapshotPart) { return names("workspace", "home"); }

/// The whole snapshots on a shelf, the latest first. With a `build`, only those of that build.
std::vector<Snapshot> find_snapshots(const Home& home, const std::string& shelf,
                                     const std::string& build = "");

/// Keeps it from being removed until the result is closed, and counts as a use. Throws if it is gone.
Fd hold_snapshot(const Snapshot& snapshot);

workspace::KeptTree read_part(const Snapshot& snapshot, SnapshotPart part);

/// For a snapshot in the making, whose folder is not yet in the store.
void write_part(const Snapshot& draft, SnapshotPart part, const workspace::KeptTree& source);

/// Moves the draft into the store, in place of any other of the same build.
void publish_snapshot(const Home& home, const Snapshot& draft);

/// Until this has been called, a snapshot is used only as long as the machine stays up. So no job waits for
/// the disk, and a power cut leaves no half snapshot in use.
void make_snapshots_durable(const Home& home);

/// Waits for those who are copying from it. A crash cannot leave a part of it in use.
void remove_snapshot(const fs::path& folder);

/// The folders in the store, the least recently used first.
std::vector<fs::path> snapshots_by_use(const Home& home);

/// Removes those that are not whole, and then the least recently used until the rest fit into `space`.
void trim_snapshots(const Home& home, Bytes space);

} // namespace loops::attempts
