#pragma once

#include "git/changes.h"
#include "landing/candidate.h"
#include "run_git.h"
#include "scratch.h"
#include "upstream/linked_content.h"
#include "upstream/remote.h"
#include "upstream/upstream.h"
#include "workspace/workspace.h"

namespace loops::upstream {

using namespace landing;
using namespace workspace;

/// A repository with one job, whose tasks are shell scripts. Plays the dispatcher's part.
struct Bench {
    Scratch scratch;
    fs::path origin = scratch.path / "origin";
    fs::path mirror = scratch.path / "mirrors/m.git";
    WorkspacePaths paths{scratch.path / "tree", scratch.path / "books", mirror / "objects"};
    Config config;
    Job job{.id = "j1", .title = "The job", .repo = origin, .branch = {"job/j1"}};
    Attempt attempt;
    Time now = Time(1'800'000'000s);

    explicit Bench(const std::string& base) {
        make_repository(origin, base);
        open().value();
    }

    JobMirror job_mirror() { return {mirror, config, job, now += 1s}; }

    Result<policy::Fetched> open() {
        auto opened = guarded([&] { return open_job(job_mirror(), {}, {}); });
        if (opened) {
            job.branch.base_name = opened->base_branch;
            job.branch.tip = job.branch.base = opened->base;
        }
        return opened;
    }

    static Task task(const std::string& id) {
        return {.id = TaskId(id), .job = "j1", .title = "Do " + id, .role = "backend"};
    }

    Prepared prepare(const Task& task) {
        attempt.commit = job.branch.tip;
        return prepare_workspace(job_mirror(), task, job.branch.tip, paths);
    }

    Stored store(Task& task, const Strings& by_products = {}) {
        GuestRecords records;
        for (const std::string& path : by_products) {
            records.by_products[path] = {};
        }
        Stored stored =
            store_workspace(job_mirror(), task, attempt, paths, records, [&](const SubmoduleMove& move) {
                return objection_to(job_mirror(), move, {}, {});
            });
        task.work.head = stored.commit;
        return stored;
    }

    Stored work(Task& task, const std::string& script) {
        prepare(task);
        inside(script);
        return store(task);
    }

    Candidate candidate(const Task& task) {
        return make_candidate(job_mirror(), task, job.branch.tip).candidate;
    }

    /// The conflicts, if it did not land.
    std::vector<Conflict> land(Task& task) {
        const Candidate merged = candidate(task);
        task.work.conflicts = merged.conflicts;
        if (merged.conflicts.empty()) {
            advance_branch(job_mirror(), merged.commit);
            job.branch.tip = merged.commit;
            task.work.head.clear();
        }
        return merged.conflicts;
    }

    /// Runs and lands a task that meets no conflict.
    void land_script(const std::string& script) {
        Task other = task(random_id());
        work(other, script);
        REQUIRE(land(other).empty());
    }

    std::string inside(const std::string& script) const { return sh(paths.tree, script); }
    std::string files(const CommitId& commit) const { return join(git::list_files(mirror, commit), " "); }
    std::string file(const CommitId& commit, const std::string& path) const {
        return git::file_at(mirror, commit, path).value_or("(none)");
    }
};

/// The error's message, or "" for a success.
inline std::string complaint(const auto& result) { return result ? "" : result.error().message(); }

} // namespace loops::upstream
