#include "upstream/remote.h"

#include "forge/pull_request.h"
#include "git/repository.h"
#include "model/repo_url.h"
#include "upstream/lfs_objects.h"
#include "upstream/linked_content.h"
#include "upstream/login.h"

#include <fmt/core.h>

namespace loops::upstream {
namespace {

// A forge runs these files when they are pushed, with the repository's secrets.
constexpr auto ci_files =
    names("/.github/workflows", "/.github/actions", "/.gitlab-ci.yml", "/.gitlab/ci", "/.gitea/workflows",
          "/.forgejo/workflows", "/.woodpecker", "/.woodpecker.y*ml", "/.drone.yml", "/.circleci",
          "/.buildkite", "/.travis.yml", "/Jenkinsfile", "/azure-pipelines.yml", "/bitbucket-pipelines.yml");

} // namespace

Strings protected_changes(const landing::JobMirror& mirror, const CommitId& commit) {
    const Strings patterns = mirror.config.options_for(mirror.job)
                                 .protected_paths.value_or(Strings(ci_files.begin(), ci_files.end()));
    const git::Repository repository(mirror.path);
    const auto changed_since = [&](const CommitId& since) {
        return repository.changed_paths(repository.commit(since).tree, repository.commit(commit).tree);
    };
    Strings paths = changed_since(mirror.job.branch.base);
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(patterns,
                                    [&](const std::string& pattern) { return path_matches(pattern, path); });
    });
    for (const CommitId& trusted : {mirror.job.review.approved, mirror.job.branch.pushed}) {
        if (!trusted.empty() && !paths.empty()) {
            std::erase_if(paths, [changed = changed_since(trusted)](const std::string& path) {
                return !has(changed, path);
            });
        }
    }
    return paths;
}

void push_branch(const landing::JobMirror& mirror, const std::string& branch, const std::stop_token& stop) {
    if (branch == mirror.job.branch.base_name) {
        throw Error("the base branch, '" + branch + "', is never written");
    }
    // The board says where the job's own branch is, even if a repaired mirror has lost the reference.
    const auto commit = branch == mirror.job.branch.name ? mirror.job.branch.tip
                                                         : git::Repository(mirror.path).branch(branch);
    if (!commit) {
        throw Error("the mirror has no branch " + branch);
    }
    if (!mirror.job.repo.empty()) {
        // No pointer goes out whose content is neither here nor on the server.
        fetch_linked_content(mirror, *commit, {}, stop);
        push_lfs_files(mirror, *commit, branch, stop);
        git::push(remote_of(mirror, stop), *commit, branch);
    }
}

Result<std::string> publish_pull_request(const landing::JobMirror& mirror, const std::string& body,
                                         bool may_open, const std::stop_token& stop) {
    const Job& job = mirror.job;
    const RepoUrl url(job.repo);
    if (url.host.empty()) {
        return Error("a pull request needs a `repo` on GitHub, GitLab or Gitea");
    }
    auto host = forge::find_host(mirror.config, job.repo);
    if (const auto login = kept_login(mirror.path); host && host->token.empty() && login) {
        host->token = login->password.value_or("");
    }
    if (!host || host->token.empty()) {
        return Error(fmt::format("a pull request needs a token for {}. {}", url.host,
                                 forge::token_advice(mirror.config, job.repo)));
    }
    const bool is_draft = job.gate.awaits_approval() || !job.gate.is_settled();
    return forge::publish(*host, {job.branch.name, job.branch.base_name, job.title, body, is_draft, may_open},
                          [&](HttpRequest request) {
                              request.stop = stop;
                              return http_send(request);
                          });
}

} // namespace loops::upstream
