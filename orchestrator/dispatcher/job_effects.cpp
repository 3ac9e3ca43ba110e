#include "attempts/services.h"
#include "board/board.h"
#include "decomposer/decomposer.h"
#include "dispatcher/effects.h"
#include "policy/job/job_outcome.h"
#include "policy/schedule/model_choice.h"
#include "report/card_text.h"
#include "upstream/prerequisites.h"
#include "upstream/upstream.h"

namespace loops::dispatcher {
namespace {

constexpr Duration planners_patience = 3min;

/// Reads the compose file now, so that its faults show at once and its services' memory can be counted.
/// `before_agents` is the commit to read it from if the base is the work of an earlier job.
policy::Fetched with_compose_file(const Worker& worker, const Job& job, policy::Fetched fetched,
                                  const CommitId& before_agents) {
    fetched.compose_commit = fetched.stacked && !before_agents.empty() ? before_agents : fetched.base;
    const JobOptions options = worker.config.options_for(job);
    if (!options.compose_file) {
        return fetched;
    }
    const auto [services, notes] =
        attempts::composed_services(worker.home.mirror(job), fetched.compose_commit, *options.compose_file);
    services_to_run(overlaid(services, options.services)).value();
    for (const Service& service : services) {
        fetched.compose_services.push_back(
            {.name = service.name, .image = service.image, .memory = service.memory});
    }
    for (const std::string& note : notes) {
        fetched.notes.push_back(*options.compose_file + ": " + note);
    }
    return fetched;
}

policy::Fetched fetch_base(const Worker& worker, const Job& job) {
    std::vector<Job> earlier_jobs;
    for (const JobId& id : job.after) {
        const auto earlier = worker.board.job(id);
        if (earlier && earlier->state == JobState::cancelled) {
            throw bad_input("it was to follow job " + id + ", which was cancelled");
        }
        if (earlier && worker.home.mirror(*earlier) == worker.home.mirror(job)) {
            earlier_jobs.push_back(*earlier);
        }
    }
    upstream::meet_prerequisites(worker.home, worker.config, job, worker.stop);
    return with_compose_file(worker, job, upstream::open_job(worker.mirror(job), earlier_jobs, worker.stop),
                             earlier_jobs.empty() ? CommitId() : earlier_jobs.front().compose_commit);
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

Conclusion open_job(const Worker& worker) {
    const Job job = worker.board.job(JobId(worker.subject)).value();
    const auto fetched = unless_damaged([&] { return fetch_base(worker, job); });
    return [id = job.id, fetched](const policy::Facts& facts) {
        return policy::after_fetch(facts, id, fetched);
    };
}

Conclusion sync_job(const Worker& worker) {
    const Job job = worker.board.job(JobId(worker.subject)).value();
    const auto fetched = unless_damaged([&] {
        upstream::meet_prerequisites(worker.home, worker.config, job, worker.stop);
        return with_compose_file(worker, job, upstream::sync_job(worker.mirror(job), worker.stop),
                                 job.compose_commit);
    });
    return
        [id = job.id, fetched](const policy::Facts& facts) { return policy::after_sync(facts, id, fetched); };
}

Conclusion archive_merged_jobs(const Worker& worker) {
    std::vector<Job> jobs = worker.board.unreviewed_jobs(-1);
    std::erase_if(jobs, [&](const Job& job) {
        return job.branch.pushed.empty() || worker.home.mirror(job).filename() != worker.subject;
    });
    if (jobs.empty()) {
        return {};
    }
    // A server that is away now is asked again next time.
    const auto reviewed =
        guarded([&] { return upstream::reviewed_jobs(worker.mirror(jobs.front()), jobs, worker.stop); });
    policy::Changes changes;
    for (const Job& job : jobs) {
        if (reviewed && reviewed->contains(job.id)) {
            changes.reviews.push_back(
                {job.id, job.changed_at, reviewed->at(job.id) == upstream::Review::merged});
        }
    }
    return [changes](const policy::Facts& /*facts*/) { return changes; };
}

Conclusion plan_job(const Worker& worker) {
    const Job job = worker.board.job(JobId(worker.subject)).value();
    const Strings models = policy::models_for(worker.config, nullptr, job.tries.plans > 0);
    const decomposer::Request request{
        worker.config,
        job,
        worker.home.mirror(job),
        worker.board.comments(job.id, ""),
        standing_plan(worker.board.tasks(job.id)),
        report::earlier_jobs(worker.board, job),
        board::attachments(worker.board, job.id),
        policy::open_model(models, worker.config, worker.board.pauses(), worker.world.now())
            .value_or(models.front())};
    const auto should_fall_back = [&] {
        const std::vector<Pause> pauses = worker.board.pauses();
        const Time now = worker.world.now();
        const Pause* pause = policy::pause_in_force(pauses, request.model, now);
        return pause != nullptr && (pause->failures > 1 || pause->until > now + 10s) &&
               policy::open_model(models, worker.config, pauses, now);
    };
    bool has_paid = false;
    const auto send = [&](const std::string& body) {
        const auto call = [&] {
            return worker.world.call_model({.job = job.id, .role = "decomposer"}, request.model, body,
                                           worker.stop);
        };
        auto reply = call();
        // Starting again would pay once more for all that the model has read, so a short pause is waited out.
        const SteadyTime until = worker.world.steady() + planners_patience;
        while (has_paid && !reply && reply.error().kind() == ErrorKind::unavailable && !should_fall_back() &&
               worker.world.steady() < until && sleep_unless_stopped(2s, worker.stop)) {
            reply = call();
        }
        has_paid = has_paid || (reply && reply->ok());
        return reply;
    };
    // Whatever goes wrong is counted on the board, because each try is paid for.
    const auto plan = unless_damaged([&] { return decomposer::decompose(request, send).value(); });
    return
        [id = job.id, plan](const policy::Facts& facts) { return policy::after_planning(facts, id, plan); };
}

} // namespace loops::dispatcher
