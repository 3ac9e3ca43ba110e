#include "upstream/access.h"

#include "base/clock.h"
#include "base/ids.h"
#include "forge/api.h"
#include "git/mirror.h"
#include "model/repo_url.h"
#include "upstream/login.h"

namespace loops::upstream {

Result<void> test_push_access(const Config& config, const std::string& repo, const std::stop_token& stop) {
    const fs::path mirror = fs::temp_directory_path() / ("loops-access-" + random_id());
    auto tried = guarded([&] {
        const Fd made = git::lock_mirror(mirror, stop);
        const Job job{.repo = repo};
        git::Remote remote = remote_of({mirror, config, job, wall_time()}, stop);
        remote.timeout = std::min<Duration>(remote.timeout, 30s);
        // With no commit at hand, it rehearses the deletion of a branch that does not exist.
        git::run_git(remote, "push to",
                     {"push", "--dry-run", "--no-signed", "--", repo, ":refs/heads/job/" + random_id()})
            .value();
    });
    remove_tree(mirror);
    // The message holds git's own words.
    if (!tried && git::failure_kind_in(tried.error().message()) == git::FailureKind::login) {
        return Error(tried.error().message(), ErrorKind::forbidden);
    }
    return tried;
}

Result<void> test_token(const Config& config, const std::string& repo, const std::stop_token& stop) {
    const auto host = forge::find_host(config, repo);
    if (!host || RepoUrl(repo).is_http()) {
        return test_push_access(config, repo, stop);
    }
    return guarded([&] {
        forge::Client client(*host, forge::live_transport(stop));
        forge::api_of(client)->own_login();
    });
}

} // namespace loops::upstream
