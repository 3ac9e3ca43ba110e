#include "upstream/repair.h"

#include "base/lock.h"
#include "git/damage.h"
#include "git/mirror.h"
#include "upstream/linked_content.h"
#include "upstream/login.h"
#include "upstream/server.h"

namespace loops::upstream {
namespace {

/// A fetch into the mirror itself would skip whatever its references claim that it has.
void refill_from_server(const landing::JobMirror& mirror, const std::stop_token& stop) {
    git::Remote remote = remote_of(mirror, stop);
    remote.mirror = mirror.path / "refill.git";
    remove_tree(remote.mirror);
    git::make_mirror(remote.mirror);
    git::fetch(remote);
    // git finds a pack by its index, so the index goes last.
    std::vector<fs::path> files(fs::recursive_directory_iterator(remote.mirror / "objects"), {});
    std::ranges::stable_partition(files, [](const fs::path& file) { return file.extension() != ".idx"; });
    for (const fs::path& file : files) {
        const fs::path place = mirror.path / file.lexically_relative(remote.mirror);
        if (fs::is_regular_file(file)) {
            fs::create_directories(place.parent_path());
            fs::rename(file, place);
            sync_folder(place.parent_path());
        }
    }
    sync_folder(mirror.path / "objects");
    fs::remove(mirror.path / "packed-refs");
    remove_tree(mirror.path / "refs/remotes");
    fs::rename(remote.mirror / "refs/remotes", mirror.path / "refs/remotes");
    if (fs::exists(remote.mirror / "packed-refs")) {
        fs::rename(remote.mirror / "packed-refs", mirror.path / "packed-refs");
    }
    remove_tree(remote.mirror);
}

bool has_tip(const landing::JobMirror& mirror, const std::stop_token& stop) {
    const CommitId& tip = mirror.job.branch.tip;
    const Strings arguments{"rev-list", "--quiet", "--objects", tip, "--"};
    return tip.empty() || git::run_in_mirror(mirror.path, arguments, stop).succeeded();
}

/// A mirror that was lost learns again which URLs it trusts: those that the job's base has from its server's
/// base branch.
void adopt_base_again(const landing::JobMirror& mirror, const std::stop_token& stop) {
    const auto& branch = mirror.job.branch;
    const git::Repository repository(mirror.path);
    const auto fetched = repository.references(git::fetched_branches);
    if (branch.base.empty() || branch.stacked || !fetched.contains(branch.base_name)) {
        return;
    }
    if (const auto shared = repository.merge_base(branch.base, fetched.at(branch.base_name))) {
        const bool is_agents = is_work_branch(branch.base_name, mirror.job);
        adopt_linked_content(mirror, *shared, is_agents ? std::vector{*shared} : std::vector<CommitId>{},
                             stop);
    }
}

} // namespace

void repair_mirror(const landing::JobMirror& mirror, const std::stop_token& stop) {
    fs::create_directories(mirror.path);
    const Fd lock = lock_folder(mirror.path, stop);
    git::make_mirror(mirror.path);
    git::set_aside_damaged_objects(mirror.path, stop);
    // Several effects may meet the same damage, and only the first has to fetch.
    if (!mirror.job.repo.empty() && (git::any_damage(mirror.path, stop) || !has_tip(mirror, stop))) {
        refill_from_server(mirror, stop);
    }
    git::set_aside_damaged_branches(mirror.path, stop);
    // What fails here fails again for the attempt that needs it, whose card then says so.
    (void)guarded([&] { adopt_base_again(mirror, stop); });
    git::share_objects(mirror.path);
}

} // namespace loops::upstream
