#include "attempts/briefing/briefing.h"
#include "base/json.h"
#include "policy/schedule/role_choice.h"

namespace loops::attempts {
namespace {

Json related_tasks(const std::vector<Task>& tasks) {
    Json list = Json::array();
    for (const Task& task : tasks) {
        list.push_back({{"id", task.id},
                        {"title", task.title},
                        {"body", task.body},
                        {"acceptance_criteria", task.acceptance_criteria},
                        {"state", name_of(task.state())},
                        {"summary", task.report.summary},
                        {"reason", task.why.reason}});
    }
    return list;
}

Json parent_entry(const Briefing& briefing) {
    const Job& job = briefing.assignment.job;
    const Json metadata{{"branch", job.branch.name}, {"commit", briefing.assignment.attempt.commit}};
    if (const auto& parent = briefing.parent) {
        return {{"id", parent->id},
                {"title", parent->title},
                {"body", parent->body},
                {"result_summary", parent->report.summary},
                {"metadata", metadata}};
    }
    Strings summaries;
    for (const Task& dependency : briefing.dependencies) {
        summaries.push_back(dependency.title + ": " + dependency.report.summary);
    }
    return {{"id", job.id},
            {"title", job.title},
            {"body", job.body},
            {"acceptance_criteria", job.acceptance_criteria},
            {"result_summary", join(summaries, "\n")},
            {"metadata", metadata}};
}

Json prior_entry(const PriorAttempt& prior) {
    const Attempt& attempt = prior.attempt;
    return {{"attempt", attempt.number},
            {"exit_code", attempt.exit_code ? Json(*attempt.exit_code) : Json()},
            {"stderr_last_lines", last_lines(prior.output, 60)},
            {"started_at", iso_time(attempt.started_at)},
            {"finished_at", iso_time(attempt.finished_at)},
            {"reason", prior.reason},
            {"summary", attempt.summary}};
}

} // namespace

std::string context_document(const Briefing& briefing) {
    const Job& job = briefing.assignment.job;
    const Task& task = briefing.assignment.task;
    Json context;
    context["task"] = {{"id", task.id},
                       {"title", task.title},
                       {"body", task.body},
                       {"assignee", task.role},
                       {"priority", name_of(task.priority)},
                       {"acceptance_criteria", task.acceptance_criteria.empty() ? job.acceptance_criteria
                                                                                : task.acceptance_criteria},
                       {"files", task.files},
                       {"artifacts", task.artifacts}};
    context["parent"] = parent_entry(briefing);
    context["job"] = {{"id", job.id},
                      {"title", job.title},
                      {"body", job.body},
                      {"acceptance_criteria", job.acceptance_criteria}};
    for (const PriorAttempt& prior : briefing.prior_attempts) {
        context["prior_attempts"].push_back(prior_entry(prior));
    }
    for (const Comment& comment : briefing.comments) {
        context["comments"].push_back(
            {{"author", comment.author}, {"body", comment.body}, {"at", iso_time(comment.at)}});
    }
    context["workspace"] = {
        {"repo", job.repo}, {"branch", task.branch()}, {"base_branch", job.branch.base_name}};
    const JobOptions& options = briefing.assignment.options;
    context["checks"] = {{"guarded", guards_old_checks(briefing.assignment)},
                         {"patterns", options.checks},
                         {"sealed", options.sealed},
                         {"proof", name_of(options.proof.value_or(ProofRule::report))},
                         {"may_change", briefing.assignment.role->may_change_checks}};
    if (!briefing.earlier_jobs.empty()) {
        context["earlier_jobs"] = briefing.earlier_jobs;
    }
    context["dependencies"] = related_tasks(briefing.dependencies);
    context["children"] = related_tasks(briefing.children);
    if (briefing.assignment.role->kind == RoleKind::checker) {
        context["judged_tasks"] = related_tasks(briefing.judged_tasks);
    }
    context["attachments"] = Json::array();
    for (const Attachment& attachment : briefing.attachments) {
        context["attachments"].push_back(attachment.name);
    }
    context["left_out"] = Json::array();
    for (const LeftOut& entry : task.work.left_out) {
        context["left_out"].push_back({{"path", entry.path}, {"reason", entry.reason}});
    }
    context["conflicts"] = Json::array();
    for (const Conflict& conflict : task.work.conflicts) {
        context["conflicts"].push_back(conflict.path);
    }
    if (!briefing.goal_output.empty()) {
        context["until_last_lines"] = last_lines(briefing.goal_output, 60);
    }
    if (task.lead) {
        context["loop"] = {{"iteration", briefing.assignment.attempt.number},
                           {"completion_promise", job.loop.completion_promise},
                           {"feedback", task.lead->feedback},
                           {"log", briefing.loop_log}};
    }
    for (const Role* role : policy::assignable_roles(briefing.assignment.config)) {
        context["roles"].push_back(
            {{"name", role->name}, {"kind", name_of(role->kind)}, {"description", role->description}});
    }
    context["deadline"] = iso_time(briefing.deadline);
    return json_text(context, 2) + '\n';
}

} // namespace loops::attempts
