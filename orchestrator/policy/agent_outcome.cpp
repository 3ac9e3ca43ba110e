// The outcome of an agent's attempt. The order of the tests in `judge_agent` is the rule.

#include "policy/graph.h"
#include "policy/landing_outcome.h"
#include "policy/outcome.h"
#include "policy/task_flow.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

bool has_children(const JobWork& work, const Task& task) {
    return std::ranges::find(work.tasks, task.id, &Task::parent) != work.tasks.end();
}

int depth_of(const JobWork& work, const Task& task) {
    return task.parent.empty() ? 0 : 1 + depth_of(work, *work.task(task.parent));
}

void stop_for_person(Trial& trial, Task task, TaskHold hold, Explanation why) {
    trial.attempt.outcome = Outcome::blocked;
    trial.attempt.reason = why.reason;
    trial.changes.save(blocked(std::move(task), hold, std::move(why)));
}

std::string unblock_command(const Task& task) { return command_for("unblock", task.id) + " -m \"...\""; }

bool lacks_artifacts(Trial& trial, const Task& task) {
    const Strings& missing = trial.evidence.missing_artifacts;
    if (!missing.empty()) {
        strike(trial, task, "an artifact is missing: " + one_line(join(missing, ", ")));
    }
    return !missing.empty();
}

bool must_change_something(const Trial& trial, const Task& task) {
    const Role* role = trial.moment.config.role(task.role);
    return role != nullptr && role->kind == RoleKind::maker && role->agent != AgentKind::littleclip &&
           !trial.work.job.repo.empty() && task.landed.empty() && task.conflicts.empty() &&
           !has_children(trial.work, task);
}

void land(Trial& trial, Task task) {
    const Evidence& evidence = trial.evidence;
    const bool delegates = !task.returned.empty();
    if (!evidence.markers.empty() && !delegates) {
        trial.attempt.outcome = Outcome::conflict;
        trial.attempt.reason = "conflict markers remain in " + one_line(join(evidence.markers, ", "));
        trial.changes.save(after_conflict(task, trial.attempt.reason, trial.moment.config.settings));
    } else if (!delegates && lacks_artifacts(trial, task)) {
        return;
    } else if ((evidence.changed || !task.incoming.empty()) && evidence.markers.empty()) {
        task.phase = Phase::waiting_to_land;
        trial.changes.save(std::move(task));
    } else if (!delegates && must_change_something(trial, task)) {
        strike(trial, task,
               "the agent changed nothing" +
                   (evidence.left_out.empty()
                        ? ""
                        : " that can be committed: " + one_line(join(evidence.left_out, "; "))));
    } else {
        finish_run(trial.moment, trial.work, std::move(task), trial.changes);
    }
}

/// The limit that these new children would pass, or "".
std::string limit_reached(const Trial& trial, const Task& task) {
    const Settings& settings = trial.moment.config.settings;
    if (depth_of(trial.work, task) >= settings.max_depth) {
        return fmt::format("its tasks would nest deeper than limits.depth, {}", settings.max_depth);
    }
    if (std::ssize(trial.work.tasks) + std::ssize(task.returned) > settings.max_tasks) {
        return fmt::format("the job would have more tasks than limits.tasks, {}", settings.max_tasks);
    }
    return task.runs >= settings.max_runs
               ? fmt::format("it has run as often as limits.runs allows, {}", settings.max_runs)
               : "";
}

