#include "policy/attempt/outcome.h"

#include "policy/schedule/faults.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

std::string ending_words(const Evidence& evidence) {
    const Limits& limits = evidence.limits;
    switch (evidence.end) {
    case End::timeout: return "timed out after " + duration_text(limits.timeout);
    case End::idle: return "was idle for " + duration_text(limits.idle);
    case End::disk: return "passed the disk cap of " + size_text(limits.disk);
    case End::service: return "failed";
    case End::unstorable: return "left files that could not be stored: " + evidence.detail;
    case End::not_started: return "could not be started: " + evidence.detail;
    case End::abandoned: return "could not be collected: " + evidence.detail;
    default: break;
    }
    if (evidence.out_of_memory) {
        return "ran out of memory (the limit is " + size_text(limits.memory) + ")";
    }
    if (evidence.end == End::lost) {
        return evidence.detail.empty() ? "was interrupted from outside, by a reboot, a full disk or the like"
                                       : "was interrupted: " + evidence.detail;
    }
    const Strings last = last_lines(trim(evidence.output_tail), 1);
    return fmt::format("{} with code {}{}",
                       evidence.end == End::setup_failed ? "did not run: `setup` exited" : "exited",
                       evidence.exit_code.value_or(0), last.empty() ? "" : ": " + one_line(last[0]));
}

} // namespace

const Incident* Evidence::incident(IncidentKind kind) const {
    const auto found = std::ranges::find(incidents, kind, &Incident::kind);
    return found == incidents.end() ? nullptr : &*found;
}

std::string failure_reason(const std::string& subject, const Evidence& evidence) {
    const std::string& trouble = evidence.service_trouble;
    const char* link = evidence.end == End::service ? ", because " : "; ";
    return subject + ' ' + ending_words(evidence) + (trouble.empty() ? "" : link + trouble);
}

bool is_lasting(const Evidence& evidence, int interruptions, const Settings& settings) {
    return evidence.end == End::abandoned ||
           (evidence.end == End::not_started && never_starts(interruptions, settings));
}

Changes judge(const Facts& facts, const AttemptId& id, const Evidence& evidence) {
    const Attempt* live = facts.attempt(id);
    if (live == nullptr || !live->is_live()) {
        return {};
    }
    Changes changes{.comments = after_notes(facts, id, evidence.notes).comments, .calls = evidence.calls};
    Attempt attempt = *live;
    lay_over(attempt.command, evidence.preparation.command);
    attempt.state = AttemptState::collected;
    attempt.finished_at = evidence.finished_at;
    attempt.setup_took = evidence.setup_took;
    attempt.exit_code = evidence.exit_code;
    attempt.output_tail = evidence.output_tail;
    attempt.warm = evidence.preparation.warm;
    attempt.reused = evidence.reused;
    if (attempt.reused) {
        attempt.reason = "not run again: it passed in job " + attempt.reused->job;
    }
    attempt.stored = evidence.stored;
    attempt.changed = evidence.changed;
    attempt.unstored = one_of(evidence.end, End::unstorable, End::abandoned) &&
                       attempt.kind == AttemptKind::agent && evidence.stored.empty();
    attempt.outcome = Outcome::cancelled;

    const bool is_needless = attempt.kind != AttemptKind::agent && attempt.stop == StopCause::cancelled;
    if (const JobWork* work = facts.job(attempt.job); work != nullptr && !is_needless) {
        Judgement judgement{facts, *work, evidence, attempt, changes};
        if (attempt.task.empty()) {
            judge_job_check(judgement);
        } else if (attempt.kind == AttemptKind::agent) {
            judgement.rules = rules_for(*work->task(attempt.task), facts.config);
            judge_agent(judgement, *work->task(attempt.task));
        } else {
            judge_verify(judgement, *work->task(attempt.task));
        }
    }
    std::ranges::copy_if(evidence.incidents, std::back_inserter(changes.incidents),
                         [](const Incident& incident) { return incident.kind == IncidentKind::denied; });
    if (!evidence.denials.empty()) {
        changes.tell(attempt.job, attempt.task, evidence.denials, facts.now);
    }
    changes.attempts.push_back(std::move(attempt));
    return changes;
}

Hold failure_hold(const Evidence& evidence, const TaskId& task, const std::string& reason) {
    const Incident* host = evidence.incident(IncidentKind::refused_host);
    return holds::with_refusals(
        holds::failure(host != nullptr ? HoldKind::host : HoldKind::none, task, reason), host,
        evidence.incident(IncidentKind::refused_call));
}

void strike(Judgement& judgement, Task task, const std::string& reason) {
    const Hold why = failure_hold(judgement.evidence, task.id, reason);
    judgement.attempt.outcome = Outcome::failed;
    judgement.attempt.reason = why.reason;
    judgement.changes.save(struck(std::move(task), why, judgement.facts));
}

} // namespace loops::policy
