// The outcome of an agent's attempt. The order of the tests in `judge_agent` is the rule.

#include "policy/attempt/agent_report.h"
#include "policy/attempt/outcome.h"
#include "policy/gate/cold_run.h"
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
    // A reviewer may only have asked something, and hears it if nothing was changed.
    return judgement.rules.must_change_files && task.origin != Origin::forge &&
           !judgement.work.job.repo.empty() && task.work.landed.empty() && task.work.conflicts.empty() &&
           !has_children(judgement.work, task);
}

std::string own_decision(const std::string& question) {
    return "Decided without a person: " + one_line(question, 400);
}

/// Under `questions: assume`. An agent that asks the same again, or a third time, is truly stuck.
bool must_decide_alone(const Judgement& judgement, const Task& task, const std::string& question) {
    const Strings& asked = task.report.decided_alone;
    return judgement.facts.config.options_for(judgement.work.job).questions == Questions::assume &&
           !has(asked, one_line(question, 400)) && asked.size() < 2;
}

void send_back_to_decide(Judgement& judgement, Task task, const std::string& question) {
    judgement.attempt.outcome = Outcome::blocked;
    judgement.attempt.reason = question;
    task.report.assumptions.push_back(own_decision(question));
    task.report.decided_alone.push_back(one_line(question, 400));
    const char* advice = "Nobody can answer that now. Make the most reasonable choice and go on. In your "
                         "summary, give each such choice on a line that begins with \"Assumption:\".";
    judgement.changes.tell(task.job, task.id, advice, judgement.facts.now);
    judgement.changes.save(moved(std::move(task), phase::Ready{}),
                           "it asked, and was told to choose for itself");
}

/// True if the result decides the outcome.
bool follow_result(Judgement& judgement, Task& task, const AgentResult& result) {
    // Having nothing to add ends neither a merge nor a loop, and must not drop what earlier runs made.
    const bool has_made = judgement.evidence.changed &&
                          (!judgement.work.task(task.id)->work.head.empty() || !task.artifacts.empty());
    const bool lands_anyway = task.work.incoming || judgement.rules.iterates || has_made;
    if (result.status == ResultStatus::blocked && must_decide_alone(judgement, task, result.summary)) {
        send_back_to_decide(judgement, task, result.summary);
    } else if (result.status == ResultStatus::blocked) {
        std::erase(task.report.assumptions, own_decision(result.summary));
        std::erase(task.report.decided_alone, one_line(result.summary, 400));
        stop_for_person(judgement, task, holds::question(task, result.summary));
    } else if (result.status == ResultStatus::changes_requested || !result.tasks.empty() ||
               result.run_again) {
        delegate(judgement, task, result);
    } else if (result.status == ResultStatus::no_change && !result.summary.empty() && !lands_anyway) {
        if (!lacks_artifacts(judgement, task)) {
            judgement.attempt.outcome = Outcome::no_change;
            if (judgement.evidence.changed) {
                task.report.notes.push_back("it said no_change, so the files that it changed stay on " +
                                            task.branch());
            }
            judgement.changes.save(moved(task, phase::Done{}), "no change was needed");
        }
    } else if (result.status == ResultStatus::done ||
               (result.status == ResultStatus::no_change && lands_anyway)) {
        land(judgement, task);
    } else {
        return false;
    }
    return true;
}

