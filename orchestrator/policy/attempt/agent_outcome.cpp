// The outcome of an agent's attempt. The order of the tests in `judge_agent` is the rule.

#include "policy/attempt/left_out.h"
#include "policy/attempt/outcome.h"
#include "policy/gate/landing_outcome.h"
#include "policy/job/goal_loop.h"
#include "policy/schedule/faults.h"
#include "policy/schedule/model_choice.h"

namespace loops::policy {
namespace {

bool has_children(const JobWork& work, const Task& task) {
    return std::ranges::find(work.tasks, task.id, &Task::parent) != work.tasks.end();
}

bool lacks_artifacts(Judgement& judgement, const Task& task) {
    const Strings& missing = judgement.evidence.missing_artifacts;
    if (!missing.empty()) {
        strike(judgement, task, "an artifact is missing: " + one_line(join(missing, ", ")));
    }
    return !missing.empty();
}

bool must_change_something(const Judgement& judgement, const Task& task) {
    const Role* role = judgement.facts.config.role(task.role);
    return role != nullptr && role->kind == RoleKind::maker && role->agent != AgentKind::littleclip &&
           task.origin != Origin::lead && task.lands && !judgement.work.job.repo.empty() &&
           task.landed.empty() && task.conflicts.empty() && !has_children(judgement.work, task);
}

constexpr std::string_view decided_alone = "Decided without a person: ";

std::string own_decision(const std::string& question) {
    return std::string(decided_alone) + one_line(question, 400);
}

/// Under `questions: assume`. An agent that asks the same again, or a third time, is truly stuck.
bool must_decide_alone(const Judgement& judgement, const Task& task, const std::string& question) {
    const auto asked = [](const std::string& assumption) { return assumption.starts_with(decided_alone); };
    return judgement.facts.config.options_for(judgement.work.job).questions == Questions::assume &&
           !has(task.assumptions, own_decision(question)) &&
           std::ranges::count_if(task.assumptions, asked) < 2;
}

void send_back_to_decide(Judgement& judgement, Task task, const std::string& question) {
    judgement.attempt.outcome = Outcome::blocked;
    judgement.attempt.reason = question;
    task.assumptions.push_back(own_decision(question));
    judgement.changes.comments.push_back(
        {.job = task.job,
         .task = task.id,
         .author = "loops",
         .body =
             "Nobody can answer that now. Make the most reasonable choice and go on. In your summary, give "
             "each such choice on a line that begins with \"Assumption:\".",
         .at = judgement.facts.now});
    judgement.changes.save(moved(std::move(task), TaskState::ready),
                           "it asked, and was told to choose for itself");
}

/// True if the result decides the outcome.
bool follow_result(Judgement& judgement, Task& task, const AgentResult& result) {
    // Having nothing to add ends neither a merge nor a loop, and must not drop what earlier runs made.
    const bool has_made = judgement.evidence.changed &&
                          (!judgement.work.task(task.id)->work.empty() || !task.artifacts.empty());
    const bool lands_anyway = !task.incoming.empty() || task.origin == Origin::lead || has_made;
    if (result.status == ResultStatus::blocked && must_decide_alone(judgement, task, result.summary)) {
        send_back_to_decide(judgement, task, result.summary);
    } else if (result.status == ResultStatus::blocked) {
        std::erase(task.assumptions, own_decision(result.summary));
        stop_for_person(
            judgement, task, TaskHold::question,
            {result.summary.empty() ? "the agent asks for a person, without saying why" : result.summary,
             unblock_command(task)});
    } else if (result.status == ResultStatus::changes_requested || !result.tasks.empty() ||
               result.run_again) {
        delegate(judgement, task, result);
    } else if (result.status == ResultStatus::no_change && !result.summary.empty() && !lands_anyway) {
        if (!lacks_artifacts(judgement, task)) {
            judgement.attempt.outcome = Outcome::no_change;
            if (judgement.evidence.changed) {
                task.notes.push_back("it said no_change, so the files that it changed stay on " +
                                     task.branch());
            }
            judgement.changes.save(moved(task, TaskState::done), "no change was needed");
        }
    } else if (result.status == ResultStatus::done ||
               (result.status == ResultStatus::no_change && lands_anyway)) {
        land(judgement, task);
    } else {
        return false;
    }
    return true;
}

void requeue(Judgement& judgement, Task task, const Explanation& why, bool back_off) {
    judgement.attempt.outcome = Outcome::interrupted;
    judgement.attempt.reason = why.reason;
    task = moved(std::move(task), TaskState::ready, why);
    if (back_off) {
        task.not_before =
            retry_time(++task.interruptions, judgement.facts.config.settings, judgement.facts.now);
    }
    judgement.changes.save(std::move(task));
}

/// A command that calls a model would only meet the pause again, unless it has another model to go to.
void wait_out_pause(Judgement& judgement) {
    const Facts& facts = judgement.facts;
    Task& task = judgement.changes.tasks.back().card;
    const Pause* pause = pause_in_force(facts.work.pauses, judgement.attempt.model, facts.now);
    if (pause != nullptr && !open_model(fallback_models(facts.config, facts.config.role(task.role)),
                                        facts.config, facts.work.pauses, facts.now)) {
        task.not_before = std::max(task.not_before, pause->until);
    }
}

/// True if something other than the task stopped the attempt. None of these costs a strike.
bool excuse(Judgement& judgement, Task& task, bool model_driven) {
    const Evidence& evidence = judgement.evidence;
    const Incident* trouble = evidence.incident(IncidentKind::day_budget);
    trouble = trouble != nullptr ? trouble : evidence.incident(IncidentKind::provider);
    if (const Incident* cap = evidence.incident(IncidentKind::budget)) {
        task.at_job_cap = cap->subject == task.job;
        stop_for_person(judgement, task, TaskHold::budget, cap->why);
    } else if (const Incident* dead_end = evidence.incident(IncidentKind::unanswerable)) {
        stop_for_person(judgement, task, TaskHold::model, {dead_end->why.reason, unblock_command(task)});
    } else if (trouble != nullptr) {
        // The provider's pause holds a model-driven role. Any other needs a back-off of its own.
        requeue(judgement, task, trouble->why, !model_driven);
        if (!model_driven) {
            wait_out_pause(judgement);
        }
    } else if (!evidence.was_interrupted()) {
        return false;
    } else if (is_lasting(evidence, task.interruptions + 1, judgement.facts.config.settings)) {
        judgement.attempt.outcome = Outcome::blocked;
        judgement.attempt.reason = failure_reason("the agent", evidence);
        task.interruptions = evidence.end == End::not_started ? task.interruptions + 1 : 0;
        judgement.changes.save(blocked_by_fault(task, judgement.attempt.reason));
    } else if (evidence.end == End::lost && ++task.runs >= judgement.facts.config.settings.max_runs) {
        stop_for_person(judgement, task, TaskHold::limit,
                        {"its sandbox keeps being ended from outside, and limits.runs is reached",
                         command_for("retry", task.id)});
    } else {
        requeue(judgement, task, passing_fault(failure_reason("the agent", evidence)), true);
    }
    return true;
}

void keep_evidence(Judgement& judgement, Task& task) {
    const Evidence& evidence = judgement.evidence;
    if (!evidence.stored.empty()) {
        // A merge has to land even if it is resolved to what the job already had.
        task.work = evidence.changed || !task.incoming.empty() ? evidence.stored : "";
    }
    const auto add = [](Strings& list, std::string entry) {
        if (!has(list, entry) && list.size() < 40) {
            list.push_back(std::move(entry));
        }
    };
    note_left_out(task, evidence);
    for (const auto& [attempt, kind, subject, why, at] : evidence.incidents) {
        if (kind == IncidentKind::denied) {
            add(task.notes, why.reason);
        }
        if (one_of(kind, IncidentKind::denied, IncidentKind::refused_host, IncidentKind::refused_call)) {
            add(task.refusals, why.reason + (why.command.empty() ? "" : " (" + why.command + ')'));
        }
    }
}

void keep_words(Judgement& judgement, Task& task) {
    const Evidence& evidence = judgement.evidence;
    task.iteration = judgement.attempt.number;
    if (evidence.result) {
        task.feedback.clear();
    }
    judgement.attempt.summary = evidence.result ? evidence.result->summary : "";
    judgement.attempt.message = evidence.result ? evidence.result->message : "";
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

void stop_for_person(Judgement& judgement, Task task, TaskHold hold, Explanation why) {
    judgement.attempt.outcome = Outcome::blocked;
    judgement.attempt.reason = why.reason;
    judgement.changes.save(blocked(std::move(task), hold, std::move(why)));
}

void land(Judgement& judgement, Task task) {
    const Evidence& evidence = judgement.evidence;
    const bool goes_on = !task.returned.empty() || task.run_again;
    const bool has_work = task.lands && (evidence.changed || !task.incoming.empty());
    if (!evidence.markers.empty() && !goes_on) {
        judgement.attempt.outcome = Outcome::conflict;
        judgement.attempt.reason = "conflict markers remain in " + one_line(join(evidence.markers, ", "));
        judgement.changes.save(
            after_conflict(task, judgement.attempt.reason, judgement.facts.config.settings));
    } else if (!goes_on && (lacks_artifacts(judgement, task) || send_back_for_left_out(judgement, task))) {
        return;
    } else if (!goes_on && evidence.plan) {
        propose_plan(judgement, std::move(task));
    } else if (has_work && evidence.markers.empty()) {
        task.phase = Phase::waiting_to_land;
        judgement.changes.save(std::move(task));
    } else if (!goes_on && must_change_something(judgement, task)) {
        Strings entries;
        std::ranges::transform(evidence.left_out, std::back_inserter(entries), &LeftOut::text);
        const std::string left_out = one_line(join(entries, "; "));
        strike(judgement, task,
               "the agent changed nothing" + (left_out.empty() ? "" : " that can be committed: " + left_out));
    } else {
        finish_run(judgement.facts, judgement.work.job, std::move(task), judgement.changes);
    }
}

void judge_agent(Judgement& judgement, Task task) {
    const Evidence& evidence = judgement.evidence;
    keep_evidence(judgement, task);
    if (task.state != TaskState::running) {
        judgement.changes.save(std::move(task));
        return;
    }
    keep_words(judgement, task);
    const Role* role = judgement.facts.config.role(task.role);
    const bool model_driven = role != nullptr && role->is_model_driven();
    const int interruptions = std::exchange(task.interruptions, 0);
    judgement.attempt.outcome = Outcome::done;
    if (evidence.result && evidence.end != End::unstorable &&
        follow_result(judgement, task, *evidence.result)) {
        return;
    }
    task.interruptions = interruptions;
    if (excuse(judgement, task, model_driven)) {
        return;
    }
    task.interruptions = 0;
    if (role != nullptr && role->agent == AgentKind::littleclip && evidence.end != End::setup_failed) {
        task.summary = evidence.result ? task.summary : "";
        // That protocol has no automatic retries: this strike is the last.
        task.strikes = std::max(task.strikes, judgement.facts.config.settings.max_strikes - 1);
    }
    if (!evidence.result_fault.empty()) {
        strike(judgement, task, "its result is malformed: " + evidence.result_fault);
    } else if (evidence.result && evidence.end != End::unstorable) {
        strike(judgement, task,
               evidence.result->status == ResultStatus::failed
                   ? "the agent failed: " + one_line(evidence.result->summary, 400)
                   : "its result is malformed: no_change needs a summary that says why");
    } else if (!evidence.exited_well() || evidence.out_of_memory) {
        strike(judgement, task, failure_reason("the agent", evidence));
    } else if (model_driven && role->kind == RoleKind::checker) {
        strike(judgement, task, "the checker gave no verdict");
    } else {
        land(judgement, std::move(task));
    }
}

} // namespace loops::policy
