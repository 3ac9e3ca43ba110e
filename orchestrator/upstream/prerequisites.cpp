#include "upstream/prerequisites.h"

#include "base/lock.h"
#include "git/mirror.h"
#include "git/signing.h"
#include "model/git_dependency.h"
#include "upstream/login.h"

namespace loops::upstream {
namespace {

/// Gives the copy the branches, tags and HEAD that its server has.
void update_copy(const git::Remote& remote) {
    const Fd lock = git::lock_mirror(remote.mirror, remote.stop);
    git::fetch(remote);
    std::vector<Strings> steps{{"fetch", "--prune", "--no-tags", "--no-write-fetch-head", "--", remote.mirror,
                                std::string("+") + git::fetched_branches + "*:refs/heads/*",
                                std::string("+") + git::fetched_tags + "*:refs/tags/*"}};
    if (const std::string branch = git::default_branch(remote).value(); !branch.empty()) {
        steps.push_back({"symbolic-ref", "HEAD", "refs/heads/" + branch});
    }
    for (const Strings& step : steps) {
        if (const Finished done = git::run_in_mirror(remote.mirror, step, remote.stop); !done.succeeded()) {
            throw Error("cannot copy " + remote.url + ": " + one_line(done.err), ErrorKind::damaged);
        }
    }
    git::pack_mirror(remote.mirror, remote.stop);
}

void fetch_dependency(const Home& home, const Config& config, const std::string& url,
                      const std::stop_token& stop) {
    const Job owner{.repo = url};
    const git::Remote remote = remote_of({dependency_copy(home, url), config, owner}, stop);
    const auto updated = guarded([&] { update_copy(remote); });
    if (updated || updated.error().kind() != ErrorKind::damaged) {
        return updated.value();
    }
    remove_tree(remote.mirror); // It holds nothing that the server lacks.
    if (const auto again = guarded([&] { update_copy(remote); }); !again) {
        throw Error(again.error().message()); // The job's own mirror is not to be repaired for it.
    }
}

void remove_unlisted_copies(const Home& home, const Config& config) {
    std::set<fs::path> listed;
    for (const auto& [repo, entry] : config.settings.repos) {
        for (const std::string& url : entry.git_dependencies) {
            listed.insert(dependency_copy(home, url));
        }
    }
    std::error_code never_made;
    for (const fs::path& copy : fs::directory_iterator(dependency_folder(home), never_made)) {
        if (!listed.contains(copy)) {
            (void)guarded([&] { remove_tree(copy); });
        }
    }
}

} // namespace

void meet_prerequisites(const Home& home, const Config& config, const Job& job, const std::stop_token& stop) {
    if (!config.settings.signing_key.empty()) {
        git::sign(config.settings, "A test of the key\n");
    }
    remove_unlisted_copies(home, config);
    for (const std::string& url : config.options_for(job).git_dependencies) {
        fetch_dependency(home, config, url, stop);
    }
}

} // namespace loops::upstream
