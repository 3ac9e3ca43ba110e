#include "model/home.h"

#include "base/ids.h"
#include "model/repo_url.h"

#include <sys/stat.h>
#include <tuple>
#include <unistd.h>

namespace loops::inline model {

std::string Home::id() const { return stable_hash(root.string()); }

fs::path Home::results(const Attempt& attempt) const {
    const fs::path owner = attempt.task.empty() ? fs::path("checks") : fs::path("tasks") / attempt.task;
    return results(attempt.job) / owner / attempt.label();
}

fs::path Home::mirror(const Job& job) const {
    const std::string name = job.repo.empty() ? "job-" + job.id : stable_hash(repo_identity(job.repo));
    return state() / "mirrors" / (name + ".git");
}

void Home::make_folders() const {
    for (const fs::path& folder : {state(), queue(), results(), roles(), config(), attempts()}) {
        if (!fs::create_directories(folder)) {
            continue;
        }
        // One command under sudo must not shut the home's owner out.
        if (struct stat own{}; geteuid() == 0 && stat(root.c_str(), &own) == 0) {
            std::ignore = lchown(folder.c_str(), own.st_uid, own.st_gid);
        }
        if (folder == state()) {
            fs::permissions(folder, fs::perms::owner_all | fs::perms::group_all | fs::perms::set_gid);
        }
    }
}

} // namespace loops::inline model
