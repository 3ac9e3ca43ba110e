#include "attempts/snapshots/snapshots.h"

#include "attempts/services.h"
#include "attempts/test_results.h"
#include "base/log.h"
#include "base/patterns.h"
#include "base/secrets.h"
#include "sandbox/ownership.h"

#include <fmt/core.h>
#include <thread>

namespace loops::attempts {
namespace {

using workspace::KeptTree, workspace::Listed;

/// A check also shows that the registries answer, and that the machine's programs still work.
constexpr Duration longest_reuse = 24h;

/// Whether it is, or leads to, what a package manager has fetched into the home.
bool is_download(const Listed& each) {
    constexpr auto folders =
        names("pip", "uv", "pdm", "pipenv", "pypoetry/cache", "pypoetry/artifacts", "npm", "pnpm",
              "pnpm-store", "yarn", "yarn-global", "bun", "node", "node-gyp", "cargo/registry", "cargo/git",
              "go-modules", "bundler", "composer", "gradle/caches/modules-2", "gradle/wrapper", "maven",
              "nuget", "ms-playwright", "puppeteer", "Cypress", "huggingface");
    return std::ranges::any_of(folders, [&](std::string_view name) {
        const std::string folder = fmt::format("{}/{}", cache_folder, name);
        return is_within(each.path, folder) ||
               (each.kind == Listed::Kind::folder && is_within(folder, each.path));
    });
}

std::optional<Snapshot> snapshot_of(const Assignment& assignment, const CommitId& commit) {
    const SnapshotKeys keys = snapshot_keys(assignment, commit);
    std::vector<Snapshot> found = find_snapshots(assignment.home, keys.shelf, keys.build);
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

/// That of the job's base. After a sync there may be none, and the job goes on with the one that it had.
std::optional<Snapshot> snapshot_of_job(const Assignment& assignment) {
    const Job& job = assignment.job;
    if (auto snapshot = snapshot_of(assignment, job.branch.base)) {
        return snapshot;
    }
    for (const Attempt& check : assignment.board.latest_attempts(job.id, AttemptKind::base_check, 1)) {
        if (check.outcome == Outcome::done && check.commit != job.branch.base) {
            return snapshot_of(assignment, check.commit);
        }
    }
    return std::nullopt;
}

bool has_room_for(const Assignment& assignment, Bytes size) {
    return size <= largest_copy(assignment) &&
           fs::space(assignment.home.state()).available >= size + assignment.config.settings.min_free_space;
}

/// Nothing from a snapshot is committed, so an agent must build its artifacts itself.
bool holds_artifacts(const KeptTree& built, const Assignment& assignment) {
    return assignment.is_agent() && std::ranges::any_of(assignment.task.artifacts, [&](const auto& artifact) {
               return std::ranges::any_of(built.listing, [&](const Listed& each) {
                   return each.is_held_file() && covers(artifact, each.path);
               });
           });
}

void fill_home(const Assignment& assignment, const KeptTree& home) {
    workspace::copy_tree(home, assignment.sandbox.folder.home(),
                         sandbox::other_owner(assignment.attempt.runtime));
}

/// Python knows a source file by its size and its time in whole seconds, so it would miss an edit that a
/// quick agent made in the second in which the base was checked out.
void wait_for_a_new_second(const Assignment& assignment, const KeptTree& built) {
    workspace::FileTime latest{};
    for (const Listed& each : built.listing) {
        latest = each.path.ends_with(".py") ? std::max(latest, each.time) : latest;
    }
    // The clock of the file system lags by a few milliseconds.
    std::this_thread::sleep_for(std::chrono::floor<std::chrono::seconds>(latest) + 1s + 10ms -
                                workspace::present_file_time(assignment.sandbox.folder.root));
}

bool lend_all(const Assignment& assignment, sandbox::Runtime& runtime,
              const std::function<void(const KeptTree*)>& check_out) {
    const auto snapshot = snapshot_of_job(assignment);
    if (!snapshot || !snapshot->is_warm || !has_room_for(assignment, snapshot->size) ||
        snapshot->image != image_ids(assignment, runtime)) {
        return false;
    }
    if (workspace::present_file_time(assignment.sandbox.folder.root) <= snapshot->newest) {
        throw Error("the clock has been set back, so changes would look older than what was built");
    }
    const Fd held = hold_snapshot(*snapshot);
    const KeptTree built = read_part(*snapshot, SnapshotPart::workspace);
    if (holds_artifacts(built, assignment)) {
        return false;
    }
    fill_home(assignment, read_part(*snapshot, SnapshotPart::home));
    check_out(&built);
    if (assignment.is_agent()) {
        wait_for_a_new_second(assignment, built);
    }
    return true;
}

/// A named base branch may be one that agents wrote, so its cache is only for jobs on the same commit.
/// True if it lends more than downloads.
bool lend_cache(const Assignment& assignment, bool only_downloads) {
    const SnapshotKeys keys = snapshot_keys(assignment, assignment.job.branch.base);
    const std::vector<Snapshot> shelf = find_snapshots(assignment.home, keys.shelf);
    const auto snapshot = std::ranges::find_if(shelf, [&](const Snapshot& each) {
        return each.has_cache && (each.is_trunk || (!each.is_stacked && each.keys.build == keys.build));
    });
    if (snapshot == shelf.end()) {
        return false;
    }
    const Fd held = hold_snapshot(*snapshot);
    KeptTree home = read_part(*snapshot, SnapshotPart::home);
    std::erase_if(home.listing, [&](const Listed& each) {
        return !is_within(each.path, cache_folder) || (only_downloads && !is_download(each));
    });
    if (!has_room_for(assignment, workspace::size_of_copy(home.listing))) {
        return false;
    }
    fill_home(assignment, home);
    return std::ranges::any_of(home.listing,
                               [](const Listed& each) { return each.is_held_file() && !is_download(each); });
}

} // namespace

bool lend_snapshot(const Assignment& assignment, sandbox::Runtime& runtime,
                   const std::function<void(const KeptTree*)>& check_out) {
    const auto do_without = [&](const char* what, const Error& error) {
        log_warning(
            fmt::format("attempt {} starts without {}: {}", assignment.attempt.id, what, error.message()));
        workspace::empty_folder(assignment.sandbox.folder.home());
    };
    if (assignment.attempt.warm) {
        const auto is_warm = guarded([&] { return lend_all(assignment, runtime, check_out); });
        if (!is_warm) {
            do_without("what was built on the base", is_warm.error());
        } else if (*is_warm) {
            return true;
        }
    }
    check_out(nullptr);
    // A cache can hold the results of builds and tests, as Go's does, so it makes a check of work warm.
    const bool judges_work = !one_of(assignment.attempt.kind, AttemptKind::agent, AttemptKind::base_check);
    const auto has_results =
        guarded([&] { return lend_cache(assignment, judges_work && !assignment.attempt.warm); });
    if (!has_results) {
        do_without("~/.cache", has_results.error());
    }
    return judges_work && has_results && *has_results;
}

std::optional<policy::Evidence> reuse_base_check(const Assignment& assignment, sandbox::Runtime& runtime) {
    const Attempt& attempt = assignment.attempt;
    if (attempt.kind != AttemptKind::base_check || sandbox::has_launch(assignment.sandbox.folder)) {
        return std::nullopt;
    }
    const auto reuse = [&]() -> std::optional<policy::Evidence> {
        const auto snapshot = snapshot_of(assignment, attempt.commit);
        if (!snapshot || snapshot->keys.conditions != snapshot_keys(assignment, attempt.commit).conditions) {
            return std::nullopt;
        }
        const PassedCheck& check = snapshot->check;
        if (assignment.now < check.finished_at || assignment.now > check.finished_at + longest_reuse ||
            snapshot->image != image_ids(assignment, runtime)) {
            return std::nullopt;
        }
        const Fd held = hold_snapshot(*snapshot);
        if (const auto names = read_file(snapshot->test_names())) {
            write_file(test_names_file(assignment.home, attempt), *names, Durability::synced);
        }
        write_file(assignment.home.results(attempt) / sandbox::stdout_file,
                   fmt::format("Not run again: this check passed in job {} at {}. Its output ended:\n\n{}\n",
                               check.job, iso_time(check.finished_at), check.output_tail));
        return policy::Evidence{.exit_code = 0,
                                .output_tail = check.output_tail,
                                .finished_at = assignment.now,
                                .limits = assignment.sandbox.limits,
                                .preparation = {.command = masked(assignment.check)},
                                .tests = check.tests,
                                .reused = ReusedCheck{check.job, check.took}};
    };
    return guarded(reuse).value_or(std::nullopt);
}

} // namespace loops::attempts
