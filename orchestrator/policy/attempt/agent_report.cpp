#include "policy/attempt/agent_report.h"

namespace loops::policy {

void keep_evidence(Judgement& judgement, Task& task) {
    const Evidence& evidence = judgement.evidence;
    note_preparation(task, evidence.preparation);
    if (!evidence.stored.empty()) {
        // A merge has to land even if it is resolved to what the job already had.
        task.work.head = evidence.changed || task.work.incoming ? evidence.stored : "";
    }
    const auto add = [](Strings& list, std::string entry) {
        if (!has(list, entry) && list.size() < 40) {
            list.push_back(std::move(entry));
        }
    };
    note_left_out(task, evidence);
    for (const auto& [attempt, kind, subject, why, at] : evidence.incidents) {
        if (kind == IncidentKind::denied) {
            add(task.report.notes, why.reason);
        }
        if (one_of(kind, IncidentKind::denied, IncidentKind::refused_host, IncidentKind::refused_call)) {
            add(task.report.refusals, why.reason + (why.command().empty() ? "" : " (" + why.command() + ')'));
        }
    }
}

void keep_words(Judgement& judgement, Task& task) {
    const Evidence& evidence = judgement.evidence;
    task.latest_run = judgement.attempt.number;
    if (evidence.result && task.lead) {
        task.lead->feedback.clear();
    }
    judgement.attempt.summary = evidence.result ? evidence.result->summary : "";
    if (evidence.result && !trim(evidence.result->changed_checks).empty()) {
        task.work.changed_checks = one_line(evidence.result->changed_checks, 2000);
    }
    if (evidence.result && !evidence.result->commit_message.empty()) {
        task.report.commit_message = evidence.result->commit_message;
    }
    judgement.attempt.message = evidence.result ? evidence.result->message : "";
    if (evidence.result || evidence.exited_well()) {
        task.report.summary = evidence.result ? evidence.result->summary : evidence.last_words;
    }
    Strings assumptions = evidence.result ? evidence.result->assumptions : Strings{};
    for (const std::string& line : split(task.report.summary, '\n')) {
        if (constexpr std::string_view label = "assumption:"; lower(trim(line)).starts_with(label)) {
            assumptions.emplace_back(trim(trim(line).substr(label.size())));
        }
    }
    for (const std::string& assumption : assumptions) {
        if (!has(task.report.assumptions, assumption)) {
            task.report.assumptions.push_back(assumption);
        }
    }
}

} // namespace loops::policy
