#include "policy/job/goal_loop.h"

#include "policy/schedule/new_tasks.h"
#include "policy/schedule/role_choice.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

constexpr int stuck_after = 3;

std::string progress_mark(const JobWork& work) {
    const auto gave_artifact = [](const Task& task) {
        return task.state() == TaskState::done && !task.lands && !task.artifacts.empty();
    };
    return fmt::format("{} {}", work.job.branch.tip, std::ranges::count_if(work.tasks, gave_artifact));
}

Strings refusals_in(const JobWork& work) {
    Strings refusals;
    for (const Task& task : work.tasks) {
        std::ranges::copy_if(
            task.report.refusals, std::back_inserter(refusals),
            [&](const std::string& refusal) { return refusals.size() < 8 && !has(refusals, refusal); });
    }
    return refusals;
}

/// Whether `summary` holds <promise>`promise`</promise>, whatever the spacing.
bool holds_promise(std::string_view summary, std::string_view promise) {
    constexpr std::string_view opening = "<promise>";
    for (auto at = summary.find(opening); at != std::string_view::npos; at = summary.find(opening, at)) {
        at += opening.size();
        const auto end = summary.find("</promise>", at);
        if (end != std::string_view::npos &&
            single_spaced(summary.substr(at, end - at)) == single_spaced(promise)) {
            return true;
        }
    }
    return false;
}

void send_back(Task lead, const std::string& feedback, Changes& changes) {
    lead.lead.value().feedback = feedback;
    changes.save(moved(std::move(lead), phase::Todo{}), feedback);
}

Task lead_task(const Facts& facts, const Job& job, const Profile& profile) {
    Task lead{.id = TaskId(facts.new_id()),
              .job = job.id,
              .origin = Origin::loop,
              .title = "Lead: " + one_line(job.title),
              .body = "Lead this job to its goal.",
              .role = facts.config.options_for(job).assignee.value_or(std::string(lead_role)),
              .priority = job.priority,
              .artifacts = profile.artifacts,
              .lands = profile.plan.empty(),
              .lead = Lead{}};
    if (!profile.plan.empty()) {
        lead.artifacts.push_back(profile.plan);
    }
    return lead;
}

} // namespace

Result<void> validate_loop(const LoopOptions& loop, const Config& config) {
    const auto profile = config.profiles.find(loop.profile);
    if (profile == config.profiles.end()) {
        return bad_input(fmt::format("profile: there is no \"{}\"; use one of {}", loop.profile,
                                     join(keys_of(config.profiles), ", ")));
    }
    if (const auto graph = validate_graph(profile->second.tasks, Origin::spec, config); !graph) {
        return bad_input(fmt::format("config/profiles/{}.yaml: {}", loop.profile, graph.error().message()));
    }
    if (profile->second.plan.empty() && trim(loop.completion_promise).empty()) {
        return bad_input(
            R"(a "loop" spec needs a "completion_promise": what is true once the goal is reached)");
    }
    if (loop.max_iterations > 0 && loop.max_iterations < loop.min_iterations) {
        return bad_input("max_iterations is less than min_iterations, so the loop could never end");
    }
    return {};
}

void begin_loop(const Facts& facts, const JobWork& work, Changes& changes) {
    // The profile may have been edited since the spec was accepted.
    if (const auto valid = validate_loop(work.job.loop, facts.config); !valid) {
        changes.save(
            blocked(work.job, holds::failure(HoldKind::planning, work.job.id, valid.error().message())));
        return;
    }
    const Profile& profile = facts.config.profiles.at(work.job.loop.profile);
    Job job = moved(work.job, JobState::running);
    job.stage = Stage::working;
    job.review.plan_approved = true;
    changes.save(job);
    cancel_earlier_plan(work, changes);
    const Task lead = lead_task(facts, job, profile);
    changes.save(lead);
    if (std::ranges::find(work.tasks, Origin::loop, &Task::origin) == work.tasks.end()) {
        for (Task& task : make_tasks(profile.tasks, job, &lead, Origin::spec, facts.config, facts.new_id)) {
            changes.save(std::move(task));
        }
    }
}

Task next_iteration(const JobWork& work, Task lead, const Settings& settings) {
    const std::string mark = progress_mark(work);
    Lead& loop = lead.lead.value();
    loop.idle_iterations = std::exchange(loop.progress, mark) == mark ? loop.idle_iterations + 1 : 0;
    loop.iterations += lead.latest_run > 0 ? 1 : 0;
    const int most = work.job.loop.max_iterations;
    if (loop.iterations >= (most > 0 ? most : settings.max_runs)) {
        return blocked(lead, holds::iteration_limit(lead, work.job.loop));
    }
    if (loop.idle_iterations >= stuck_after) {
        return blocked(lead, holds::stuck_loop(lead, refusals_in(work)));
    }
    return moved(std::move(lead), phase::Ready{});
}

void finish_iteration(const Job& job, Task lead, Changes& changes) {
    if (!holds_promise(lead.report.summary, job.loop.completion_promise)) {
        send_back(std::move(lead), "it returned neither tasks nor the promise", changes);
    } else if (lead.latest_run < job.loop.min_iterations) {
        send_back(std::move(lead),
                  fmt::format("the promise came before min_iterations, {}", job.loop.min_iterations),
                  changes);
    } else {
        if (!job.goal.met && !job.goal.checked.empty()) {
            // It runs again even on the same tip, because a person may have mended the command or its
            // surroundings.
            Job unproven = job;
            unproven.goal.checked.clear();
            changes.save(std::move(unproven));
        }
        lead.phase = phase::Proving{};
        changes.save(std::move(lead));
    }
}

bool awaits_proof(const JobWork& work, const JobOptions& options) {
    return !command_in(options.until).empty() && work.job.goal.checked != work.job.branch.tip &&
           std::ranges::find(work.tasks, Step::proving, &Task::step) != work.tasks.end();
}

void settle_promise(const Job& job, const JobOptions& options, Task lead, Changes& changes) {
    if (command_in(options.until).empty() || job.goal.met) {
        changes.save(moved(std::move(lead), phase::Done{}), "the goal is reached");
    } else {
        send_back(std::move(lead), "it gave the promise, but `until` fails", changes);
    }
}

void propose_plan(Judgement& judgement, Task lead) {
    const Facts& facts = judgement.facts;
    const auto& plan = *judgement.evidence.plan;
    if (const auto valid = plan ? validate_graph(*plan, Origin::planner, facts.config) : plan.error();
        !valid) {
        strike(judgement, std::move(lead), "its plan is wrong: " + valid.error().message());
        return;
    }
    Job job = judgement.work.job;
    job.review.plan_approved = false;
    judgement.changes.save(moved(std::move(lead), phase::Done{}),
                           "it proposed " + count_of(plan->size(), "task"));
    for (Task& task : make_tasks(*plan, job, nullptr, Origin::planner, facts.config, facts.new_id)) {
        judgement.changes.save(std::move(task));
    }
    judgement.changes.save(blocked(job, holds::plan_approval(job, true)));
}

} // namespace loops::policy
