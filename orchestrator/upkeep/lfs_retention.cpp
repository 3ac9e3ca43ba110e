#include "upkeep/lfs_retention.h"

#include "base/lock.h"
#include "git/lfs.h"
#include "git/transport.h"

#include <set>
#include <sys/stat.h>

namespace loops::upkeep {
namespace {

std::set<std::string> needed_lfs_objects(const fs::path& mirror, const std::vector<Job>& jobs) {
    const git::Repository repository(mirror);
    std::string work;
    for (const auto& [name, commit] : repository.references("refs/heads/")) {
        work += commit + '\n';
    }
    std::string tips = work;
    const auto fetched = repository.references(git::fetched_branches);
    for (const Job& job : jobs) {
        if (!job.branch.stacked && fetched.contains(job.branch.base_name)) {
            work += '^' + fetched.at(job.branch.base_name) + '\n';
            tips += fetched.at(job.branch.base_name) + '\n';
        }
    }
    std::set<std::string> needed;
    for (const auto& pointers : {git::lfs_pointers_in_history(mirror, work),
                                 git::lfs_pointers_in_history(mirror, tips, {"--no-walk"})}) {
        std::ranges::transform(pointers, std::inserter(needed, needed.end()), &git::LfsPointer::oid);
    }
    return needed;
}

} // namespace

Bytes prune_lfs_objects(const Home& home, board::Board& board, const fs::path& mirror,
                        const GcRequest& request) {
    const fs::path store = git::LfsStore(mirror).folder();
    if (!fs::exists(store)) {
        return 0;
    }
    // A job that opens from now on waits for this lock, and then fetches what it lacks.
    const Fd no_fetch = lock_folder(mirror, request.stop);
    const auto uses_it = [&](const Job& job) { return home.mirror(job) == mirror; };
    std::vector<Job> jobs;
    std::ranges::copy_if(board.finished_jobs(-1), std::back_inserter(jobs), uses_it);
    if (std::ranges::any_of(board.open_jobs(), uses_it)) {
        return 0;
    }
    const std::set<std::string> needed = needed_lfs_objects(mirror, jobs);
    Bytes freed = 0;
    for (const fs::path& file : std::vector<fs::path>(fs::recursive_directory_iterator(store), {})) {
        struct stat status{};
        if (lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
            Time(status.st_ctim.tv_sec * 1s) <= request.cutoff && !needed.contains(file.filename()) &&
            (request.dry_run || fs::remove(file))) {
            freed += static_cast<Bytes>(status.st_size);
        }
    }
    return freed;
}

} // namespace loops::upkeep
