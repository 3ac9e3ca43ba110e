#include "upkeep/backup.h"

#include "base/ids.h"
#include "base/log.h"
#include "board/values.h"
#include "git/lfs.h"
#include "git/mirror.h"
#include "git/repository.h"
#include "git/transport.h"
#include "store/store.h"
#include "upstream/repair.h"
#include "upstream/sources.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <set>
#include <unistd.h>

namespace loops::upkeep {

namespace {

constexpr Bytes backup_part_size = 4 * mib;

/// What one mirror holds for its jobs.
struct MirrorWork {
    Job job; // Any of them, for its remote.
    std::vector<CommitId> commits;
    Strings base_branches; // A server is trusted to keep these, and no other.
};

std::map<fs::path, MirrorWork> work_by_mirror(const Home& home, board::Board& board) {
    std::map<fs::path, MirrorWork> found;
    for (const auto& jobs : {board.open_jobs(), board.finished_jobs(-1)}) {
        for (const Job& job : jobs) {
            MirrorWork& work = found[home.mirror(job)];
            work.job = job;
            work.commits.insert(work.commits.end(), {job.branch.base, job.branch.tip});
            // No branch holds a candidate during its verify, and a repair may have lost a task's branch.
            for (const Task& task : board.tasks(job.id)) {
                const Landing landing = task.landing() == nullptr ? Landing{} : *task.landing();
                work.commits.insert(work.commits.end(),
                                    {landing.candidate.value_or(Candidate{}).commit, task.work.head,
                                     task.work.incoming.value_or(Incoming{}).commit});
            }
            work.base_branches.push_back(job.branch.stacked ? "" : job.branch.base_name);
        }
    }
    return found;
}

void add_file(board::Database& copy, const std::string& path, const fs::path& file) {
    const Fd source = open_regular(file).value();
    for (std::string part; !(part = read_up_to(source.get(), backup_part_size)).empty();) {
        copy.run("INSERT INTO mirror_files VALUES (?, CAST(? AS BLOB))", {path, part});
    }
}

/// A submodule's commits need no place here, because only those that its server has can land.
void add_linked_content(board::Database& copy, const fs::path& mirror, const std::string& revisions) {
    std::set<fs::path> files{upstream::trusted_urls_file(mirror)};
    if (const git::LfsStore store(mirror); fs::exists(store.folder())) {
        for (const git::LfsPointer& pointer : git::lfs_pointers_in_history(mirror, revisions)) {
            files.insert(store.path(pointer));
        }
    }
    for (const fs::path& file : files) {
        if (fs::exists(file)) {
            add_file(copy, file.lexically_relative(mirror.parent_path()), file);
        }
    }
}

void add_mirror(board::Database& copy, const fs::path& mirror, const MirrorWork& work,
                const fs::path& scratch) {
    const git::Repository repository(mirror);
    const std::string name = mirror.filename();
    std::string revisions;
    const auto branches = repository.references("refs/heads/");
    for (const auto& [branch, commit] : branches) {
        revisions += commit + '\n';
    }
    for (const CommitId& commit : work.commits) {
        // A commit that a repair could not bring back must not fail every later backup.
        revisions +=
            !commit.empty() && guarded([&] { (void)repository.commit(commit); }) ? commit + '\n' : "";
    }
    for (const auto& [branch, commit] : repository.references(git::fetched_branches)) {
        revisions += has(work.base_branches, branch) ? '^' + commit + '\n' : "";
    }
    remove_tree(scratch);
    fs::create_directories(scratch);
    const Finished packed = git::run_in_mirror(
        mirror, {"pack-objects", "--revs", "--non-empty", "-q", scratch / "pack"}, {}, revisions);
    if (!packed.succeeded()) {
        throw Error(fmt::format("cannot read the work in {}: {}", mirror.string(), one_line(packed.err)));
    }
    add_linked_content(copy, mirror, revisions);
    // Files are restored in this order: git finds a pack by its index, and a branch needs its commit.
    for (const char* ending : {".pack", ".idx"}) {
        for (const fs::path& file : fs::directory_iterator(scratch)) {
            if (file.extension() == ending) {
                add_file(copy, fmt::format("{}/objects/pack/{}", name, file.filename().string()), file);
            }
        }
    }
    for (const auto& [branch, commit] : branches) {
        copy.run("INSERT INTO mirror_files VALUES (?, ?)",
                 {fmt::format("{}/refs/heads/{}", name, branch), commit + '\n'});
    }
}

/// The mirrors are read after the board, so they have every commit that the copy names. Gives the faults
/// of those that are left out.
Strings add_work(const Home& home, const Config& config, const fs::path& file) {
    board::Board copy(file);
    board::Database& database = copy.database();
    database.run("CREATE TABLE IF NOT EXISTS mirror_files (path TEXT NOT NULL, part BLOB NOT NULL)");
    const fs::path scratch = home.state() / (".draft-" + random_id());
    Strings faults;
    for (const auto& entry : work_by_mirror(home, copy)) {
        const fs::path& mirror = entry.first;
        const auto add = [&] {
            database.write([&] { add_mirror(database, mirror, entry.second, scratch); });
        };
        const auto first = fs::exists(mirror / "config") ? guarded(add) : Result<void>();
        if (first) {
            continue;
        }
        log_warning(fmt::format("repairing {}: {}", mirror.string(), first.error().message()));
        const auto repaired =
            guarded([&] { upstream::repair_mirror({mirror, config, entry.second.job, wall_time()}, {}); });
        if (const auto second = repaired ? guarded(add) : repaired; !second) {
            faults.push_back(fmt::format("{} ({})", mirror.filename().string(), second.error().message()));
        }
    }
    remove_tree(scratch);
    return faults;
}

void restore_file(board::Database& database, const std::string& path, const fs::path& target) {
    fs::create_directories(target.parent_path());
    const fs::path draft = target.parent_path() / "tmp_restored";
    const Fd file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0664));
    if (!file) {
        throw system_failure("cannot write " + target.string());
    }
    for (const board::Row& part :
         database.run("SELECT rowid FROM mirror_files WHERE path = ? ORDER BY rowid", {path})) {
        const auto rows = database.run("SELECT part FROM mirror_files WHERE rowid = ?", part);
        write_all(file.get(), std::get<std::string>(rows.at(0).at(0))).value();
    }
    if (fsync(file.get()) != 0) {
        throw system_failure("cannot write " + target.string());
    }
    fs::rename(draft, target);
    sync_folder(target.parent_path());
}

} // namespace

