#include "landing/remote.h"

#include "forge/pull_request.h"
#include "git/repository.h"
#include "landing/login.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::landing {
namespace {

// A push of these runs them, with the repository's secrets.
constexpr auto ci_files =
    names("/.github/workflows", "/.github/actions", "/.gitlab-ci.yml", "/.gitlab/ci", "/.gitea/workflows",
          "/.forgejo/workflows", "/.woodpecker", "/.woodpecker.y*ml", "/.drone.yml", "/.circleci",
          "/.buildkite", "/.travis.yml", "/Jenkinsfile", "/azure-pipelines.yml", "/bitbucket-pipelines.yml");

} // namespace

Strings protected_changes(const Site& site, const CommitId& commit) {
    const Strings patterns =
        site.config.options_for(site.job).protected_paths.value_or(Strings(ci_files.begin(), ci_files.end()));
    const git::Repository repository(site.mirror);
    const auto changed_since = [&](const CommitId& since) {
        return repository.changed_paths(repository.commit(since).tree, repository.commit(commit).tree);
    };
    Strings paths = changed_since(site.job.base);
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(patterns,
                                    [&](const std::string& pattern) { return path_matches(pattern, path); });
    });
    for (const CommitId& trusted : {site.job.approved, site.job.pushed}) {
        if (!trusted.empty() && !paths.empty()) {
            std::erase_if(paths, [changed = changed_since(trusted)](const std::string& path) {
                return !has(changed, path);
            });
        }
    }
    return paths;
}

Result<void> push_branch(const Site& site, const std::string& branch, const std::stop_token& stop) {
    return guarded([&] {
        if (branch == site.job.base_branch) {
            throw Error("the base branch, '" + branch + "', is never written");
        }
        // The board says where the job's own branch is, even if a repaired mirror has lost the reference.
        const auto commit =
            branch == site.job.branch ? site.job.tip : git::Repository(site.mirror).branch(branch);
        if (!commit) {
            throw Error("the mirror has no branch " + branch);
        }
        if (!site.job.repo.empty()) {
            git::push(remote_of(site, stop), *commit, branch).value();
        }
    });
}

Result<std::string> publish_pull_request(const Site& site, const std::string& body,
                                         const std::stop_token& stop) {
    const Job& job = site.job;
    const RepoUrl url(job.repo);
    if (url.host.empty()) {
        return Error("a pull request needs a `repo` on GitHub, GitLab or Gitea");
    }
    auto host = forge::find_host(site.config, job.repo);
    if (const auto login = kept_login(site.mirror); host && host->token.empty() && login) {
        host->token = login->password.value_or("");
    }
    if (!host || host->token.empty()) {
        return Error(fmt::format("a pull request needs a token for {}. {}", url.host,
                                 forge::token_advice(site.config, job.repo)));
    }
    return forge::publish(*host, {job.branch, job.base_branch, job.title, body}, [&](HttpRequest request) {
        request.stop = stop;
        return http_send(request);
    });
}

} // namespace loops::landing
