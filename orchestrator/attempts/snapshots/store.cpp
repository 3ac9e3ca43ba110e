#include "attempts/snapshots/store.h"

#include "base/ids.h"
#include "base/json.h"
#include "base/lock.h"
#include "sandbox/processes.h"

#include <ranges>
#include <unistd.h>

namespace loops::attempts {
namespace {

constexpr const char* snapshot_record = "snapshot.json";
constexpr const char* durable_mark = "durable";
constexpr std::size_t most_snapshots = 256; // Even those that hold no files take time to look through.

fs::path listing_file(const Snapshot& snapshot, SnapshotPart part) {
    return snapshot.folder / (std::string(name_of(part)) + ".list");
}

Json record_of(const Snapshot& snapshot) {
    const PassedCheck& check = snapshot.check;
    return {{"boot", sandbox::this_boot()},
            {"shelf", snapshot.keys.shelf},
            {"build", snapshot.keys.build},
            {"conditions", snapshot.keys.conditions},
            {"image", snapshot.image},
            {"size", snapshot.size},
            {"newest_ns", snapshot.newest.count()},
            {"is_warm", snapshot.is_warm},
            {"has_cache", snapshot.has_cache},
            {"is_trunk", snapshot.is_trunk},
            {"is_stacked", snapshot.is_stacked},
            {"job", check.job},
            {"finished_at_ms", check.finished_at.time_since_epoch().count()},
            {"took_ms", check.took.count()},
            {"output_tail", check.output_tail},
            {"runner", check.tests.runner},
            {"passed", check.tests.passed},
            {"skipped", check.tests.skipped},
            {"of_packages", check.tests.of_packages}};
}

Result<Snapshot> read_snapshot(const fs::path& folder) {
    return guarded([&] {
        const Json record = parse_json(read_file(folder / snapshot_record).value()).value();
        if (record.at("boot") != sandbox::this_boot() && !fs::exists(folder / durable_mark)) {
            throw Error("the machine went down before it was on the disk");
        }
        const auto number = [&](const char* key) { return record.at(key).get<std::int64_t>(); };
        return Snapshot{.folder = folder,
                        .keys = {record.at("shelf"), record.at("build"), record.at("conditions")},
                        .image = record.at("image"),
                        .check = {.job = JobId(text_member(record, "job")),
                                  .finished_at = Time(Duration(number("finished_at_ms"))),
                                  .took = Duration(number("took_ms")),
                                  .tests = {.runner = record.at("runner"),
                                            .passed = record.at("passed"),
                                            .skipped = record.at("skipped"),
                                            .of_packages = record.at("of_packages")},
                                  .output_tail = record.at("output_tail")},
                        .size = record.at("size"),
                        .newest = workspace::FileTime(number("newest_ns")),
                        .is_warm = record.at("is_warm"),
                        .has_cache = record.at("has_cache"),
                        .is_trunk = record.at("is_trunk"),
                        .is_stacked = record.at("is_stacked")};
    });
}

std::vector<fs::path> stored_folders(const Home& home) {
    std::error_code never_made;
    return {fs::directory_iterator(home.snapshots(), never_made), fs::directory_iterator()};
}

} // namespace

std::vector<Snapshot> find_snapshots(const Home& home, const std::string& shelf, const std::string& build) {
    const std::string prefix = shelf + '-' + build;
    std::vector<Snapshot> found;
    for (const fs::path& folder : stored_folders(home)) {
        if (folder.filename().string().starts_with(prefix)) {
            if (auto snapshot = read_snapshot(folder)) {
                found.push_back(std::move(*snapshot));
            }
        }
    }
    std::ranges::sort(found, std::greater{}, [](const Snapshot& each) { return each.check.finished_at; });
    return found;
}

Fd hold_snapshot(const Snapshot& snapshot) {
    Fd lock = lock_folder_shared(snapshot.folder);
    if (!fs::exists(snapshot.folder / snapshot_record)) {
        throw Error("its snapshot has just been removed");
    }
    futimens(lock.get(), nullptr);
    return lock;
}

workspace::KeptTree read_part(const Snapshot& snapshot, SnapshotPart part) {
    return {snapshot.folder / name_of(part), workspace::read_listing(listing_file(snapshot, part))};
}

void write_part(const Snapshot& draft, SnapshotPart part, const workspace::KeptTree& source) {
    workspace::link_tree(source, draft.folder / name_of(part));
    write_file(listing_file(draft, part), workspace::listing_text(source.listing));
}

void publish_snapshot(const Home& home, const Snapshot& draft) {
    const std::vector<Snapshot> replaced = find_snapshots(home, draft.keys.shelf, draft.keys.build);
    write_file(draft.folder / snapshot_record, json_text(record_of(draft), 1));
    fs::create_directories(home.snapshots());
    fs::rename(draft.folder,
               home.snapshots() / (draft.keys.shelf + '-' + draft.keys.build + '-' + random_id()));
    for (const Snapshot& old : replaced) {
        remove_snapshot(old.folder);
    }
}

void make_snapshots_durable(const Home& home) {
    std::vector<fs::path> pending = stored_folders(home);
    std::erase_if(pending, [](const fs::path& folder) {
        return fs::exists(folder / durable_mark) || !read_snapshot(folder);
    });
    if (pending.empty() || syncfs(workspace::open_folder(pending.front()).get()) != 0) {
        return;
    }
    for (const fs::path& folder : pending) {
        (void)guarded([&] { // It may have been removed meanwhile.
            const Fd lock = lock_folder_shared(folder);
            if (fs::exists(folder / snapshot_record)) {
                const auto last_use = fs::last_write_time(folder);
                write_file(folder / durable_mark, "");
                fs::last_write_time(folder, last_use);
            }
        });
    }
}

void remove_snapshot(const fs::path& folder) {
    const auto removed = guarded([&] {
        const Fd no_copy = lock_folder(folder);
        if (fs::remove(folder / snapshot_record) && fs::exists(folder / durable_mark)) {
            sync_folder(folder);
        }
        remove_tree(folder);
    });
    if (fs::exists(folder)) { // Else someone else was quicker.
        removed.value();
    }
}

std::vector<fs::path> snapshots_by_use(const Home& home) {
    std::multimap<fs::file_time_type, fs::path> by_use;
    for (const fs::path& folder : stored_folders(home)) {
        std::error_code gone;
        by_use.emplace(fs::last_write_time(folder, gone), folder);
    }
    const auto folders = std::views::values(by_use);
    return {folders.begin(), folders.end()};
}

void trim_snapshots(const Home& home, Bytes space) {
    const std::vector<fs::path> folders = snapshots_by_use(home);
    Bytes taken = 0;
    std::size_t count = 0;
    for (const fs::path& folder : std::views::reverse(folders)) {
        const auto snapshot = read_snapshot(folder);
        taken += snapshot ? snapshot->size : 0;
        if (!snapshot || space == 0 || taken > space || ++count > most_snapshots) {
            remove_snapshot(folder);
        }
    }
}

} // namespace loops::attempts
