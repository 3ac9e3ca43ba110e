#include "upkeep/gc.h"

#include "attempts/snapshots/store.h"
#include "base/ids.h"
#include "base/lock.h"
#include "board/pruned.h"
#include "git/mirror.h"
#include "trial/trial_home.h"
#include "upkeep/checkouts.h"
#include "upkeep/lfs_retention.h"
#include "upkeep/pruning.h"
#include "upkeep/snapshots.h"

#include <fmt/core.h>
#include <set>
#include <sys/stat.h>

namespace loops::upkeep {
namespace {

std::vector<fs::path> entries_in(const fs::path& folder) {
    std::error_code missing;
    return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

class Collector {
public:
    Collector(const Home& home, const Config& config, board::Board& board, const GcRequest& request)
        : home_(home), config_(config), board_(board), pruned_(board), request_(request),
          collected_{.dry_run = request.dry_run} {}

    Collected run() {
        attempt([&] { collect_temporary_files(); });
        collect_jobs();
        collect_snapshots();
        collect_checkouts();
        for (const std::string& path : request_.dry_run ? Strings{} : pruned_.leftovers()) {
            attempt([&] { remove_leftover(home_, pruned_, path); });
        }
        for (const fs::path& folder : entries_in(home_.unstored())) {
            attempt([&] { collect_unstored(folder); });
        }
        // The rejected go first, since an accepted spec is what marks an earlier one of its name as mended.
        for (const char* archive : {"rejected", "accepted"}) {
            for (const fs::path& file : entries_in(home_.queue() / archive)) {
                attempt([&] { collect_if(is_old(file), file); });
            }
        }
        for (const fs::path& mirror : entries_in(home_.state() / "mirrors")) {
            attempt([&] { collect_mirror(mirror); });
            attempt([&] { collect_lfs_objects(mirror); });
            attempt([&] { request_.dry_run ? void() : git::pack_mirror(mirror, request_.stop); });
        }
        for (const fs::path& folder : request_.dry_run ? std::vector<fs::path>{} : entries_in(trash())) {
            attempt([&] { remove_tree(folder); });
        }
        return std::move(collected_);
    }

private:
    /// One thing that cannot be removed must not keep the others.
    void attempt(const std::function<void()>& work) {
        if (request_.stop.stop_requested()) {
            return;
        }
        if (const auto done = guarded(work); !done) {
            collected_.failures.push_back(done.error().message());
        }
    }

    [[nodiscard]] fs::path trash() const { return home_.state() / "trash"; }
    [[nodiscard]] std::string in_home(const fs::path& path) const {
        return path.lexically_relative(home_.root);
    }

    /// Age counts from when the file was put there, because a moved file keeps its modification time.
    [[nodiscard]] bool is_old(const fs::path& path) const { return is_older(path, request_.cutoff); }

    static bool is_older(const fs::path& path, Time cutoff) {
        struct stat status{};
        return lstat(path.c_str(), &status) == 0 && Time(status.st_ctim.tv_sec * 1s) <= cutoff;
    }

    void collect_temporary_files() {
        constexpr Duration longest_in_use = 6h;
        const Time cutoff = std::max(request_.cutoff, wall_time() - longest_in_use);
        for (const fs::path& path : temporary_paths(home_)) {
            attempt([&] { collect_if(is_older(path, cutoff), path); });
        }
        for (const fs::path& trial : trial::abandoned_trials(home_)) {
            const Bytes size = disk_usage(trial);
            if (!request_.dry_run) {
                trial::remove_trial({trial}, config_.settings);
            }
            collected_.removed.push_back({in_home(trial), size});
        }
    }

    void collect_checkouts() {
        for (const fs::path& checkout : result_checkouts(home_)) {
            const fs::path results = checkout.parent_path();
            attempt([&] {
                const bool is_known = !gone_.contains(results) && board_.job(JobId(results.filename()));
                collect_if(is_known && is_old(results / "SUMMARY.md"), checkout);
            });
        }
        if (!request_.dry_run) {
            std::ranges::move(free_disk_of_checkouts(home_, config_.settings),
                              std::back_inserter(collected_.removed));
        }
    }

    void collect_jobs() {
        std::vector<Job> old = board_.finished_jobs(-1);
        std::erase_if(old, [&](const Job& job) { return job.changed_at > request_.cutoff; });
        std::vector<Job> reviewed = old;
        std::erase_if(reviewed, is_ready_for_review);
        const auto doubts = doubts_about_server_copies(home_, config_, reviewed, request_.stop);
        for (const Job& job : old) {
            attempt([&] { collect_job(job, doubts.contains(job.id) ? doubts.at(job.id) : ""); });
        }
    }

    /// `doubt` is why its branch may no longer be on the server, or "".
    void collect_job(const Job& listed, const std::string& doubt) {
        const JobId& id = listed.id;
        Strings leftovers;
        std::string title;
        // The job is checked and pruned in one transaction, because `sync` may reopen the job at any time.
        board_.write([&] {
            const auto job = board_.job(id);
            if (!job || job->changed_at != listed.changed_at ||
                job->review.archived != listed.review.archived) {
                return;
            }
            const JobWork work{*job, board_.tasks(id)};
            const auto attempts = board_.all_attempts(id);
            if (const auto why = reason_to_spare(work, attempts, board_.open_jobs(), doubt)) {
                collected_.spared.push_back({id, *why});
                return;
            }
            title = one_line(job->title, 60);
            leftovers = leftovers_of(home_, work, attempts);
            if (!request_.dry_run) {
                pruned_.prune(work, leftovers, wall_time());
            }
        });
        if (leftovers.empty()) {
            return;
        }
        Removal removal{fmt::format("job {} ({})", id, title)};
        for (const std::string& path : leftovers) {
            gone_.insert(home_.root / path);
            removal.size += fs::exists(home_.root / path) ? disk_usage(home_.root / path) : 0;
        }
        collected_.removed.push_back(std::move(removal));
    }

    void collect_if(bool unwanted, const fs::path& path, void (*remove)(const fs::path&) = remove_tree) {
        if (unwanted && gone_.insert(path).second) {
            const Bytes size = disk_usage(path);
            if (!request_.dry_run) {
                remove(path);
            }
            collected_.removed.push_back({in_home(path), size});
        }
    }

    /// The files of an attempt that could not be committed are of no use once a later one has landed.
    void collect_unstored(const fs::path& folder) {
        const auto left_by = board_.attempt(AttemptId(folder.filename()));
        const auto task = left_by ? board_.task(left_by->task) : std::nullopt;
        collect_if(task && task->state() == TaskState::done && task->changed_at <= request_.cutoff, folder);
    }

    [[nodiscard]] bool has_branches(const fs::path& folder) const {
        return std::ranges::any_of(entries_in(folder), [&](const fs::path& path) {
            return fs::is_directory(path) ? has_branches(path) : !gone_.contains(path);
        });
    }

    [[nodiscard]] bool is_borrowed(const fs::path& mirror) const {
        return std::ranges::any_of(entries_in(home_.results()), [&](const fs::path& results) {
            const std::string lenders =
                read_tail(results / "workspace/.git/objects/info/alternates", 64 * kib);
            return !gone_.contains(results) && contains(lenders, mirror.filename().string());
        });
    }

    bool has_jobs(const fs::path& mirror) {
        const auto uses_it = [&](const Job& job) {
            return home_.mirror(job) == mirror && !gone_.contains(home_.results(job.id));
        };
        return std::ranges::any_of(board_.open_jobs(), uses_it) ||
               std::ranges::any_of(board_.finished_jobs(-1), uses_it);
    }

    void collect_mirror(const fs::path& mirror) {
        if (!is_old(mirror) || has_branches(mirror / "refs/heads") || is_borrowed(mirror) ||
            has_jobs(mirror)) {
            return;
        }
        const Fd no_fetch = lock_folder(mirror, request_.stop);
        const Bytes size = disk_usage(mirror);
        // No job can be accepted between the last look and the move.
        board_.write([&] {
            if (!has_jobs(mirror) && !has_branches(mirror / "refs/heads")) {
                discard(mirror, size);
            }
        });
    }

    void collect_lfs_objects(const fs::path& mirror) {
        const bool is_gone = !collected_.removed.empty() && collected_.removed.back().what == in_home(mirror);
        if (const Bytes size = is_gone ? 0 : prune_lfs_objects(home_, board_, mirror, request_); size > 0) {
            collected_.removed.push_back({"old Git LFS files in " + in_home(mirror), size});
        }
    }

    void collect_snapshots() {
        const fs::path of_earlier_releases = home_.state() / "caches";
        attempt([&] { collect_if(fs::exists(of_earlier_releases), of_earlier_releases); });
        for (const fs::path& snapshot : attempts::snapshots_by_use(home_)) {
            attempt([&] { collect_if(is_old(snapshot), snapshot, attempts::remove_snapshot); });
        }
        if (!request_.dry_run) {
            attempt([&] { attempts::trim_snapshots(home_, config_.settings.snapshot_space); });
            std::ranges::move(free_disk_of_snapshots(home_, config_.settings),
                              std::back_inserter(collected_.removed));
        }
    }

    /// Renames the folder into the trash, so that nothing can use it while it is half removed.
    void discard(const fs::path& folder, Bytes size) {
        if (!request_.dry_run) {
            fs::create_directories(trash());
            fs::rename(folder, trash() / random_id());
        }
        collected_.removed.push_back({in_home(folder), size});
    }

    const Home& home_;
    const Config& config_;
    board::Board& board_;
    board::Pruned pruned_;
    const GcRequest& request_;
    std::set<fs::path> gone_; // What has been removed, or in a dry run would have been.
    Collected collected_;
};

} // namespace

Collected collect_garbage(const Home& home, const Config& config, board::Board& board,
                          const GcRequest& request) {
    return Collector(home, config, board, request).run();
}

} // namespace loops::upkeep
