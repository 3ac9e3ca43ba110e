#include "landing/repair.h"

#include "base/lock.h"
#include "git/damage.h"
#include "git/mirror.h"
#include "landing/login.h"

namespace loops::landing {
namespace {

/// A fetch into the mirror itself would skip whatever its references claim that it has.
void refill_from_server(const Site& site, const std::stop_token& stop) {
    git::Remote remote = remote_of(site, stop);
    remote.mirror = site.mirror / "refill.git";
    remove_tree(remote.mirror);
    git::make_mirror(remote.mirror);
    git::fetch(remote).value();
    // git finds a pack by its index, so the index goes last.
    std::vector<fs::path> files(fs::recursive_directory_iterator(remote.mirror / "objects"), {});
    std::ranges::stable_partition(files, [](const fs::path& file) { return file.extension() != ".idx"; });
    for (const fs::path& file : files) {
        const fs::path place = site.mirror / file.lexically_relative(remote.mirror);
        if (fs::is_regular_file(file)) {
            fs::create_directories(place.parent_path());
            fs::rename(file, place);
            sync_folder(place.parent_path());
        }
    }
    sync_folder(site.mirror / "objects");
    fs::remove(site.mirror / "packed-refs");
    remove_tree(site.mirror / "refs/remotes");
    fs::rename(remote.mirror / "refs/remotes", site.mirror / "refs/remotes");
    if (fs::exists(remote.mirror / "packed-refs")) {
        fs::rename(remote.mirror / "packed-refs", site.mirror / "packed-refs");
    }
    remove_tree(remote.mirror);
}

bool has_tip(const Site& site, const std::stop_token& stop) {
    return site.job.tip.empty() ||
           git::run_in_mirror(site.mirror, {"rev-list", "--quiet", "--objects", site.job.tip, "--"}, stop)
               .succeeded();
}

} // namespace

Result<void> repair_mirror(const Site& site, const std::stop_token& stop) {
    return guarded([&] {
        fs::create_directories(site.mirror);
        const Fd claim = lock_folder(site.mirror, stop);
        git::make_mirror(site.mirror);
        git::set_aside_damaged_objects(site.mirror, stop);
        // Several effects may meet the same damage, and only the first has to fetch.
        if (!site.job.repo.empty() && (git::any_damage(site.mirror, stop) || !has_tip(site, stop))) {
            refill_from_server(site, stop);
        }
        git::set_aside_damaged_branches(site.mirror, stop);
        git::share_objects(site.mirror);
    });
}

} // namespace loops::landing
