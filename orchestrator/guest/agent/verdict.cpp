#include "guest/agent/verdict.h"

#include "base/json.h"
#include "llm/chat.h"

namespace loops::guest::agent {
namespace {

Strings artifact_paths(const llm::Arguments& entry) {
    Strings paths = entry.texts("artifacts");
    for (const std::string& path : paths) {
        if (trim(path).empty() || path.starts_with('/') || has(split(path, '/'), "..")) {
            throw bad_input("`artifacts` takes paths from the top of the project, not \"" + path + "\".");
        }
    }
    return paths;
}

/// A task may depend only on those before it, which rules out cycles too.
std::vector<TaskSpec> read_returned_tasks(const llm::Arguments& arguments, const Strings& roles) {
    std::vector<TaskSpec> tasks;
    Strings titles;
    for (const llm::Arguments& entry : arguments.objects("tasks")) {
        TaskSpec task{.title = entry.words("title"),
                      .body = entry.optional_text("body"),
                      .assignee = lower(trim(entry.optional_text("assignee"))),
                      .depends_on = entry.texts("depends_on"),
                      .acceptance_criteria = entry.texts("acceptance_criteria"),
                      .files = entry.texts("files"),
                      .artifacts = artifact_paths(entry)};
        if (!task.assignee.empty() && !has(roles, task.assignee)) {
            throw bad_input("There is no role \"" + task.assignee +
                            "\" to hand work to. The roles are: " + join(roles, ", ") + ".");
        }
        if (has(titles, title_key(task.title))) {
            throw bad_input("Two tasks have the title \"" + task.title + "\".");
        }
        for (const std::string& needed : task.depends_on) {
            if (!has(titles, title_key(needed))) {
                throw bad_input("\"" + task.title + "\" depends on \"" + needed +
                                "\", which is not the title of an earlier task in the list.");
            }
        }
        titles.push_back(title_key(task.title));
        tasks.push_back(std::move(task));
    }
    return tasks;
}

std::string status_meant(const std::string& given) {
    const std::string word = replace_all(replace_all(lower(trim(given)), "-", "_"), " ", "_");
    if (one_of(word, "success", "succeeded", "complete", "completed", "finished")) {
        return "done";
    }
    if (one_of(word, "failure", "fail", "error")) {
        return "failed";
    }
    return word == "no_changes" ? "no_change" : word;
}

std::string summary_in(const llm::Arguments& arguments) {
    std::string summary = llm::without_reasoning(arguments.words("summary"));
    if (summary.empty()) {
        throw bad_input("`summary` must say what you did, and hold no reasoning.");
    }
    return summary;
}

/// Models fill in optional arguments, and "none" must not pass for a reason.
std::string declaration_in(const llm::Arguments& arguments) {
    const std::string reason = llm::without_reasoning(arguments.optional_text("changed_checks"));
    const std::string word = lower(trim(reason.substr(0, reason.find_last_not_of(". \n") + 1)));
    return one_of(word, "", "none", "no", "n/a", "false", "null") ? "" : reason;
}

void put_unless_empty(Json& object, const char* key, const auto& value) {
    if (!value.empty()) {
        object[key] = value;
    }
}

} // namespace

Strings finish_statuses(RoleKind kind) {
    Strings statuses{"done", "no_change", "failed"};
    if (kind == RoleKind::checker) {
        statuses.emplace_back("changes_requested");
    }
    return statuses;
}

AgentResult read_verdict(const llm::Arguments& arguments, const Assignment& assignment) {
    const std::string status = status_meant(arguments.text("status"));
    if (const Strings allowed = finish_statuses(assignment.kind); !has(allowed, status)) {
        throw bad_input("`status` must be one of: " + join(allowed, ", ") + ".");
    }
    return {.status = enum_named<ResultStatus>(status).value(),
            .summary = summary_in(arguments),
            .tasks = read_returned_tasks(arguments, assignment.roles),
            .assumptions = arguments.texts("assumptions"),
            .changed_checks = declaration_in(arguments),
            .commit_message = llm::without_reasoning(arguments.optional_text("commit_message"))};
}

AgentResult read_delegation(const llm::Arguments& arguments, const Assignment& assignment) {
    AgentResult result{.summary = summary_in(arguments),
                       .tasks = read_returned_tasks(arguments, assignment.roles),
                       .assumptions = arguments.texts("assumptions"),
                       .changed_checks = declaration_in(arguments)};
    if (result.tasks.empty()) {
        throw bad_input("`tasks` must hold at least one task. With none to hand out, call `finish`.");
    }
    return result;
}

std::string result_json(const AgentResult& result) {
    Json json{{"status", name_of(result.status)}, {"summary", result.summary}};
    for (const TaskSpec& task : result.tasks) {
        Json entry{{"title", task.title}};
        put_unless_empty(entry, "body", task.body);
        put_unless_empty(entry, "assignee", task.assignee);
        put_unless_empty(entry, "depends_on", task.depends_on);
        put_unless_empty(entry, "acceptance_criteria", task.acceptance_criteria);
        put_unless_empty(entry, "files", task.files);
        put_unless_empty(entry, "artifacts", task.artifacts);
        json["tasks"].push_back(std::move(entry));
    }
    put_unless_empty(json, "assumptions", result.assumptions);
    put_unless_empty(json, "changed_checks", result.changed_checks);
    put_unless_empty(json, "commit_message", result.commit_message);
    return json_text(json, 2) + '\n';
}

} // namespace loops::guest::agent
