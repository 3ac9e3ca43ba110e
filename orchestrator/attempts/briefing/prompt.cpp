#include "attempts/briefing/briefing.h"
#include "attempts/briefing/prompt_parts.h"
#include "model/thread_text.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

constexpr std::string_view see_context = "the rest is in $LOOPS_TASK_DIR/context.json";
constexpr std::size_t attempts_shown = 4;

std::string reports_of(const std::vector<Task>& tasks) {
    std::string text;
    for (const Task& task : tasks) {
        const std::string& words = task.state() == TaskState::done ? task.report.summary : task.why.reason;
        text += fmt::format("- {} ({}, {}): {}\n", task.title, task.role, name_of(task.state()),
                            head(words, 4000));
    }
    return text;
}

std::string history_text(const Briefing& briefing, const sandbox::Places& places) {
    const std::vector<PriorAttempt>& runs = briefing.prior_attempts;
    std::string text =
        runs.empty() ? "" : "The workspace holds what was committed of their changes. Build on it.\n";
    if (!briefing.set_aside_patch.empty()) {
        text = "This is the last try, and it began without the changes of the failed ones. Learn from how "
               "they failed, and choose your own way. Those changes are in " +
               (places.task / set_aside_file).string() +
               "; apply it only if they were sound and merely unfinished.\n";
    }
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
    std::ranges::transform(task.work.left_out, std::back_inserter(entries), &LeftOut::text);
    if (entries.empty()) {
        return "";
    }
    return bullets("These changes of yours were left out of the commit, and are no longer in the workspace",
                   entries) +
           "\nMake the work whole without them, or write them again in a form that can be committed. Name "
           "build output in .gitignore; a file that is named there is committed only after `git add -f`. If "
           "the work cannot do without one of them, say so.\n";
}

/// What each judged task was asked to do. The bodies share a fixed room, however many there are.
std::string requests_text(const std::vector<Task>& tasks, std::size_t patch_shown) {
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

std::string others_text(const std::vector<Task>& tasks) {
    Strings entries;
    for (const Task& task : tasks) {
        entries.push_back(
            fmt::format("{} ({}){}", one_line(task.title), name_of(task.state()),
                        task.files.empty() ? "" : ": " + one_line(join(task.files, ", "), 400)));
    }
    return bullets("Other agents do these, now or later, so leave their work to them", entries);
}

std::string attachments_text(const Briefing& briefing, const sandbox::Places& places) {
    Strings paths;
    for (const Attachment& attachment : briefing.attachments) {
        paths.push_back(places.task / attachments_folder / attachment.name);
    }
    return bullets("Files that came with the request; look at them first", paths);
}

std::string conflicts_text(const Briefing& briefing) {
    std::string rivals;
    for (const Task& rival : briefing.rivals) {
        rivals += fmt::format("\n### The other side: {}\n\n{}\n\nIts agent said: {}\n", rival.title,
                              abridged(trim(rival.body), 3000), abridged(rival.report.summary, 2000));
    }
    Strings entries;
    for (const Conflict& conflict : briefing.assignment.task.work.conflicts) {
        entries.push_back(conflict.path + ": " + conflict.detail);
    }
    return bullets(
               "Other work landed while you worked, and it conflicts with yours. Resolve each of these so "
               "that both sides' intent survives. Work that still has markers is refused",
               entries) +
           rivals;
}

std::string review_text(const Briefing& briefing, const sandbox::Places& places) {
    const std::size_t patch_shown = briefing.section_room;
    const std::string patch = briefing.judged_patch.beginning(patch_shown + 1);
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
    std::string text = fmt::format("{} ({}) said: {}\n", parent.title, parent.role, parent.report.summary);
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
    if (!assignment.task.lead || profile == assignment.config.profiles.end()) {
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
    if (!assignment.task.lead->feedback.empty()) {
        text += "\n\nYour last iteration did not end the loop: " + assignment.task.lead->feedback + '.';
    }
    return text;
}

} // namespace

std::string prompt_text(const Briefing& briefing, const sandbox::Places& places) {
    const Assignment& assignment = briefing.assignment;
    const Task& task = assignment.task;
    const Job& job = assignment.job;
    const std::size_t room = briefing.section_room;
    const auto fitted = [&](std::string_view text) { return abridged(trim(text), room, see_context); };
    const auto request = [&](std::string_view body) { return abridged(trim(body), 3 * room, see_context); };
    const std::string role(trim(assignment.role->prompt));
    return fmt::format("{}# Task: {}\n\n{}\n", role.empty() ? "" : role + "\n\n", task.title,
                       request(task.body)) +
           bullets("Acceptance criteria", task.acceptance_criteria) +
           bullets("Files that it is expected to touch", task.files) +
           bullets("Files that must exist when you finish", task.artifacts) +
           section("The job that this task is part of",
                   fmt::format("{}\n\n{}\n{}", job.title, request(job.body),
                               bullets("Acceptance criteria of the job", job.acceptance_criteria) +
                                   attachments_text(briefing, places))) +
           section("Jobs that came before it", fitted(join(briefing.earlier_jobs, "\n"))) +
           section("The loop that you lead", loop_text(briefing)) +
           section("The loop's log", tail(briefing.loop_log, room)) +
           section("Files that other tasks handed on", artifacts_text(briefing, places)) +
           section("Who asked for this task", fitted(handover_text(briefing, places))) +
           section("Work that yours builds on", fitted(reports_of(briefing.dependencies))) +
           section("The tasks that you handed out have finished", fitted(reports_of(briefing.children))) +
           section("The job's other tasks", abridged(others_text(briefing.others), room / 4)) +
           section("What the work that you judge was asked to do",
                   requests_text(briefing.judged_tasks, room)) +
           section("The change to judge", review_text(briefing, places)) +
           section("Output of the goal check",
                   briefing.goal_output.empty() ? "" : fenced(briefing.goal_output)) +
           section("Earlier attempts", fitted(history_text(briefing, places))) +
           section("Left out", left_out_text(task)) +
           section("Merge conflicts", fitted(conflicts_text(briefing))) +
           section("Guidance", thread_text(briefing.comments, room, see_context)) +
           section("Handing out work", delegating_text(assignment, places)) +
           section("How this run works", rules_text(briefing, places));
}

} // namespace loops::attempts
