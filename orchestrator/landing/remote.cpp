#include "landing/remote.h"

#include "forge/pull_request.h"
#include "git/index.h"
#include "git/mirror.h"
#include "landing/absent.h"
#include "landing/branches.h"
#include "landing/login.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::landing {
namespace {

using Branches = std::map<std::string, CommitId>;

// A push of these runs them, with the repository's secrets.
constexpr auto ci_files =
    names("/.github/workflows", "/.github/actions", "/.gitlab-ci.yml", "/.gitlab/ci", "/.gitea/workflows",
          "/.forgejo/workflows", "/.woodpecker", "/.woodpecker.y*ml", "/.drone.yml", "/.circleci",
          "/.buildkite", "/.travis.yml", "/Jenkinsfile", "/azure-pipelines.yml", "/bitbucket-pipelines.yml");

std::string branch_hint(const std::string& wanted, const Branches& branches) {
    Strings known;
    for (const auto& [name, commit] : branches) {
        known.push_back(name);
    }
    const std::string near = nearest(wanted, known);
    return near.empty() ? "It has: " + one_line(join(known, ", ")) : "Did you mean '" + near + "'?";
}

std::string choose_base(const Site& site, const Branches& branches, const std::stop_token& stop) {
    if (const std::string wanted = site.config.options_for(site.job).base_branch.value_or("");
        !wanted.empty()) {
        if (!branches.empty() && !branches.contains(wanted)) {
            throw Error(fmt::format("{} has no branch '{}'. {}", site.job.repo, one_line(wanted),
                                    branch_hint(wanted, branches)));
        }
        return wanted;
    }
    if (branches.size() <= 1) {
        return branches.empty() ? "main" : branches.begin()->first;
    }
    // A bare repository's HEAD often names a branch that was never pushed.
    for (const std::string& name :
         Strings{git::default_branch(remote_of(site, stop)).value(), "main", "master"}) {
        if (branches.contains(name)) {
            return name;
        }
    }
    throw Error(fmt::format("{} has no default branch, so the job needs a `base_branch`. {}", site.job.repo,
                            branch_hint("", branches)));
}

/// Refuses now what the push would refuse after all the work.
void check_branch(const git::Repository& repository, const std::string& branch, const Opened& opened,
                  const Branches& branches) {
    for (const std::string& name : {branch, opened.base_branch}) {
        if (!git::is_branch_name(name)) {
            throw bad_input(fmt::format("git does not take '{}' as the name of a branch", one_line(name)));
        }
    }
    if (branch == opened.base_branch) {
        throw bad_input(fmt::format("`branch` is the base branch, '{}', which is never written: give the job "
                                    "a branch of its own",
                                    branch));
    }
    for (const auto& [name, commit] : branches) {
        if (name == branch && !repository.reaches(opened.base, commit)) {
            throw Error(
                fmt::format("the repository already has a branch '{0}', with commits that are not in '{1}'. "
                            "Merge or delete it, or give the job another `branch`; to build on it, make "
                            "'{0}' the `base_branch`",
                            branch, opened.base_branch));
        }
        if (name.starts_with(branch + '/') || branch.starts_with(name + '/')) {
            throw Error(
                fmt::format("git cannot have a branch '{}' beside the repository's '{}': give the job "
                            "another `branch`",
                            branch, name));
        }
    }
}

Opened fetch_and_branch(const Site& site, const std::stop_token& stop) {
    const Job& job = site.job;
    const Fd claim = git::claim_mirror(site.mirror, stop);
    if (!job.repo.empty()) {
        git::fetch(remote_of(site, stop)).value();
    }
    const git::Repository repository(site.mirror);
    git::Index index(repository);
    const Branches branches = repository.references(git::fetched_branches);
    Opened opened{job.base_branch, job.base};
    // Once work has landed, the branch stays where it is.
    if (job.tip == job.base) {
        opened.base_branch = choose_base(site, branches, stop);
        opened.base = branches.empty()
                          ? repository.write_commit({index.write_tree(), {}, "Start the repository\n"},
                                                    site.config.settings.author, job.created_at)
                          : branches.at(opened.base_branch);
        check_branch(repository, job.branch.empty() ? mirror_branch(job) : job.branch, opened, branches);
        repository.set_branch(mirror_branch(job), opened.base);
    }
    index.read_tree(repository.commit(opened.base).tree);
    opened.notes = absent_content(repository, index.entries());
    return opened;
}

} // namespace

Result<Opened> open_job(const Site& site, const std::stop_token& stop) {
    return guarded([&] { return fetch_and_branch(site, stop); });
}

Strings protected_changes(const Site& site, const CommitId& commit) {
    const Strings patterns =
        site.config.options_for(site.job).protected_paths.value_or(Strings(ci_files.begin(), ci_files.end()));
    const git::Repository repository(site.mirror);
    const CommitId& since = site.job.approved.empty() ? site.job.base : site.job.approved;
    Strings paths = repository.changed_paths(repository.commit(since).tree, repository.commit(commit).tree);
    std::erase_if(paths, [&](const std::string& path) {
        return std::ranges::none_of(patterns,
                                    [&](const std::string& pattern) { return path_matches(pattern, path); });
    });
    return paths;
}

Result<void> push_branch(const Site& site, const std::string& branch, const std::stop_token& stop) {
    return guarded([&] {
        if (branch == site.job.base_branch) {
            throw Error("the base branch, '" + branch + "', is never written");
        }
        const auto commit =
            git::Repository(site.mirror).branch(branch == site.job.branch ? mirror_branch(site.job) : branch);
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
