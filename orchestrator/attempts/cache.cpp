#include "attempts/cache.h"

#include "base/ids.h"
#include "base/lock.h"
#include "base/log.h"
#include "model/repo_url.h"
#include "sandbox/tree.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::attempts {
namespace {

constexpr auto cache_lifetime = 14 * 24h;

/// The folder that is locked while its `current` is read or replaced. A named `base_branch` has its
/// own, because it may be a branch that agents wrote.
fs::path cache_shelf(const Assignment& assignment) {
    const Strings key{repo_identity(assignment.job.repo), assignment.options.base_branch.value_or(""),
                      assignment.sandbox.limits.image, std::string(name_of(assignment.attempt.runtime))};
    return assignment.home.caches() / stable_hash(join(key, "\n"));
}

fs::path cache_in_sandbox(const Assignment& assignment) {
    return assignment.sandbox.folder.home() / ".cache";
}

/// The copy counts against the disk cap as the downloads would have, and must leave room to work in.
Bytes cache_limit(const Assignment& assignment) { return assignment.sandbox.limits.disk / 2; }

bool has_room_for(const Assignment& assignment, Bytes size) {
    return fs::space(assignment.home.state()).available >= size + assignment.config.settings.min_free_space;
}

/// What a copy takes, in which no file is sparse or shared.
Bytes size_of_copy(const fs::path& tree) {
    constexpr Bytes block = 4 * kib;
    Bytes total = 0;
    sandbox::walk_tree(tree, [&](const char* /*path*/, const struct stat& status) {
        total += (std::min(static_cast<Bytes>(status.st_size), 1024 * gib) / block + 1) * block;
    });
    return total;
}

void copy_cached_file(const char* from, const fs::path& to, const struct stat& status) {
    const Fd source = open_regular(from, Links::refuse).value();
    const Fd target(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                         (status.st_mode & S_IXUSR) != 0 ? 0775 : 0664));
    // This shares the blocks on a file system that can, and never the file.
    ssize_t copied = target ? 1 : -1;
    while (copied > 0) {
        copied = copy_file_range(source.get(), nullptr, target.get(), nullptr, gib, 0);
    }
    const std::array times{status.st_atim, status.st_mtim};
    if (copied < 0 || futimens(target.get(), times.data()) != 0) {
        throw system_failure("cannot write " + to.string());
    }
}

/// A link is copied as its text and never followed. Special files and special modes are dropped.
void copy_cache(const fs::path& from, const fs::path& to) {
    sandbox::walk_tree(from, [&](const char* path, const struct stat& status) {
        const fs::path target = to.string() + (path + from.string().size());
        if (S_ISDIR(status.st_mode)) {
            fs::create_directory(target);
        } else if (S_ISLNK(status.st_mode)) {
            fs::copy_symlink(path, target);
        } else if (S_ISREG(status.st_mode)) {
            copy_cached_file(path, target, status);
        }
    });
}

/// Renames the cache first, so that a crash cannot leave half of it in use.
void drop_cache(const fs::path& shelf) {
    remove_tree(shelf / "old");
    if (fs::exists(shelf / "current")) {
        fs::rename(shelf / "current", shelf / "old");
        remove_tree(shelf / "old");
    }
}

void replace_cache(const Assignment& assignment) {
    const fs::path left = cache_in_sandbox(assignment);
    const fs::path shelf = cache_shelf(assignment);
    const fs::path draft = shelf / "draft";
    fs::create_directories(shelf);
    const Fd lock = lock_folder(shelf);
    remove_tree(draft);
    sandbox::open_up(left);
    const Bytes size = size_of_copy(left);
    if (size > cache_limit(assignment)) {
        // Starting afresh sheds the packages that are no longer used.
        drop_cache(shelf);
        throw Error(fmt::format("its {} is over half of sandbox.disk", size_text(size)));
    }
    if (!has_room_for(assignment, size)) {
        throw Error("it would leave less than min_free_space");
    }
    const auto drafted = guarded([&] { copy_cache(left, draft); });
    if (!drafted) {
        remove_tree(draft);
        drafted.value();
    }
    // A power cut must not leave empty files that every later `setup` would trust.
    syncfs(lock.get());
    drop_cache(shelf);
    fs::rename(draft, shelf / "current");
}

void drop_unused_caches(const Home& home) {
    for (const fs::path& shelf : fs::directory_iterator(home.caches())) {
        if (fs::last_write_time(shelf) < fs::file_time_type::clock::now() - cache_lifetime) {
            const Fd lock = lock_folder(shelf);
            remove_tree(shelf / "draft");
            drop_cache(shelf);
        }
    }
}

} // namespace

Variables cache_variables(const sandbox::Places& places) {
    const std::string cache = places.home / ".cache";
    return {
        {"XDG_CACHE_HOME", cache},
        {"npm_config_cache", cache + "/npm"},
        {"npm_config_store_dir", cache + "/pnpm-store"},
        {"pnpm_config_store_dir", cache + "/pnpm-store"},
        {"YARN_GLOBAL_FOLDER", cache + "/yarn-global"},
        {"BUN_INSTALL_CACHE_DIR", cache + "/bun"},
        {"CARGO_HOME", cache + "/cargo"},
        {"GOMODCACHE", cache + "/go-modules"},
        {"BUNDLE_USER_CACHE", cache + "/bundler"},
        {"BUNDLE_GLOBAL_GEM_CACHE", "true"},
        {"COMPOSER_CACHE_DIR", cache + "/composer"},
        {"GRADLE_USER_HOME", cache + "/gradle"},
        {"MAVEN_ARGS", "-Dmaven.repo.local=" + cache + "/maven"},
        {"NUGET_PACKAGES", cache + "/nuget"},
    };
}

void lend_cache(const Assignment& assignment) {
    const fs::path shelf = cache_shelf(assignment);
    const fs::path copy = cache_in_sandbox(assignment);
    const auto lent = guarded([&] {
        if (!fs::exists(shelf)) {
            return;
        }
        const Fd lock = lock_folder(shelf);
        futimens(lock.get(), nullptr);
        const Bytes size = size_of_copy(shelf / "current");
        if (size <= cache_limit(assignment) && has_room_for(assignment, size)) {
            fs::create_directories(copy.parent_path());
            copy_cache(shelf / "current", copy);
        }
    });
    if (!lent) {
        log_warning(fmt::format("attempt {} starts without the dependency cache: {}", assignment.attempt.id,
                                lent.error().message()));
        remove_tree(copy);
    }
}

void keep_cache(const Assignment& assignment) {
    // The base of a stacked job is agents' work that nobody has reviewed.
    if (assignment.attempt.kind != AttemptKind::base_check || assignment.job.branch.stacked ||
        assignment.job.repo.empty()) {
        return;
    }
    const auto kept = guarded([&] {
        if (fs::is_directory(fs::symlink_status(cache_in_sandbox(assignment)))) {
            replace_cache(assignment);
            drop_unused_caches(assignment.home);
        }
    });
    if (!kept) {
        log_warning(fmt::format("the dependency cache of {} is not kept: {}", assignment.job.repo,
                                kept.error().message()));
    }
}

} // namespace loops::attempts
