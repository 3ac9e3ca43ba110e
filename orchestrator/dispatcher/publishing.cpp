#include "base/log.h"
#include "board/ledger.h"
#include "decomposer/describer.h"
#include "dispatcher/effects.h"
#include "git/patch.h"
#include "git/repository.h"
#include "policy/job/job_outcome.h"
#include "policy/schedule/model_choice.h"
#include "report/loop_log.h"
#include "report/pages.h"
#include "upstream/remote.h"
#include "workspace/listing.h"
#include "workspace/workspace.h"

#include <unistd.h>

namespace loops::dispatcher {
namespace {

/// A pushed CI file runs on any branch, so one that changes a protected path stays here.
void push_task_branches(const Worker& worker, const landing::JobMirror& mirror, const JobWork& work) {
    std::map<TaskId, CommitId> heads;
    for (const Attempt& attempt : worker.board.all_attempts(work.job.id)) {
        if (!attempt.stored.empty() &&
            !one_of(work.task(attempt.task)->state(), TaskState::cancelled, TaskState::skipped)) {
            heads[attempt.task] = attempt.stored;
        }
    }
    for (const auto& [task, head] : heads) {
        if (upstream::protected_changes(mirror, head).empty()) {
            upstream::push_branch(mirror, work.task(task)->branch(), worker.stop);
        }
    }
}

policy::Publication push_job(const Worker& worker, const landing::JobMirror& mirror, const JobWork& work) {
    const Job& job = work.job;
    policy::Publication publication;
    publication.unchanged =
        job.branch.pushed.empty() && git::Patch{mirror.path, job.branch.base, job.branch.tip}.empty();
    if (job.repo.empty() || publication.unchanged) {
        return publication;
    }
    publication.protected_paths = upstream::protected_changes(mirror, job.branch.tip);
    if (!publication.protected_paths.empty()) {
        return publication;
    }
    auto pushed = job.branch.pushed == job.branch.tip
                      ? Result<void>()
                      : unless_damaged([&] { upstream::push_branch(mirror, job.branch.name, worker.stop); });
    publication.pushed = bool(pushed);
    if (pushed && worker.config.settings.push_task_branches) {
        pushed = guarded([&] { push_task_branches(worker, mirror, work); });
    }
    if (!pushed) {
        publication.failure = pushed.error();
    }
    return publication;
}

/// Only a job that has used a model is described by one. Without it, the agents' summaries stand in.
std::optional<Description> new_description(const Worker& worker, const JobWork& work) {
    const Job& job = work.job;
    const CommitId& described = job.forge.request.description.commit;
    const auto has_landed_since = [&](const Task& task) {
        return task.origin != Origin::merge && !task.work.landed.empty() &&
               (described.empty() ||
                !git::Repository(worker.home.mirror(job)).reaches(described, task.work.landed.back()));
    };
    const auto model = policy::open_model(policy::models_for(worker.config, nullptr, false), worker.config,
                                          worker.board.pauses(), worker.world.now());
    if (!model || board::Ledger(worker.board).settled({.job = job.id}).calls == 0 ||
        std::ranges::none_of(work.tasks, has_landed_since)) {
        return std::nullopt;
    }
    const auto description = decomposer::describe(
        work, worker.config, worker.home.mirror(job), *model, [&](const std::string& body) {
            return worker.world.call_model({.job = job.id, .role = "describer"}, *model, body, worker.stop);
        });
    if (!description) {
        log_warning("job " + job.id + " is not described by a model: " + description.error().message());
    }
    // A failure is recorded too, so that it is not paid for again.
    return description ? *description : Description{job.branch.tip};
}

void write_results(const Worker& worker, const landing::JobMirror& mirror, const std::string& summary) {
    const fs::path folder = worker.home.results(mirror.job.id);
    const fs::path index = worker.home.state() / "books" / mirror.job.id;
    git::Patch{mirror.path, mirror.job.branch.base, mirror.job.branch.tip}.save(folder / "changes.patch");
    remove_tree(folder / "workspace");
    remove_tree(index);
    workspace::check_out(mirror, mirror.job.branch.tip,
                         {folder / "workspace", index, mirror.path / "objects"});
    remove_tree(index);
    report::write_loop_log(worker.board, worker.home, mirror.job);
    write_file(folder / "SUMMARY.md", summary);
    // Nothing writes these again once the job is done. One sync is cheaper than one for each file.
    if (syncfs(workspace::open_folder(folder).get()) != 0) {
        throw system_failure("cannot sync " + folder.string());
    }
}

} // namespace

Conclusion publish_job(const Worker& worker) {
    JobWork work;
    const JobId subject(worker.subject);
    worker.board.read([&] { work = {worker.board.job(subject).value(), worker.board.tasks(subject)}; });
    const Job& job = work.job;
    const auto rest = is_finished(job.state) ? std::nullopt : policy::resting_point(work, worker.config);
    if (!rest) {
        return {};
    }
    const landing::JobMirror mirror = worker.mirror(job);
    policy::Publication publication = push_job(worker, mirror, work);
    const auto as_published = [&] {
        return policy::published(work, *rest, publication, worker.config.settings, mirror.now);
    };
    // An open request must tell of the tip that it shows, even if the job is blocked. One that a person has
    // merged or closed is followed by another only for new work.
    const bool had_request = !job.review.pull_request_url.empty();
    const JobRequest& known = job.forge.request;
    const bool is_for_that_request =
        known.is_in_round && known.is_open() && known.state != RequestState::unstacked;
    const bool is_whole = rest->kind == HoldKind::none;
    const bool may_open =
        is_whole && !is_for_that_request && !(had_request && job.branch.tip == job.review.reopened);
    if (publication.pushed && !publication.failure && (may_open || had_request) &&
        worker.config.options_for(job).pull_request.value_or(false)) {
        publication.description = is_whole ? new_description(worker, work) : std::nullopt;
        const Job published = as_published();
        const std::string body =
            report::request_body(report::summary_input(worker.board, worker.home, published), worker.config,
                                 decomposer::request_template(mirror.path, job.branch.base));
        if (const auto request =
                upstream::publish_pull_request(worker.mirror(published), body, may_open, worker.stop)) {
            publication.pull_request_url = request->url;
            publication.request_number = request->number;
        } else {
            publication.failure = request.error();
        }
    }
    const report::SummaryInput summed = report::summary_input(worker.board, worker.home, as_published());
    publication.size = summed.changes.empty() ? std::nullopt : std::optional(git::size_of(summed.changes));
    write_results(worker, mirror, report::summary_text(summed, worker.config));
    return [id = job.id, tip = job.branch.tip, hold = rest->kind, publication](const policy::Facts& facts) {
        return policy::after_publishing(facts, id, tip, hold, publication);
    };
}

} // namespace loops::dispatcher
