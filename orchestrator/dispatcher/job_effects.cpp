#include "board/attachments.h"
#include "decomposer/decomposer.h"
#include "dispatcher/effects.h"
#include "landing/upstream.h"
#include "policy/job_outcome.h"
#include "policy/model_choice.h"
#include "report/facts.h"

namespace loops::dispatcher {
namespace {

constexpr Duration planners_patience = 3min;

Result<policy::Fetched> fetch_base(const Errand& errand, const Job& job) {
    std::vector<Job> earlier_jobs;
    for (const JobId& id : job.after) {
        const auto earlier = errand.board.job(id);
        if (earlier && earlier->state == JobState::cancelled) {
            return bad_input("it was to follow job " + id + ", which was cancelled");
        }
        if (earlier && errand.home.mirror(*earlier) == errand.home.mirror(job)) {
            earlier_jobs.push_back(*earlier);
        }
    }
    return landing::open_job(errand.site(job), earlier_jobs, errand.stop);
}

std::vector<TaskSpec> standing_plan(const std::vector<Task>& tasks) {
    std::vector<TaskSpec> plan;
    for (const Task& task : tasks) {
        if (is_finished(task) || task.origin != Origin::planner) {
            continue;
        }
        Strings titles;
        for (const TaskId& id : task.depends_on) {
            titles.push_back(std::ranges::find(tasks, id, &Task::id)->title);
        }
        plan.push_back({task.title, task.body, task.role, task.priority, titles, task.acceptance_criteria,
                        task.files, task.artifacts});
    }
    return plan;
}

} // namespace

Conclusion open_job(const Errand& errand) {
    const Job job = errand.board.job(errand.subject).value();
    return [id = job.id, fetched = unless_damaged(fetch_base(errand, job))](const policy::Moment& moment) {
        return policy::after_fetch(moment, id, fetched);
    };
}

Conclusion sync_job(const Errand& errand) {
    const Job job = errand.board.job(errand.subject).value();
    return [id = job.id, fetched = unless_damaged(landing::sync_job(errand.site(job), errand.stop))](
               const policy::Moment& moment) { return policy::after_sync(moment, id, fetched); };
}

Conclusion archive_merged_jobs(const Errand& errand) {
    std::vector<Job> jobs = errand.board.unreviewed_jobs(-1);
    std::erase_if(jobs, [&](const Job& job) {
        return job.pushed.empty() || errand.home.mirror(job).filename() != errand.subject;
    });
    if (jobs.empty()) {
        return {};
    }
    // A server that is away now is asked again next time.
    const auto reviewed = landing::reviewed_jobs(errand.site(jobs.front()), jobs, errand.stop);
    for (const Job& before : jobs) {
        if (!reviewed || !reviewed->contains(before.id)) {
            continue;
        }
        errand.board.write([&] {
            if (auto job = errand.board.job(before.id); job && job->changed_at == before.changed_at) {
                job->archived = true;
                job->merged = reviewed->at(before.id) == landing::Review::merged;
                errand.board.save(*job, errand.world.now());
            }
        });
    }
    return {};
}

Conclusion plan_job(const Errand& errand) {
    const Job job = errand.board.job(errand.subject).value();
    const Strings models = policy::models_for(errand.config, nullptr, job.strikes > 0);
    const decomposer::Request request{
        errand.config,
        job,
        errand.home.mirror(job),
        errand.board.comments(job.id, ""),
        standing_plan(errand.board.tasks(job.id)),
        report::earlier_jobs(errand.board, job),
        board::attachments(errand.board, job.id),
        policy::open_model(models, errand.config, errand.board.pauses(), errand.world.now())
            .value_or(models.front())};
    const auto should_fall_back = [&] {
        const std::vector<Pause> pauses = errand.board.pauses();
        const Time now = errand.world.now();
        const Pause* pause = policy::pause_in_force(pauses, request.model, now);
        return pause != nullptr && (pause->failures > 1 || pause->until > now + 10s) &&
               policy::open_model(models, errand.config, pauses, now);
    };
    bool has_paid = false;
    const auto send = [&](const std::string& body) {
        const auto call = [&] {
            return errand.world.call_model({.job = job.id, .role = "decomposer"}, request.model, body,
                                           errand.stop);
        };
        auto reply = call();
        // Starting again would pay once more for all that the model has read, so a short pause is waited out.
        const SteadyTime until = errand.world.steady() + planners_patience;
        while (has_paid && !reply && reply.error().kind() == ErrorKind::unavailable && !should_fall_back() &&
               errand.world.steady() < until && sleep_unless_stopped(2s, errand.stop)) {
            reply = call();
        }
        has_paid = has_paid || (reply && reply->ok());
        return reply;
    };
    // Whatever goes wrong is counted on the board, because each try is paid for.
    const auto plan = unless_damaged(guarded([&] { return decomposer::decompose(request, send).value(); }));
    return [id = job.id, plan](const policy::Moment& moment) {
        return policy::after_planning(moment, id, plan);
    };
}

} // namespace loops::dispatcher