void unpack_backup(const Home& home, board::Board& board) {
    board::Database& database = board.database();
    if (database.integer("SELECT count(*) FROM sqlite_master WHERE name = 'mirror_files'") == 0) {
        return;
    }
    const auto paths = board::load_column<std::string>(
        database.run("SELECT path FROM mirror_files GROUP BY path ORDER BY min(rowid)"));
    for (const fs::path path : paths) {
        const fs::path mirrors = home.state() / "mirrors";
        const Fd claim = git::lock_mirror(mirrors / *path.begin());
        // A mirror that has survived may be ahead of the backup.
        if (!fs::exists(mirrors / path)) {
            restore_file(database, path, mirrors / path);
        }
    }
    database.run("DROP TABLE mirror_files");
}

void back_up(const Home& home, const fs::path& file) {
    Store store(home);
    const fs::path target = fs::absolute(file);
    if (fs::exists(fs::symlink_status(target))) {
        throw bad_input(
            fmt::format("{} exists, and a backup overwrites nothing: name a new file", target.string()));
    }
    // The copy has another name until it is whole, so that a partial one never passes for a backup.
    const fs::path draft = target.parent_path() / (".loops-backup-" + random_id());
    const Fd handle(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!handle) {
        throw system_failure("cannot write in " + target.parent_path().string());
    }
    Strings faults;
    const auto copied = guarded([&] {
        store.board().database().copy_to(draft);
        faults = add_work(home, store.lenient_config(), draft);
        if (fsync(handle.get()) != 0) {
            throw system_failure("cannot write " + target.string());
        }
        fs::rename(draft, target);
        sync_folder(target.parent_path());
    });
    fs::remove(draft);
    copied.value();
    if (!faults.empty()) {
        throw Error(
            fmt::format("{} is written, but lacks the work in {}", target.string(), join(faults, " and ")));
    }
}

} // namespace loops::upkeep
