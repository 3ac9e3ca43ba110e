#include "model/home.h"

#include "base/ids.h"
#include "model/repo_url.h"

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
    if (fs::create_directories(state())) {
        fs::permissions(state(), fs::perms::owner_all | fs::perms::group_all | fs::perms::set_gid);
    }
    for (const fs::path& folder : {queue(), results(), roles(), config(), attempts()}) {
        fs::create_directories(folder);
    }
}

} // namespace loops::inline model
