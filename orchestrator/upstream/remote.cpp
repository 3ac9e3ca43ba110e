#include "upstream/remote.h"

#include "base/log.h"
#include "git/merge.h"
#include "model/inert_text.h"
#include "model/repo_url.h"
#include "report/evidence.h"
#include "upstream/lfs_objects.h"
#include "upstream/linked_content.h"
#include "upstream/login.h"
#include "upstream/server.h"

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

forge::Host forge_of(const Config& config, const std::string& repo, const fs::path& mirror) {
    const RepoUrl url(repo);
    if (url.host.empty()) {
        throw Error("a pull request needs a `repo` on GitHub, GitLab or Gitea");
    }
    auto host = forge::find_host(config, repo);
    if (const auto login = kept_login(mirror); host && host->token.empty() && login) {
        host->token = login->password.value_or("");
    }
    if (!host || host->token.empty()) {
        throw Error(fmt::format("pull requests and issues need a token for {}. {}", url.host,
                                forge::token_advice(config, repo)));
    }
    return std::move(*host);
}

Result<forge::PublishedRequest> publish_pull_request(const landing::JobMirror& mirror,
                                                     const std::string& body, bool may_open,
                                                     const std::stop_token& stop) {
    return guarded([&] {
        const Job& job = mirror.job;
        const std::string& described = job.forge.request.description.title;
        forge::Client client(forge_of(mirror.config, job.repo, mirror.path), forge::live_transport(stop));
        auto published =
            forge::publish(client, {.branch = job.branch.name,
                                    .base_branch = job.branch.base_name,
                                    .title = described.empty() ? job.title : inert_text(described),
                                    .body = body,
                                    .is_draft = job.gate.awaits_approval() || !job.gate.is_settled(),
                                    .may_open = may_open,
                                    .earlier_base = job.forge.request.base})
                .value();
        // A token that may not set a status must not hold the work back.
        const auto put = guarded([&] {
            const auto api = forge::api_of(client);
            if (published.number != 0) {
                put_gate_status(*api, job, published.number,
                                api->checks(job.branch.pushed, published.number));
            }
        });
        if (!put) {
            log_warning(
                fmt::format("job {} has no commit status: {}", job.id, one_line(put.error().message(), 400)));
        }
        return published;
    });
}

void put_gate_status(forge::Api& api, const Job& job, std::int64_t request,
                     const std::vector<ForgeCheck>& checks) {
    const report::Headline line = report::headline(job, std::nullopt);
    const bool is_refused = job.gate.state == TipState::refused;
    if ((line.grade == Grade::none && !is_refused && !tip_passes(job)) ||
        job.branch.tip != job.branch.pushed) {
        return;
    }
    const CheckState unverified = is_refused ? CheckState::failed : CheckState::pending;
    const ForgeCheck status{gate_status_name, is_verified(job) ? CheckState::passed : unverified,
                            one_line(line.sentence(), 130)};
    if (std::ranges::none_of(checks, [&](const ForgeCheck& each) {
            return each.name == status.name && each.state == status.state;
        })) {
        api.set_status(job.branch.pushed, request, status);
    }
}

policy::BranchNews branch_news(const landing::JobMirror& mirror, bool is_known_merged,
                               const std::stop_token& stop) {
    const Job& job = mirror.job;
    const Server server(mirror, stop);
    policy::BranchNews news{server.head(job.branch.name), server.head(job.branch.base_name)};
    news.conflicts = !news.head.empty() && !news.base.empty() &&
                     !server.repository().reaches(news.head, news.base) &&
                     !git::merge_commits(server.repository(), news.base, news.head).clashes.empty();
    if (job.branch.stacked) {
        const std::string trunk = server.trunk(job);
        news.is_unstacked = trunk != job.branch.name && !server.head(trunk).empty() &&
                            !server.is_ahead(job.branch.base_name, server.head(trunk)) &&
                            // A branch that is gone may have been turned down.
                            (is_known_merged || server.has_merged(server.head(trunk), job.branch.base));
    }
    return news;
}

} // namespace loops::upstream
