#include "attempts/briefing.h"
#include "policy/changes.h"
#include "policy/role_choice.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

constexpr std::size_t patch_shown = 48 * kib;
constexpr std::size_t attempts_shown = 4;

/// A code block whose fence the text cannot close.
std::string fenced(std::string_view text) {
    std::string fence = "```";
    while (contains(text, fence)) {
        fence += fence;
    }
    return fmt::format("{0}\n{1}\n{0}\n", fence, trim(text));
}

std::string bullets(std::string_view heading, const Strings& items) {
    return items.empty() ? "" : fmt::format("\n{}:\n- {}\n", heading, join(items, "\n- "));
}

std::string section(std::string_view title, std::string_view body) {
    return trim(body).empty() ? "" : fmt::format("\n## {}\n\n{}\n", title, trim(body));
}

std::string reports_of(const std::vector<Task>& tasks) {
    std::string text;
    for (const Task& task : tasks) {
        const std::string& words = task.state == TaskState::done ? task.summary : task.why.reason;
        text +=
            fmt::format("- {} ({}, {}): {}\n", task.title, task.role, name_of(task.state), head(words, 4000));
    }
    return text;
}

std::string history_text(const std::vector<PriorAttempt>& runs) {
    std::string text =
        runs.empty() ? "" : "The workspace holds what was committed of their changes. Build on it.\n";
    for (std::size_t i = runs.size() - std::min(runs.size(), attempts_shown); i < runs.size(); ++i) {
        const PriorAttempt& run = runs[i];
        text += fmt::format("\nAttempt {}: {}\n", run.attempt.number, run.reason);
        if (!run.attempt.summary.empty() && !contains(run.reason, run.attempt.summary)) {
            text += fmt::format("It said: {}\n", head(run.attempt.summary, 4000));
        }
        text += i + 1 == runs.size() && !trim(run.output).empty() ? fenced(run.output) : "";
    }
    return text;
}

std::string left_out_text(const Task& task) {
    Strings entries;
    std::ranges::transform(task.left_out, std::back_inserter(entries), &LeftOut::text);
    if (entries.empty()) {
        return "";
    }
    return bullets("These changes of yours were left out of the commit, and are no longer in the workspace",
                   entries) +
           "\nMake the work whole without them, or write them again in a form that can be committed. Name "
           "build "
           "output in .gitignore; a file that is named there is committed only after `git add -f`. If the "
           "work "
           "cannot do without one of them, say so.\n";
}

/// What each judged task was asked to do. The bodies share a fixed room, however many there are.
std::string requests_text(const std::vector<Task>& tasks) {
    const std::size_t share =
        std::max<std::size_t>(patch_shown / std::max<std::size_t>(tasks.size(), 1), 500);
    std::string text;
    for (const Task& task : tasks) {
        if (text.size() > 2 * patch_shown) {
            return text + "The others are under `judged_tasks` in context.json.\n";
        }
        text += fmt::format("### {}\n\n{}{}\n{}\n", task.title, head(trim(task.body), share),
                            trim(task.body).size() > share ? "… (the rest is in context.json)" : "",
                            bullets("Acceptance criteria", task.acceptance_criteria));
    }
    return text;
}

std::string conflicts_text(const Task& task) {
    Strings entries;
    for (const Conflict& conflict : task.conflicts) {
        entries.push_back(conflict.path + ": " + conflict.detail);
    }
    return bullets(
        "Other work landed while you worked, and it conflicts with yours. Resolve each of these so "
        "that both sides' intent survives. Work that still has markers is refused",
        entries);
}

std::string review_text(const Briefing& briefing, const sandbox::Places& places) {
    const std::string& patch = briefing.judged_patch;
    return patch.empty()
               ? ""
               : fmt::format("This is all that the job has changed{}. It is also in {}.\n\n{}",
                             patch.size() > patch_shown ? ", cut short" : "",
                             (places.task / "in/changes.patch").string(), fenced(head(patch, patch_shown)));
}

std::string handover_text(const Briefing& briefing, const sandbox::Places& places) {
    if (!briefing.parent) {
        return "";
    }
    const Task& parent = *briefing.parent;
    std::string text = fmt::format("{} ({}) said: {}\n", parent.title, parent.role, parent.summary);
    if (!briefing.handed_patch.empty()) {
        text += fmt::format("\nIts own changes, such as a new test, do not pass yet. They are in {}: "
                            "`git apply` that to see the failure.\n",
                            (places.task / "in" / (parent.id + ".patch")).string());
    }
    return text;
}

std::string artifacts_text(const Briefing& briefing, const sandbox::Places& places) {
    Strings paths;
    for (const auto& [path, content] : briefing.artifacts) {
        paths.push_back(places.task / "in" / path);
    }
    return bullets("Read these first", paths);
}

