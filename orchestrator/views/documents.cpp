#include "views/documents.h"

#include "base/json.h"
#include "base/secrets.h"
#include "formats/names.h"
#include "model/repo_url.h"
#include "report/card_text.h"
#include "views/document_parts.h"

namespace loops::views {
namespace {

Json array_of(const auto& items, const auto& convert) {
    Json array = Json::array();
    for (const auto& item : items) {
        array.push_back(convert(item));
    }
    return array;
}

Json refusal_json(const Hold& why) {
    return {
        {"reason", why.reason}, {"command", why.command()}, {"actions", document(std::vector{why.remedy})}};
}

Json job_json(const JobView& view) {
    const Job& job = view.job;
    return {{"id", job.id},
            {"title", job.title},
            {"state", name_of(job.state)},
            {"reason", job.why.reason},
            {"command", job.why.command()},
            {"branch", job.branch.name},
            {"cost_usd", view.spend.usd},
            {"name", job.name},
            {"repo", job.repo},
            {"phase", name_of(job.stage)},
            {"hold", name_of(job.why.kind)},
            {"actions", document(view.actions)},
            {"verified", is_verified(job)},
            {"evidence", name_of(view.headline.grade)},
            {"evidence_label", view.headline.label},
            {"evidence_text", view.headline.sentence()},
            {"ready_for_review", is_ready_for_review(job)},
            {"changed_nothing", job.state == JobState::done && job.review.unchanged},
            {"left_out", job.review.left_out},
            {"size", job.review.size ? Json{{"files", job.review.size->files},
                                            {"added", job.review.size->added},
                                            {"removed", job.review.size->removed}}
                                     : Json()},
            {"pull_request", text_or_null(job.review.pull_request_url)},
            {"pull_request_state",
             job.forge.request.number == 0 ? Json() : Json(name_of(job.forge.request.state))},
            {"pull_request_text", report::request_news(job)},
            {"issue", text_or_null(job.forge.issue.url)},
            {"created_at", time_or_null(job.created_at)},
            {"changed_at", time_or_null(job.changed_at)}};
}

Json task_json(const TaskView& view) {
    const Task& task = view.task;
    return {{"id", task.id},
            {"job", task.job},
            {"parent", text_or_null(task.parent)},
            {"title", task.title},
            {"role", task.role},
            {"state", name_of(task.state())},
            {"reason", task.why.reason},
            {"command", task.why.command()},
            {"branch", task.branch()},
            {"depends_on", task.depends_on},
            {"strikes", task.tries.strikes},
            {"cost_usd", view.spend.usd},
            {"phase", name_of(task.step())},
            {"actions", document(view.actions)},
            {"hold", name_of(task.why.kind)},
            {"needs_person", needs_person(task)},
            {"priority", name_of(task.priority)},
            {"notes", notes_of(task)},
            {"refusals", array_of(view.refusals, refusal_json)},
            {"created_at", time_or_null(task.created_at)},
            {"changed_at", time_or_null(task.changed_at)}};
}

Json task_detail_json(const TaskView& view) {
    const Task& task = view.task;
    Json json = task_json(view);
    json.update(
        {{"summary", task.report.summary},
         {"body", task.body},
         {"acceptance_criteria", task.acceptance_criteria},
         {"assumptions", task.report.assumptions},
         {"conflicts", array_of(task.work.conflicts, [](const Conflict& conflict) { return conflict.path; })},
         {"commits", task.work.landed}});
    return json;
}

Json job_detail_json(const JobView& view) {
    const Job& job = view.job;
    Json json = job_json(view);
    json.update({{"mode", name_of(job.mode)},
                 {"body", job.body},
                 {"acceptance_criteria", job.acceptance_criteria},
                 {"after", job.after},
                 {"base_branch", job.branch.base_name},
                 {"base", job.branch.base},
                 {"tip", job.branch.tip},
                 {"cap", cap_json(view.cap)},
                 {"notes", job.review.notes},
                 {"refusals", array_of(view.refusals, refusal_json)},
                 {"tasks", array_of(view.tasks, task_json)}});
    return json;
}

void mask_texts(Json& value) {
    if (value.is_string()) {
        auto& text = value.get_ref<std::string&>();
        text = masked(std::move(text));
    } else if (value.is_structured()) {
        std::for_each(value.begin(), value.end(), mask_texts);
    }
}

} // namespace

Json document(const Status& status) {
    Json tasks = Json::array();
    for (const JobView& job : status.jobs) {
        for (const TaskView& task : job.tasks) {
            tasks.push_back(task_json(task));
        }
    }
    const auto pause_json = [](const Pause& pause) -> Json {
        return {{"subject", pause.subject},
                {"trouble", name_of(pause.cause)},
                {"reason", pause.reason},
                {"command", ""},
                {"until", time_or_null(pause.until)}};
    };
    const auto file_json = [](const intake::UnusedFile& file) -> Json {
        return {{"path", file.path},
                {"rejected", file.is_rejected},
                {"reason", file.why.reason},
                {"command", file.why.command},
                {"since", iso_time(file.since)}};
    };
    return {{"jobs", array_of(status.jobs, job_json)},
            {"tasks", std::move(tasks)},
            {"paused", status.paused},
            {"pauses", array_of(status.pauses, pause_json)},
            {"unused_files", array_of(status.unused_files, file_json)},
            {"today", today_json(status.today)},
            {"slots", {{"used", status.slots_used}, {"total", status.slots}}},
            {"cursor", status.cursor},
            {"settings_error", text_or_null(status.settings_error)}};
}

Json document(const Detail& detail) {
    Json json = detail.task ? task_detail_json(*detail.task) : job_detail_json(detail.job);
    if (!detail.task) {
        json["evidence_detail"] = document(detail.job.job.gate, detail.grounds);
    }
    json["time"] = document(detail.time);
    json["history"] = array_of(detail.history, [](const HistoryEntry& entry) -> Json {
        return {{"from", text_or_null(entry.from)},
                {"to", entry.to},
                {"reason", entry.reason},
                {"at", iso_time(entry.at)}};
    });
    json["comments"] = array_of(detail.comments, [](const Comment& comment) -> Json {
        return {{"author", comment.author}, {"body", comment.body}, {"at", iso_time(comment.at)}};
    });
    json["attempts"] = array_of(detail.attempts, [](const Attempt& attempt) { return document(attempt); });
    json["results"] = detail.results.string();
    return json;
}

Json document(const Attempt& attempt) {
    return {{"id", attempt.id},
            {"job", attempt.job},
            {"task", text_or_null(attempt.task)},
            {"kind", name_of(attempt.kind)},
            {"number", attempt.number},
            {"role", attempt.role},
            {"model", text_or_null(attempt.model)},
            {"state", name_of(attempt.state)},
            {"outcome", name_of(attempt.outcome)},
            {"reason", attempt.reason},
            {"summary", attempt.summary},
            {"message", attempt.message},
            {"exit_code", value_or_null(attempt.exit_code)},
            {"command", attempt.command},
            {"commit", attempt.commit},
            {"warm", attempt.warm && !attempt.is_live()},
            {"output_tail", attempt.output_tail},
            {"started_at", time_or_null(attempt.started_at)},
            {"finished_at", time_or_null(attempt.finished_at)}};
}

Json document(const Reply& reply) {
    return {{"message", reply.message},
            {"changed", array_of(reply.changed, [](const ChangedCard& card) -> Json {
                 return {{"id", card.id}, {"title", card.title}, {"state", card.state}};
             })}};
}

Json document(const LogChunk& chunk) {
    return {{"attempt", chunk.attempt},
            {"card", chunk.card},
            {"label", chunk.label},
            {"stream", name_of(chunk.stream)},
            {"text", chunk.text}};
}

Json masked_document(Json document) {
    mask_texts(document);
    return document;
}

std::string sendable(std::string_view message) { return masked(formats::scrub_urls(printable(message))); }

} // namespace loops::views