void delegate(Trial& trial, Task task, const AgentResult& result) {
    const Config& config = trial.moment.config;
    const bool wants_changes = result.status == ResultStatus::changes_requested;
    task.returned = result.tasks;
    if (const auto valid =
            result.tasks.empty() ? Result<void>() : validate_graph(result.tasks, Origin::agent, config);
        !valid) {
        strike(trial, task, "the tasks that the agent returned are wrong: " + valid.error().message());
        return;
    }
    if (wants_changes) {
        if (task.returned.empty()) {
            task.returned.push_back(
                {.title = "Fix: " + one_line(result.summary.empty() ? task.title : result.summary, 70),
                 .body = result.summary});
        }
        // A checker's words must not become the prompt of an agent that runs on the host.
        const std::string maker = last_maker(trial.work, task.depends_on, config);
        const bool may_assign =
            bool(validate_graph({{.title = "Fix", .assignee = maker}}, Origin::agent, config));
        for (TaskSpec& fix : task.returned) {
            fix.assignee = fix.assignee.empty() && may_assign ? maker : fix.assignee;
        }
    }
    ++task.runs;
    if (wants_changes && task.rounds++ >= config.settings.max_rounds) {
        stop_for_person(trial, task, TaskHold::rounds,
                        {fmt::format("it still asks for changes after {}: {}",
                                     count_of(static_cast<std::size_t>(config.settings.max_rounds), "round"),
                                     one_line(result.summary, 400)),
                         unblock_command(task)});
    } else if (const std::string limit = limit_reached(trial, task); !limit.empty()) {
        stop_for_person(trial, task, TaskHold::limit, {limit, unblock_command(task)});
    } else {
        trial.attempt.outcome = wants_changes ? Outcome::changes_requested : Outcome::delegated;
        land(trial, std::move(task));
    }
}

constexpr std::string_view decided_alone = "Decided without a person: ";

/// Under `questions: assume`. An agent that asks a third time is truly stuck.
bool must_decide_alone(const Trial& trial, const Task& task) {
    const auto asked = [](const std::string& assumption) { return assumption.starts_with(decided_alone); };
    return trial.moment.config.options_for(trial.work.job).questions == Questions::assume &&
           std::ranges::count_if(task.assumptions, asked) < 2;
}

void send_back_to_decide(Trial& trial, Task task, const std::string& question) {
    trial.attempt.outcome = Outcome::blocked;
    trial.attempt.reason = question;
    task.assumptions.push_back(std::string(decided_alone) + one_line(question, 400));
    trial.changes.comments.push_back(
        {.job = task.job,
         .task = task.id,
         .author = "loops",
         .body =
             "Nobody can answer that now. Make the most reasonable choice and go on. In your summary, give "
             "each such choice on a line that begins with \"Assumption:\".",
         .at = trial.moment.now});
    trial.changes.save(moved(std::move(task), TaskState::ready),
                       "it asked, and was told to choose for itself");
}

/// True if the result decides the outcome.
bool follow_result(Trial& trial, Task& task, const AgentResult& result) {
    if (result.status == ResultStatus::blocked && must_decide_alone(trial, task)) {
        send_back_to_decide(trial, task, result.summary);
    } else if (result.status == ResultStatus::blocked) {
        stop_for_person(
            trial, task, TaskHold::question,
            {result.summary.empty() ? "the agent asks for a person, without saying why" : result.summary,
             unblock_command(task)});
    } else if (result.status == ResultStatus::changes_requested || !result.tasks.empty()) {
        delegate(trial, task, result);
    } else if (result.status == ResultStatus::no_change && !result.summary.empty() && task.incoming.empty()) {
        if (!lacks_artifacts(trial, task)) {
            trial.attempt.outcome = Outcome::no_change;
            trial.changes.save(moved(task, TaskState::done), "no change was needed");
        }
    } else if (result.status == ResultStatus::done ||
               (result.status == ResultStatus::no_change && !task.incoming.empty())) {
        land(trial, task);
    } else {
        return false;
    }
    return true;
}

void requeue(Trial& trial, Task task, const Explanation& why, bool back_off) {
    trial.attempt.outcome = Outcome::interrupted;
    trial.attempt.reason = why.reason;
    task = moved(std::move(task), TaskState::ready, why);
    if (back_off) {
        task.not_before = retry_time(++task.interruptions, trial.moment.config.settings, trial.moment.now);
    }
    trial.changes.save(std::move(task));
}

