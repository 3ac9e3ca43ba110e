#include "decomposer/decomposer.h"
#include "dispatcher/effects.h"
#include "landing/remote.h"
#include "policy/job_outcome.h"

namespace loops::dispatcher {
namespace {

Result<policy::Fetched> fetch_base(const Errand& errand, const Job& job) {
    for (const JobId& id : job.after) {
        if (const auto earlier = errand.board.job(id); earlier && earlier->state == JobState::cancelled) {
            return Error("it was to follow job " + id + ", which was cancelled");
        }
    }
    const auto opened =
        landing::open_job({errand.home.mirror(job), errand.config, job, errand.world.now()}, errand.stop);
    if (!opened) {
        return opened.error();
    }
    return policy::Fetched{opened->base_branch, opened->base, opened->notes};
}

std::vector<TaskSpec> standing_plan(const std::vector<Task>& tasks) {
    std::vector<TaskSpec> plan;
    for (const Task& task : tasks) {
        if (is_finished(task)) {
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
    return [id = job.id, fetched = fetch_base(errand, job)](const policy::Moment& moment) {
        return policy::after_fetch(moment, id, fetched);
    };
}

Conclusion plan_job(const Errand& errand) {
    const Job job = errand.board.job(errand.subject).value();
    const decomposer::Request request{errand.config, job, errand.home.mirror(job),
                                      errand.board.comments(job.id, ""),
                                      standing_plan(errand.board.tasks(job.id))};
    const auto send = [&](const std::string& body) {
        return errand.world.call_model({.job = job.id, .role = "decomposer"}, errand.config.settings.model,
                                       body, errand.stop);
    };
    // Whatever goes wrong is counted on the board, because each try is paid for.
    const auto plan = guarded([&] { return decomposer::decompose(request, send).value(); });
    return [id = job.id, plan](const policy::Moment& moment) {
        return policy::after_planning(moment, id, plan);
    };
}

} // namespace loops::dispatcher