void requeue(Judgement& judgement, Task task, const Hold& why, bool back_off) {
    judgement.attempt.outcome = Outcome::interrupted;
    judgement.attempt.reason = why.reason;
    task = moved(std::move(task), phase::Ready{}, why);
    if (back_off) {
        task.not_before =
            retry_time(++task.tries.interruptions, judgement.facts.config.settings, judgement.facts.now);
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
bool excuse(Judgement& judgement, Task& task) {
    const Evidence& evidence = judgement.evidence;
    const Incident* pause = evidence.incident(IncidentKind::day_budget);
    pause = pause != nullptr ? pause : evidence.incident(IncidentKind::provider);
    if (const Incident* cap = evidence.incident(IncidentKind::budget)) {
        stop_for_person(judgement, task, cap->why);
    } else if (const Incident* dead_end = evidence.incident(IncidentKind::unanswerable)) {
        stop_for_person(judgement, task, holds::unanswerable(task, dead_end->why.reason));
    } else if (pause != nullptr) {
        // The provider's pause holds a model-driven role. Any other needs a back-off of its own.
        requeue(judgement, task, pause->why, !judgement.rules.calls_models);
        if (!judgement.rules.calls_models) {
            wait_out_pause(judgement);
        }
    } else if (evidence.end == End::setup_failed && evidence.preparation.warm) {
        Job job = judgement.work.job;
        give_up_warmth(job.gate);
        judgement.changes.save(std::move(job));
        requeue(judgement, task, holds::interrupted("`setup` failed in a warm sandbox, so it starts cold"),
                false);
    } else if (!evidence.was_interrupted()) {
        return false;
    } else if (is_lasting(evidence, task.tries.interruptions + 1, judgement.facts.config.settings)) {
        judgement.attempt.outcome = Outcome::blocked;
        judgement.attempt.reason = failure_reason("the agent", evidence);
        judgement.changes.save(
            blocked_by_fault(task, judgement.attempt.reason, evidence.end == End::not_started));
    } else if (evidence.end == End::lost &&
               ++task.tries.free_runs >= judgement.facts.config.settings.max_runs) {
        stop_for_person(judgement, task, holds::lost_agent(task));
    } else {
        requeue(judgement, task, holds::interrupted(failure_reason("the agent", evidence)), true);
    }
    return true;
}

} // namespace

void stop_for_person(Judgement& judgement, Task task, Hold why) {
    judgement.attempt.outcome = Outcome::blocked;
    judgement.attempt.reason = why.reason;
    judgement.changes.save(blocked(std::move(task), std::move(why)));
}

void land(Judgement& judgement, Task task, FollowUp follow_up) {
    const Evidence& evidence = judgement.evidence;
    const bool goes_on = !follow_up.empty();
    const bool has_work = task.lands && (evidence.changed || task.work.incoming);
    if (!evidence.markers.empty() && !goes_on) {
        judgement.attempt.outcome = Outcome::conflict;
        judgement.attempt.reason = "conflict markers remain in " + one_line(join(evidence.markers, ", "));
        judgement.changes.save(
            after_failed_resolution(task, judgement.attempt.reason, judgement.facts.config.settings));
    } else if (!goes_on && (lacks_artifacts(judgement, task) || send_back_for_left_out(judgement, task))) {
        return;
    } else if (!goes_on && evidence.plan) {
        propose_plan(judgement, std::move(task));
    } else if (has_work && evidence.markers.empty()) {
        task.phase = Landing{.follow_up = std::move(follow_up)};
        judgement.changes.save(std::move(task));
    } else if (task.origin == Origin::repair && !task.work.changed_checks.empty()) {
        keep_declaration(judgement.facts, judgement.work.job, task, judgement.changes);
        finish_run(judgement.facts, judgement.work.job, std::move(task), follow_up, judgement.changes);
    } else if (!goes_on && must_change_something(judgement, task)) {
        Strings entries;
        std::ranges::transform(evidence.left_out, std::back_inserter(entries), &LeftOut::text);
        const std::string left_out = one_line(join(entries, "; "));
        strike(judgement, task,
               "the agent changed nothing" + (left_out.empty() ? "" : " that can be committed: " + left_out));
    } else {
        finish_run(judgement.facts, judgement.work.job, std::move(task), follow_up, judgement.changes);
    }
}

void judge_agent(Judgement& judgement, Task task) {
    const Evidence& evidence = judgement.evidence;
    keep_evidence(judgement, task);
    if (task.state() != TaskState::running) {
        judgement.changes.save(std::move(task));
        return;
    }
    keep_words(judgement, task);

    const int interruptions = std::exchange(task.tries.interruptions, 0);
    judgement.attempt.outcome = Outcome::done;
    if (evidence.result && evidence.end != End::unstorable &&
        follow_result(judgement, task, *evidence.result)) {
        return;
    }
    task.tries.interruptions = interruptions;
    if (excuse(judgement, task)) {
        return;
    }
    task.tries.interruptions = 0;
    if (!judgement.rules.may_run_twice && evidence.end != End::setup_failed) {
        task.report.summary = evidence.result ? task.report.summary : "";
        // With no automatic retry, this strike is the last.
        task.tries.strikes = std::max(task.tries.strikes, judgement.facts.config.settings.max_strikes - 1);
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
    } else if (judgement.rules.must_give_verdict) {
        strike(judgement, task, "the checker gave no verdict");
    } else {
        land(judgement, std::move(task));
    }
}

} // namespace loops::policy
