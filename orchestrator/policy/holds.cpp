#include "policy/holds.h"

#include "policy/gate/findings.h"

#include <fmt/core.h>
#include <utility>

namespace loops::policy::holds {
namespace {

Hold needs_answer(HoldKind kind, const Task& task, std::string reason) {
    return {std::move(reason), {ActionKind::answer, task.id}, kind};
}

std::string_view predicament(const Task& task) {
    if (task.state() == TaskState::triage) {
        return "has no role";
    }
    return task.state() == TaskState::gave_up ? "gave up" : "is blocked";
}

} // namespace

Hold free_slot() { return {"waits for a free slot"}; }

Hold free_memory(Bytes needed, Bytes room) {
    return {
        fmt::format("waits for memory: the next sandbox needs {} with its services, and those that run leave "
                    "less than that of this machine's {}",
                    size_text(needed), size_text(room))};
}

Hold same_files(const Task& rival) {
    return {fmt::format("waits for {}, which works on the same files", rival.id)};
}

Hold turn_to_land() { return {"waits for its turn to land"}; }

Hold resolution(const TaskId& task) {
    return {fmt::format("waits for {} to resolve a conflict in files that both change", task)};
}

Hold run_rate(const std::string& role, int runs_per_minute) {
    return {fmt::format("waits because {} has reached its max_runs_per_minute of {}", role, runs_per_minute)};
}

Hold dependency(const Task& awaited) {
    return {fmt::format("waits for {} ({})", awaited.id, one_line(awaited.title, 60))};
}

Hold stopped_dependency(const Task& holder) {
    return {fmt::format("{}, which {}", dependency(holder).reason, predicament(holder)), holder.why.remedy};
}

Hold earlier_job(const Job& earlier) {
    const bool is_blocked = earlier.state == JobState::blocked;
    // A job that has not started may wait for a blocked job in its turn, and then has that job's remedy.
    return {fmt::format("waits for job {} ({}){}", earlier.id, one_line(earlier.title, 60),
                        is_blocked ? ", which is blocked" : ""),
            is_blocked || earlier.stage == Stage::fetching ? earlier.why.remedy : Action{}};
}

Hold held_job(const Job& job) { return {"waits because its job is held", job.why.remedy}; }

Hold job_cap(const Task& stopped) {
    return {"waits because the job has reached its cap", stopped.why.remedy};
}

Hold paused() { return {"held: dispatch is paused", {ActionKind::resume}}; }

Hold low_disk(Bytes min_free_space) {
    return {.reason = "held: the disk has less free than min_free_space, " + size_text(min_free_space),
            .remedy = {ActionKind::gc},
            .is_fault = true};
}

Hold missing_key(const std::string& model, const std::string& variable) {
    return failing_step(fmt::format("{} needs a key: put {}=... in config/.env", model, variable));
}

Hold slow_remote(const Job& job) {
    return interrupted(one_line(job.repo) + " is slow to answer, and has until git.timeout");
}

Hold failing_step(const std::string& cause) { return interrupted("held: " + cause); }

Hold interrupted(const std::string& cause) {
    return {.reason = cause, .remedy = {ActionKind::doctor}, .is_fault = true};
}

Hold to_be_retried(const Hold& hold) {
    return {.reason = hold.reason + " (it will be tried again)", .is_fault = hold.is_fault};
}

Hold question(const Task& task, const std::string& text) {
    return needs_answer(HoldKind::question, task,
                        text.empty() ? "the agent asks for a person, without saying why" : text);
}

Hold unanswerable(const Task& task, const std::string& cause) {
    return needs_answer(HoldKind::model, task, cause);
}

Hold conflicts(const Task& task, const std::string& cause) {
    return needs_answer(HoldKind::conflicts, task,
                        fmt::format("{}, after {} tries", cause, task.tries.conflicts));
}

Hold rounds(const Task& task, int max_rounds, const std::string& verdict) {
    const std::string count = count_of(static_cast<std::size_t>(max_rounds), "round");
    return needs_answer(HoldKind::rounds, task,
                        "it still asks for changes after " + count + ": " + one_line(verdict, 400));
}

std::optional<Hold> delegation_limit(const Task& task, int depth, std::size_t tasks,
                                     const Settings& settings) {
    std::string reason;
    if (depth > settings.max_depth) {
        reason = fmt::format("its tasks would nest deeper than limits.depth, {}", settings.max_depth);
    } else if (std::cmp_greater(tasks, settings.max_tasks)) {
        reason = fmt::format("the job would have more tasks than limits.tasks, {}", settings.max_tasks);
    } else if (task.tries.free_runs >= settings.max_runs) {
        reason = fmt::format("it has run as often as limits.runs allows, {}", settings.max_runs);
    }
    return reason.empty() ? std::nullopt : std::optional(needs_answer(HoldKind::limit, task, reason));
}

Hold lost_agent(const Task& task) {
    return failure(HoldKind::limit, task.id,
                   "its sandbox keeps being ended from outside, and limits.runs is reached");
}

Hold iteration_limit(const Task& lead, const LoopOptions& loop) {
    return needs_answer(HoldKind::limit, lead,
                        fmt::format("the loop has reached {}, {}; its work is kept",
                                    loop.max_iterations > 0 ? "max_iterations" : "limits.runs",
                                    lead.lead.value().iterations));
}

Hold stuck_loop(const Task& lead, const Strings& refusals) {
    return needs_answer(
        HoldKind::rounds, lead,
        fmt::format("the loop is stuck: {} iterations in a row landed nothing and made no artifact{}",
                    lead.lead.value().idle_iterations,
                    refusals.empty() ? "" : ". These refusals may be the cause: " + join(refusals, "; ")));
}

Hold no_role(const Task& task, const std::string& fault) {
    return {fault.empty() ? "it was returned with no role" : fault, {ActionKind::assign, task.id}};
}

Hold lost_role(const Task& task, const std::optional<std::string>& cause) {
    return {cause.value_or(fmt::format("its role {} no longer exists", task.role)),
            {ActionKind::reassign, task.id},
            HoldKind::limit};
}

Hold plan_approval(const Job& job, bool is_in_artifacts) {
    return {is_in_artifacts ? fmt::format("its plan, in results/{}/artifacts/, waits for approval", job.id)
                            : "its plan waits for approval",
            {ActionKind::approve, job.id},
            HoldKind::plan_approval};
}

Hold stopped_tasks(const JobWork& work) {
    const auto is_stopped = [](const Task& task) { return needs_person(task); };
    const auto count = std::ranges::count_if(work.tasks, is_stopped);
    const Task& first = *std::ranges::find_if(work.tasks, is_stopped);
    return {fmt::format("task {} {}: {}", first.id, predicament(first), one_line(first.why.reason)) +
                (count > 1 ? fmt::format(" (and {} more)", count - 1) : ""),
            first.why.remedy, HoldKind::tasks};
}

Hold unmet_goal(const Job& job, const std::string& until) {
    return failure(HoldKind::goal, job.id,
                   fmt::format("`until` ({}) still fails after {}", one_line(until, 80),
                               count_of(static_cast<std::size_t>(job.goal.repairs), "repair")));
}

Hold refused_tip(const Job& job) {
    const Finding& finding = job.gate.audit.finding.value();
    const std::string offer = ". To accept that: " + Action{ActionKind::approve, job.id}.command();
    return failure(HoldKind::checks, job.id,
                   fmt::format("after {}, {}{}",
                               count_of(static_cast<std::size_t>(job.gate.repairs), "repair"),
                               finding_reason(finding), finding.may_be_declared() ? offer : ""));
}

Hold base_check(const Job& job, const std::string& cause, bool may_become_goal) {
    const std::string offer =
        ". If the job is to make it pass: " + Action{ActionKind::fix_verify, job.id}.command();
    return failure(HoldKind::base_check, job.id,
                   "on the base, before any change, " + cause + (may_become_goal ? offer : ""));
}

std::string protected_changes(const Strings& paths, bool is_last) {
    return fmt::format("{}, because protected paths changed: {}",
                       is_last ? "the push waits for approval" : "it is not pushed yet",
                       one_line(join(paths, ", ")));
}

Hold with_obstacle(Hold hold, const Job& job) {
    hold.reason += job.branch.obstacle.empty() ? "" : "; also, " + job.branch.obstacle;
    return hold;
}

Hold failure(HoldKind kind, const std::string& card, const std::string& cause) {
    return {cause, {ActionKind::retry, card}, kind};
}

Hold with_refusals(Hold failure, const Incident* host, const Incident* call) {
    if (const Incident* refusal = host != nullptr ? host : call) {
        failure.reason += "; " + refusal->why.reason;
    }
    if (host != nullptr) {
        failure.remedy = host->why.remedy;
    }
    return failure;
}

Hold refused_host(const JobId& job, const std::string& entry, const std::string& cause) {
    return {cause, {ActionKind::allow, job, entry}};
}

Hold budget(const std::string& card, const std::string& cause, ActionKind unit, double offer) {
    return {cause, {unit, card, fmt::format("{:.0f}", offer)}, HoldKind::budget};
}

Hold oversized_request(const TaskId& task) {
    return failure(HoldKind::budget, task,
                   "one of its requests could cost more than the whole of the day's cap; raise that in "
                   "config/loops.yaml");
}

Hold lost_check(HoldKind kind, const std::string& card, const std::string& check) {
    return failure(kind, card,
                   "the sandbox of " + check +
                       " is ended from outside every time; does it kill processes that are not its own?");
}

Hold lasting_fault(const std::string& card, const std::string& cause) {
    return {"held by a fault that does not pass: " + cause, {ActionKind::retry, card}, HoldKind::fault, true};
}

} // namespace loops::policy::holds