std::string loop_text(const Briefing& briefing) {
    const Assignment& assignment = briefing.assignment;
    const LoopOptions& loop = assignment.job.loop;
    const auto profile = assignment.config.profiles.find(loop.profile);
    if (assignment.task.origin != Origin::lead || profile == assignment.config.profiles.end()) {
        return "";
    }
    const int iteration = assignment.attempt.number;
    std::string text = fmt::format("{}\n\nThis is iteration {}.", trim(profile->second.prompt), iteration);
    if (profile->second.plan.empty()) {
        text += fmt::format(
            " The loop ends when you return no tasks and your summary holds <promise>{}</promise>. "
            "Write that only when it is true.",
            loop.completion_promise);
    }
    if (iteration < loop.min_iterations) {
        text += fmt::format(" It cannot end before iteration {}.", loop.min_iterations);
    }
    if (loop.soft_budget > 0 && iteration % loop.soft_budget == 0) {
        text +=
            "\n\nThe loop has reached its soft budget. Before you hand out more, reflect in your summary: is "
            "the work converging, what has been tried more than once, and would another approach or a "
            "question to a person do better?";
    }
    if (!assignment.task.feedback.empty()) {
        text += "\n\nYour last iteration did not end the loop: " + assignment.task.feedback + '.';
    }
    return text;
}

std::string delegating_text(const Assignment& assignment, const sandbox::Places& places) {
    Strings roles;
    for (const Role* role : policy::assignable_roles(assignment.config)) {
        roles.push_back(fmt::format("{} ({}): {}", role->name, name_of(role->kind), role->description));
    }
    std::string text = "You may return tasks for other agents. You are run again with their results.\n";
    if (assignment.role->agent != AgentKind::builtin) {
        text += fmt::format("To do so, end by writing {} yourself:\n", places.result().string()) +
                fenced(R"({"status": "done", "summary": "...", "tasks": [{"title": "...", "body": "...", )"
                       R"("assignee": "backend", "depends_on": ["another title"], "files": ["src/a"]}]})");
    }
    return text + bullets("The roles", roles);
}

/// The built-in agent has tools for these.
std::string reporting_text(const Assignment& assignment) {
    if (assignment.role->agent == AgentKind::builtin) {
        return "";
    }
    std::string text = "\nAs your last step, run exactly one of these shell commands:\n"
                       "- `loops-guest done \"what you did\"`\n"
                       "- `loops-guest no-change \"why nothing had to change\"`\n"
                       "- `loops-guest failed \"what went wrong\"`\n";
    if (assignment.role->kind == RoleKind::checker) {
        text += "- `loops-guest changes-requested \"what must be fixed, and where\"`\n";
    }
    if (assignment.options.questions == Questions::assume) {
        return text +
               "\nNobody can answer questions. Make the most reasonable choice, and give each one in that "
               "text on a line that begins with \"Assumption:\".\n";
    }
    return text + "- `loops-guest blocked \"your question\"`, only if you cannot go on without a person\n";
}

std::string rules_text(const Assignment& assignment) {
    std::string text = fmt::format(
        "The files in the working directory are collected when you end, so you need not commit, "
        "and you cannot push. You are stopped within {}, at the time in $LOOPS_DEADLINE. The "
        "network is closed, apart from a few allowed hosts through the proxy that is already set.\n",
        duration_text(assignment.sandbox.limits.timeout));
    if (!assignment.task.lands) {
        text += "\nThis is planning. No code lands: only the files that must exist are handed on.\n";
    } else if (const std::string verify = policy::command_in(assignment.options.verify); !verify.empty()) {
        text += "\nYour work lands only if this passes on it:\n" + fenced(verify);
    }
    if (const std::string until = policy::command_in(assignment.options.until); !until.empty()) {
        text += "\nThe whole job ends once this passes:\n" + fenced(until);
    }
    return text + reporting_text(assignment);
}

} // namespace

std::string prompt_text(const Briefing& briefing, const sandbox::Places& places) {
    const Assignment& assignment = briefing.assignment;
    const Task& task = assignment.task;
    const Job& job = assignment.job;
    std::string comments;
    for (const Comment& comment : briefing.comments) {
        comments += fmt::format("- {}, {}: {}\n", comment.author, iso_time(comment.at), comment.body);
    }
    const std::string role(trim(assignment.role->prompt));
    return fmt::format("{}# Task: {}\n\n{}\n", role.empty() ? "" : role + "\n\n", task.title,
                       trim(task.body)) +
           bullets("Acceptance criteria", task.acceptance_criteria) +
           bullets("Files that it is expected to touch", task.files) +
           bullets("Files that must exist when you finish", task.artifacts) +
           section("The job that this task is part of",
                   fmt::format("{}\n\n{}\n{}", job.title, trim(job.body),
                               bullets("Acceptance criteria of the job", job.acceptance_criteria))) +
           section("Jobs that came before it", join(briefing.earlier_jobs, "\n")) +
           section("The loop that you lead", loop_text(briefing)) +
           section("The loop's log", tail(briefing.loop_log, patch_shown)) +
           section("Files that other tasks handed on", artifacts_text(briefing, places)) +
           section("Who asked for this task", handover_text(briefing, places)) +
           section("Work that yours builds on", reports_of(briefing.dependencies)) +
           section("The tasks that you handed out have finished", reports_of(briefing.children)) +
           section("What the work that you judge was asked to do", requests_text(briefing.judged_tasks)) +
           section("The change to judge", review_text(briefing, places)) +
           section("Output of the goal check",
                   briefing.goal_output.empty() ? "" : fenced(briefing.goal_output)) +
           section("Earlier attempts", history_text(briefing.prior_attempts)) +
           section("Left out", left_out_text(task)) + section("Merge conflicts", conflicts_text(task)) +
           section("Guidance", comments) + section("Handing out work", delegating_text(assignment, places)) +
           section("How this run works", rules_text(assignment));
}

} // namespace loops::attempts
