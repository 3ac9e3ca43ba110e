#include "attempts/snapshots/snapshots.h"

#include "attempts/test_results.h"
#include "base/log.h"
#include "base/secrets.h"
#include "policy/gate/rules.h"
#include "sandbox/tree.h"
#include "workspace/built_files.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

using workspace::KeptTree, workspace::Listed;

bool file_holds_any(const fs::path& path, const Strings& secrets) {
    const Fd file = open_regular(path, Links::refuse).value();
    const std::size_t overlap = std::ranges::max(secrets, {}, &std::string::size).size();
    std::string window;
    for (std::string chunk; !(chunk = read_up_to(file.get(), mib)).empty();) {
        window.erase(0, window.size() - std::min(window.size(), overlap));
        window += chunk;
        if (std::ranges::any_of(secrets,
                                [&](const std::string& secret) { return contains(window, secret); })) {
            return true;
        }
    }
    return false;
}

void drop_path(KeptTree& tree, const std::string& path) {
    std::erase_if(tree.listing, [&](const Listed& each) { return is_within(each.path, path); });
}

/// Invariant 7. A tool's cache goes as a whole, because a cold run would trust what is left of it.
void drop_secrets(KeptTree& tree, const Strings& secrets) {
    if (secrets.empty()) {
        return;
    }
    std::set<std::string> dropped;
    for (const Listed& each : tree.listing) {
        const fs::path file = tree.folder / each.path;
        const std::string text = each.kind == Listed::Kind::link ? fs::read_symlink(file).string() : "";
        if ((each.is_held() && secret_in(each.path + ' ' + text)) ||
            (each.kind == Listed::Kind::file && file_holds_any(file, secrets))) {
            const bool is_cached = is_within(each.path, cache_folder);
            dropped.insert(is_cached ? each.path.substr(0, each.path.find('/', cache_folder.size() + 1))
                                     : each.path);
        }
    }
    for (const std::string& path : dropped) {
        drop_path(tree, path);
    }
}

class SnapshotDraft {
public:
    explicit SnapshotDraft(const Assignment& assignment)
        : assignment_(assignment), folder_(assignment.sandbox.folder) {}

    /// Writes the two parts, and notes in `draft` what they hold.
    void fill(Snapshot& draft) {
        list();
        draft.has_cache = std::ranges::any_of(home_.listing, [](const Listed& each) {
            return each.kind == Listed::Kind::folder && each.path == cache_folder;
        });
        draft.is_warm =
            has_fixed_paths() && holds_more_than_the_cache() && fits("the next sandboxes start cold");
        if (!draft.is_warm) {
            built_.listing.clear();
            std::erase_if(home_.listing, [&](const Listed& each) {
                return draft.is_stacked || !draft.has_cache || !is_within(each.path, cache_folder);
            });
            if (!fits("~/.cache starts afresh")) { // That sheds the packages that are no longer used.
                home_.listing.clear();
            }
        }
        const workspace::FileTime now = workspace::present_file_time(folder_.root);
        for (KeptTree* tree : {&built_, &home_}) {
            for (Listed& each : tree->listing) {
                each.time = std::min(each.time, now); // Output from the future would outrank any change.
                draft.newest = std::max(draft.newest, each.time);
            }
        }
        draft.size = size();
        write_part(draft, SnapshotPart::workspace, built_);
        write_part(draft, SnapshotPart::home, home_);
    }

private:
    [[nodiscard]] bool has_fixed_paths() const { return assignment_.attempt.runtime != RuntimeKind::host; }

    void list() {
        sandbox::open_up(home_.folder);
        home_.listing = workspace::list_all(home_.folder);
        drop_path(home_, ".gitconfig"); // It names a port of this one sandbox.
        if (has_fixed_paths()) {
            built_.listing =
                workspace::list_built_files(assignment_.mirror().path, assignment_.workspace({}));
        }
        Strings secrets = sandbox::launched_secrets(folder_);
        std::erase_if(secrets, std::not_fn(can_be_secret));
        drop_secrets(built_, secrets);
        drop_secrets(home_, secrets);
    }

    [[nodiscard]] bool holds_more_than_the_cache() const {
        return std::ranges::any_of(built_.listing, &Listed::is_held_file) ||
               std::ranges::any_of(home_.listing, [](const Listed& each) {
                   return each.is_held_file() && !is_within(each.path, cache_folder);
               });
    }

    [[nodiscard]] Bytes size() const {
        return workspace::size_of_copy(built_.listing) + workspace::size_of_copy(home_.listing);
    }

    [[nodiscard]] bool fits(const char* otherwise) const {
        const Bytes space = assignment_.config.settings.snapshot_space;
        const Bytes limit = std::min(largest_copy(assignment_), space);
        if (size() > limit) {
            log_warning(fmt::format("the {} that the check of {} left is over {}, so {}", size_text(size()),
                                    assignment_.job.repo,
                                    limit == space ? "snapshot_space" : "half of sandbox.disk", otherwise));
        }
        return size() <= limit;
    }

    const Assignment& assignment_;
    const sandbox::Folder& folder_;
    KeptTree built_{folder_.workspace()};
    KeptTree home_{folder_.home()};
};

} // namespace

void keep_snapshot(const Assignment& assignment, const SnapshotKeys& keys, const std::string& image,
                   const policy::Evidence& evidence) {
    const Job& job = assignment.job;
    const Bytes space = assignment.config.settings.snapshot_space;
    const bool has_failures = evidence.tests.failed > 0;
    if (!evidence.exited_well() || (has_failures && policy::guards_checks(assignment.options)) ||
        space == 0) {
        return;
    }
    Snapshot draft{.folder = assignment.sandbox.folder.root / "snapshot",
                   .keys = keys,
                   .image = image,
                   .check = {job.id, evidence.finished_at,
                             std::max<Duration>(evidence.finished_at - assignment.attempt.started_at, 0s),
                             evidence.tests, evidence.output_tail},
                   .is_trunk = !job.branch.stacked && !assignment.options.base_branch,
                   .is_stacked = job.branch.stacked};
    if (has_failures || job.tries.base_checks > 0) {
        draft.keys.conditions.clear(); // The next job is to find out for itself that the check is unsound.
    }
    const auto kept = guarded([&] {
        remove_tree(draft.folder);
        SnapshotDraft(assignment).fill(draft);
        if (const fs::path names = test_names_file(assignment.home, assignment.attempt); fs::exists(names)) {
            fs::copy_file(names, draft.test_names());
        }
        publish_snapshot(assignment.home, draft);
        trim_snapshots(assignment.home, space);
    });
    if (!kept) {
        log_warning(fmt::format("no snapshot of {} is kept: {}", job.repo, kept.error().message()));
    }
}

} // namespace loops::attempts
