#include "dispatcher/effects.h"
#include "git/changes.h"
#include "landing/remote.h"
#include "policy/job_outcome.h"
#include "report/loop_log.h"
#include "report/pages.h"

namespace loops::dispatcher {
namespace {

/// A pushed CI file runs on any branch, so one that changes a protected path stays here.
Result<void> push_task_branches(const Errand& errand, const landing::Site& site, const JobWork& work) {
    std::map<TaskId, CommitId> heads;
    for (const Attempt& attempt : errand.board.all_attempts(work.job.id)) {
        if (!attempt.stored.empty() &&
            !one_of(work.task(attempt.task)->state, TaskState::cancelled, TaskState::skipped)) {
            heads[attempt.task] = attempt.stored;
        }
    }
    for (const auto& [task, head] : heads) {
        if (!landing::protected_changes(site, head).empty()) {
            continue;
        }
        if (auto pushed = landing::push_branch(site, work.task(task)->branch(), errand.stop); !pushed) {
            return pushed;
        }
    }
    return {};
}

policy::Publication push_job(const Errand& errand, const landing::Site& site, const JobWork& work) {
    const Job& job = work.job;
    policy::Publication publication;
    publication.unchanged = job.pushed.empty() && git::changes(site.mirror, job.base, job.tip).empty();
    if (job.repo.empty() || publication.unchanged) {
        return publication;
    }
    publication.protected_paths = landing::protected_changes(site, job.tip);
    if (!publication.protected_paths.empty()) {
        return publication;
    }
    auto pushed = job.pushed == job.tip ? Result<void>()
                                        : unless_damaged(landing::push_branch(site, job.branch, errand.stop));
    publication.pushed = bool(pushed);
    if (pushed && errand.config.settings.push_task_branches) {
        pushed = push_task_branches(errand, site, work);
    }
    if (!pushed) {
        publication.failure = pushed.error();
    }
    return publication;
}

void write_results(const Errand& errand, const landing::Site& site, const std::string& summary) {
    const fs::path folder = errand.home.results(site.job.id);
    const fs::path books = errand.home.state() / "books" / site.job.id;
    write_file(folder / "changes.patch", git::patch(site.mirror, site.job.base, site.job.tip));
    remove_tree(folder / "workspace");
    remove_tree(books);
    landing::check_out(site, site.job.tip, {folder / "workspace", books, site.mirror / "objects"});
    remove_tree(books);
    report::write_loop_log(errand.board, errand.home, site.job);
    write_file(folder / "SUMMARY.md", summary);
}

} // namespace

Conclusion publish_job(const Errand& errand) {
    JobWork work;
    errand.board.read(
        [&] { work = {errand.board.job(errand.subject).value(), errand.board.tasks(errand.subject)}; });
    const Job& job = work.job;
    const auto rest = is_finished(job.state) ? std::nullopt : policy::resting_point(work, errand.config);
    if (!rest) {
        return {};
    }
    const landing::Site site = errand.site(job);
    policy::Publication publication = push_job(errand, site, work);
    const auto summary = [&] {
        return report::job_summary(
            errand.board, errand.home, errand.config,
            policy::published(work, *rest, publication, errand.config.settings, site.now));
    };
    if (publication.pushed && !publication.failure && rest->hold == JobHold::none &&
        errand.config.options_for(job).pull_request.value_or(false)) {
        if (const auto url = landing::publish_pull_request(site, summary(), errand.stop)) {
            publication.pull_request_url = *url;
        } else {
            publication.failure = url.error();
        }
    }
    write_results(errand, site, summary());
    return [id = job.id, tip = job.tip, hold = rest->hold, publication](const policy::Moment& moment) {
        return policy::after_publishing(moment, id, tip, hold, publication);
    };
}

} // namespace loops::dispatcher