/// True if something other than the task stopped the attempt. None of these costs a strike.
bool excuse(Trial& trial, Task& task, bool model_driven) {
    const Evidence& evidence = trial.evidence;
    const Incident* trouble = evidence.incident(IncidentKind::day_budget);
    trouble = trouble != nullptr ? trouble : evidence.incident(IncidentKind::provider);
    if (const Incident* cap = evidence.incident(IncidentKind::budget)) {
        task.at_job_cap = cap->subject == task.job;
        stop_for_person(trial, task, TaskHold::budget, cap->why);
    } else if (trouble != nullptr) {
        // The provider's pause holds a model-driven role. Any other needs a back-off of its own.
        requeue(trial, task, trouble->why, !model_driven);
    } else if (!evidence.was_interrupted()) {
        return false;
    } else if (evidence.end == End::lost && ++task.runs >= trial.moment.config.settings.max_runs) {
        stop_for_person(trial, task, TaskHold::limit,
                        {"its sandbox keeps being ended from outside, and limits.runs is reached",
                         command_for("retry", task.id)});
    } else {
        requeue(trial, task, {failure_reason("the agent", evidence), "loops doctor"}, true);
    }
    return true;
}

void keep_evidence(Trial& trial, Task& task) {
    const Evidence& evidence = trial.evidence;
    if (!evidence.stored.empty()) {
        // A merge has to land even if it is resolved to what the job already had.
        task.work = evidence.changed || !task.incoming.empty() ? evidence.stored : "";
    }
    for (const std::string& entry : evidence.left_out) {
        if (const std::string note = "left out " + entry; !has(task.notes, note) && task.notes.size() < 40) {
            task.notes.push_back(note);
        }
    }
}

void keep_words(Trial& trial, Task& task) {
    const Evidence& evidence = trial.evidence;
    trial.attempt.summary = evidence.result ? evidence.result->summary : "";
    if (evidence.result || evidence.exited_well()) {
        task.summary = evidence.result ? evidence.result->summary : evidence.last_words;
    }
    Strings assumptions = evidence.result ? evidence.result->assumptions : Strings{};
    for (const std::string& line : split(task.summary, '\n')) {
        if (constexpr std::string_view label = "assumption:"; lower(trim(line)).starts_with(label)) {
            assumptions.emplace_back(trim(trim(line).substr(label.size())));
        }
    }
    for (const std::string& assumption : assumptions) {
        if (!has(task.assumptions, assumption)) {
            task.assumptions.push_back(assumption);
        }
    }
}

} // namespace

void judge_agent(Trial& trial, Task task) {
    const Evidence& evidence = trial.evidence;
    keep_evidence(trial, task);
    if (task.state != TaskState::running) {
        trial.changes.save(std::move(task));
        return;
    }
    keep_words(trial, task);
    const Role* role = trial.moment.config.role(task.role);
    const bool model_driven = role != nullptr && role->is_model_driven();
    const int interruptions = std::exchange(task.interruptions, 0);
    trial.attempt.outcome = Outcome::done;
    if (evidence.result && evidence.end != End::unstorable && follow_result(trial, task, *evidence.result)) {
        return;
    }
    task.interruptions = interruptions;
    if (excuse(trial, task, model_driven)) {
        return;
    }
    task.interruptions = 0;
    if (!evidence.result_fault.empty()) {
        strike(trial, task, "its result is malformed: " + evidence.result_fault);
    } else if (evidence.result && evidence.end != End::unstorable) {
        strike(trial, task,
               evidence.result->status == ResultStatus::failed
                   ? "the agent failed: " + one_line(evidence.result->summary, 400)
                   : "its result is malformed: no_change needs a summary that says why");
    } else if (!evidence.exited_well() || evidence.out_of_memory) {
        strike(trial, task, failure_reason("the agent", evidence));
    } else if (model_driven && role->kind == RoleKind::checker) {
        strike(trial, task, "the checker gave no verdict");
    } else {
        land(trial, std::move(task));
    }
}

} // namespace loops::policy
