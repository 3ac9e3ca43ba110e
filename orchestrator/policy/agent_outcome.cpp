// The outcome of an agent's attempt. The order of the tests in `judge_agent` is the rule.

#include "policy/faults.h"
#include "policy/goal_loop.h"
#include "policy/landing_outcome.h"
#include "policy/left_out.h"
#include "policy/model_choice.h"
#include "policy/outcome.h"

namespace loops::policy {
namespace {

bool has_children(const JobWork& work, const Task& task) {
    return std::ranges::find(work.tasks, task.id, &Task::parent) != work.tasks.end();
}

bool lacks_artifacts(Hearing& hearing, const Task& task) {
    const Strings& missing = hearing.evidence.missing_artifacts;
    if (!missing.empty()) {
        strike(hearing, task, "an artifact is missing: " + one_line(join(missing, ", ")));
    }
    return !missing.empty();
}

bool must_change_something(const Hearing& hearing, const Task& task) {
    const Role* role = hearing.moment.config.role(task.role);
    return role != nullptr && role->kind == RoleKind::maker && role->agent != AgentKind::littleclip &&
           task.origin != Origin::lead && task.lands && !hearing.work.job.repo.empty() &&
           task.landed.empty() && task.conflicts.empty() && !has_children(hearing.work, task);
}

constexpr std::string_view decided_alone = "Decided without a person: ";

std::string own_decision(const std::string& question) {
    return std::string(decided_alone) + one_line(question, 400);
}

/// Under `questions: assume`. An agent that asks the same again, or a third time, is truly stuck.
bool must_decide_alone(const Hearing& hearing, const Task& task, const std::string& question) {
    const auto asked = [](const std::string& assumption) { return assumption.starts_with(decided_alone); };
    return hearing.moment.config.options_for(hearing.work.job).questions == Questions::assume &&
           !has(task.assumptions, own_decision(question)) &&
           std::ranges::count_if(task.assumptions, asked) < 2;
}

void send_back_to_decide(Hearing& hearing, Task task, const std::string& question) {
    hearing.attempt.outcome = Outcome::blocked;
    hearing.attempt.reason = question;
    task.assumptions.push_back(own_decision(question));
    hearing.changes.comments.push_back(
        {.job = task.job,
         .task = task.id,
         .author = "loops",
         .body =
             "Nobody can answer that now. Make the most reasonable choice and go on. In your summary, give "
             "each such choice on a line that begins with \"Assumption:\".",
         .at = hearing.moment.now});
    hearing.changes.save(moved(std::move(task), TaskState::ready),
                         "it asked, and was told to choose for itself");
}

/// True if the result decides the outcome.
bool follow_result(Hearing& hearing, Task& task, const AgentResult& result) {
    // Having nothing to add ends neither a merge nor a loop, and must not drop what earlier runs made.
    const bool has_made =
        hearing.evidence.changed && (!hearing.work.task(task.id)->work.empty() || !task.artifacts.empty());
    const bool lands_anyway = !task.incoming.empty() || task.origin == Origin::lead || has_made;
    if (result.status == ResultStatus::blocked && must_decide_alone(hearing, task, result.summary)) {
        send_back_to_decide(hearing, task, result.summary);
    } else if (result.status == ResultStatus::blocked) {
        std::erase(task.assumptions, own_decision(result.summary));
        stop_for_person(
            hearing, task, TaskHold::question,
            {result.summary.empty() ? "the agent asks for a person, without saying why" : result.summary,
             unblock_command(task)});
    } else if (result.status == ResultStatus::changes_requested || !result.tasks.empty() ||
               result.run_again) {
        delegate(hearing, task, result);
    } else if (result.status == ResultStatus::no_change && !result.summary.empty() && !lands_anyway) {
        if (!lacks_artifacts(hearing, task)) {
            hearing.attempt.outcome = Outcome::no_change;
            if (hearing.evidence.changed) {
                task.notes.push_back("it said no_change, so the files that it changed stay on " +
                                     task.branch());
            }
            hearing.changes.save(moved(task, TaskState::done), "no change was needed");
        }
    } else if (result.status == ResultStatus::done ||
               (result.status == ResultStatus::no_change && lands_anyway)) {
        land(hearing, task);
    } else {
        return false;
    }
    return true;
}

void requeue(Hearing& hearing, Task task, const Explanation& why, bool back_off) {
    hearing.attempt.outcome = Outcome::interrupted;
    hearing.attempt.reason = why.reason;
    task = moved(std::move(task), TaskState::ready, why);
    if (back_off) {
        task.not_before =
            retry_time(++task.interruptions, hearing.moment.config.settings, hearing.moment.now);
    }
    hearing.changes.save(std::move(task));
}

/// A command that calls a model would only meet the pause again, unless it has another model to go to.
void wait_out_pause(Hearing& hearing) {
    const Moment& moment = hearing.moment;
    Task& task = hearing.changes.tasks.back().card;
    const Pause* pause = pause_in_force(moment.work.pauses, hearing.attempt.model, moment.now);
    if (pause != nullptr && !open_model(fallback_models(moment.config, moment.config.role(task.role)),
                                        moment.config, moment.work.pauses, moment.now)) {
        task.not_before = std::max(task.not_before, pause->until);
    }
}

/// True if something other than the task stopped the attempt. None of these costs a strike.
bool excuse(Hearing& hearing, Task& task, bool model_driven) {
    const Evidence& evidence = hearing.evidence;
    const Incident* trouble = evidence.incident(IncidentKind::day_budget);
    trouble = trouble != nullptr ? trouble : evidence.incident(IncidentKind::provider);
    if (const Incident* cap = evidence.incident(IncidentKind::budget)) {
        task.at_job_cap = cap->subject == task.job;
        stop_for_person(hearing, task, TaskHold::budget, cap->why);
    } else if (const Incident* dead_end = evidence.incident(IncidentKind::unanswerable)) {
        stop_for_person(hearing, task, TaskHold::model, {dead_end->why.reason, unblock_command(task)});
    } else if (trouble != nullptr) {
        // The provider's pause holds a model-driven role. Any other needs a back-off of its own.
        requeue(hearing, task, trouble->why, !model_driven);
        if (!model_driven) {
            wait_out_pause(hearing);
        }
    } else if (!evidence.was_interrupted()) {
        return false;
    } else if (is_lasting(evidence, task.interruptions + 1, hearing.moment.config.settings)) {
        hearing.attempt.outcome = Outcome::blocked;
        hearing.attempt.reason = failure_reason("the agent", evidence);
        task.interruptions = evidence.end == End::not_started ? task.interruptions + 1 : 0;
        hearing.changes.save(blocked_by_fault(task, hearing.attempt.reason));
    } else if (evidence.end == End::lost && ++task.runs >= hearing.moment.config.settings.max_runs) {
        stop_for_person(hearing, task, TaskHold::limit,
                        {"its sandbox keeps being ended from outside, and limits.runs is reached",
                         command_for("retry", task.id)});
    } else {
        requeue(hearing, task, passing_fault(failure_reason("the agent", evidence)), true);
    }
    return true;
}

void keep_evidence(Hearing& hearing, Task& task) {
    const Evidence& evidence = hearing.evidence;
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

void keep_words(Hearing& hearing, Task& task) {
    const Evidence& evidence = hearing.evidence;
    task.iteration = hearing.attempt.number;
    if (evidence.result) {
        task.feedback.clear();
    }
    hearing.attempt.summary = evidence.result ? evidence.result->summary : "";
    hearing.attempt.message = evidence.result ? evidence.result->message : "";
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

void stop_for_person(Hearing& hearing, Task task, TaskHold hold, Explanation why) {
    hearing.attempt.outcome = Outcome::blocked;
    hearing.attempt.reason = why.reason;
    hearing.changes.save(blocked(std::move(task), hold, std::move(why)));
}

void land(Hearing& hearing, Task task) {
    const Evidence& evidence = hearing.evidence;
    const bool goes_on = !task.returned.empty() || task.run_again;
    const bool has_work = task.lands && (evidence.changed || !task.incoming.empty());
    if (!evidence.markers.empty() && !goes_on) {
        hearing.attempt.outcome = Outcome::conflict;
        hearing.attempt.reason = "conflict markers remain in " + one_line(join(evidence.markers, ", "));
        hearing.changes.save(after_conflict(task, hearing.attempt.reason, hearing.moment.config.settings));
    } else if (!goes_on && (lacks_artifacts(hearing, task) || send_back_for_left_out(hearing, task))) {
        return;
    } else if (!goes_on && evidence.plan) {
        propose_plan(hearing, std::move(task));
    } else if (has_work && evidence.markers.empty()) {
        task.phase = Phase::waiting_to_land;
        hearing.changes.save(std::move(task));
    } else if (!goes_on && must_change_something(hearing, task)) {
        Strings entries;
        std::ranges::transform(evidence.left_out, std::back_inserter(entries), &LeftOut::text);
        const std::string left_out = one_line(join(entries, "; "));
        strike(hearing, task,
               "the agent changed nothing" + (left_out.empty() ? "" : " that can be committed: " + left_out));
    } else {
        finish_run(hearing.moment, hearing.work.job, std::move(task), hearing.changes);
    }
}

void judge_agent(Hearing& hearing, Task task) {
    const Evidence& evidence = hearing.evidence;
    keep_evidence(hearing, task);
    if (task.state != TaskState::running) {
        hearing.changes.save(std::move(task));
        return;
    }
    keep_words(hearing, task);
    const Role* role = hearing.moment.config.role(task.role);
    const bool model_driven = role != nullptr && role->is_model_driven();
    const int interruptions = std::exchange(task.interruptions, 0);
    hearing.attempt.outcome = Outcome::done;
    if (evidence.result && evidence.end != End::unstorable &&
        follow_result(hearing, task, *evidence.result)) {
        return;
    }
    task.interruptions = interruptions;
    if (excuse(hearing, task, model_driven)) {
        return;
    }
    task.interruptions = 0;
    if (role != nullptr && role->agent == AgentKind::littleclip && evidence.end != End::setup_failed) {
        task.summary = evidence.result ? task.summary : "";
        // That protocol has no automatic retries: this strike is the last.
        task.strikes = std::max(task.strikes, hearing.moment.config.settings.max_strikes - 1);
    }
    if (!evidence.result_fault.empty()) {
        strike(hearing, task, "its result is malformed: " + evidence.result_fault);
    } else if (evidence.result && evidence.end != End::unstorable) {
        strike(hearing, task,
               evidence.result->status == ResultStatus::failed
                   ? "the agent failed: " + one_line(evidence.result->summary, 400)
                   : "its result is malformed: no_change needs a summary that says why");
    } else if (!evidence.exited_well() || evidence.out_of_memory) {
        strike(hearing, task, failure_reason("the agent", evidence));
    } else if (model_driven && role->kind == RoleKind::checker) {
        strike(hearing, task, "the checker gave no verdict");
    } else {
        land(hearing, std::move(task));
    }
}

} // namespace loops::policy
