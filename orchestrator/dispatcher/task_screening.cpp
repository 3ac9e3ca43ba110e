#include "dispatcher/task_screening.h"

#include "gateway/screening.h"

#include <fmt/core.h>
#include <set>

namespace loops::dispatcher {
namespace {

using gateway::Screened;
using gateway::Verdict;

constexpr Duration longest_for_a_list = 10min; // The attempt holds its slot meanwhile.
constexpr std::size_t denials_told = 20;

std::string screened_text(const TaskSpec& task) {
    return fmt::format("Title: {}\nRole: {}\nFiles: {}\nArtifacts: {}\nAcceptance criteria: {}\n\n{}",
                       task.title, task.assignee, join(task.files, ", "), join(task.artifacts, ", "),
                       join(task.acceptance_criteria, "\n"), task.body);
}

/// One for each task. They are kept in the attempt's folder, where its sandbox cannot reach.
Result<std::vector<Verdict>> verdicts_on(const std::vector<TaskSpec>& tasks, const Errand& errand,
                                         const attempts::Assignment& assignment) {
    const gateway::Screener screener{errand.config,
                                     {assignment.job.id, assignment.task.id, assignment.attempt.id},
                                     std::bind_front(&World::call_model, &errand.world),
                                     errand.stop};
    const Time limit = errand.world.now() + longest_for_a_list;
    std::vector<Verdict> verdicts;
    for (const TaskSpec& task : tasks) {
        const fs::path kept = assignment.sandbox.folder.root / "verdicts" / std::to_string(verdicts.size());
        if (!fs::exists(kept) && errand.world.now() < limit) {
            // Written first, so that crashes or a full disk can have it paid for twice at most.
            const fs::path tried = kept.string() + ".tried";
            write_file(fs::exists(tried) ? kept : tried, name_of(Verdict::none));
            const auto verdict = screener.judge(Screened::task, screened_text(task));
            if (!verdict) {
                fs::remove(kept);
                return verdict.error();
            }
            write_file(kept, name_of(*verdict));
        }
        verdicts.push_back(enum_named<Verdict>(read_tail(kept, kib)).value_or(Verdict::none));
    }
    return verdicts;
}

/// Removes the tasks that are denied or need one that is, and says why for the first few.
Strings remove_denied(std::vector<TaskSpec>& tasks, const std::vector<Verdict>& verdicts) {
    Strings reasons;
    std::set<std::string> removed;
    std::vector<TaskSpec> allowed;
    for (std::size_t place = 0; place < tasks.size(); ++place) {
        if (verdicts[place] == Verdict::allow) {
            allowed.push_back(tasks[place]);
        } else {
            removed.insert(title_key(tasks[place].title));
            reasons.push_back(gateway::denial_reason(Screened::task, tasks[place].title, verdicts[place]));
        }
    }
    const auto is_stranded = [&](const TaskSpec& task) {
        return std::ranges::any_of(
            task.depends_on, [&](const std::string& title) { return removed.contains(title_key(title)); });
    };
    for (auto next = allowed.end(); (next = std::ranges::find_if(allowed, is_stranded)) != allowed.end();) {
        removed.insert(title_key(next->title));
        reasons.push_back(fmt::format("safe mode left out the task \"{}\": it depends on a denied one",
                                      one_line(next->title)));
        allowed.erase(next);
    }
    tasks = std::move(allowed);
    reasons.resize(std::min(reasons.size(), denials_told));
    return reasons;
}

} // namespace

std::string screen_tasks(const Errand& errand, const attempts::Assignment& assignment,
                         policy::Evidence& evidence) {
    if (!errand.config.settings.safe_mode || assignment.task.state != TaskState::running ||
        (evidence.result && evidence.result->status == ResultStatus::blocked)) {
        return "";
    }
    AgentResult result = evidence.result.value_or(AgentResult{});
    std::vector<TaskSpec> tasks = policy::returned_tasks(result, assignment.task);
    const bool is_plan = tasks.empty() && evidence.plan && *evidence.plan;
    if (is_plan) {
        tasks = evidence.plan->value();
    }
    const auto verdicts = verdicts_on(tasks, errand, assignment);
    if (!verdicts && errand.stop.stop_requested()) {
        throw Error(verdicts.error());
    }
    if (!verdicts) {
        // The gateway's incident excuses this failure.
        evidence.incidents = errand.board.incidents(assignment.attempt.id);
        evidence.result = AgentResult{
            ResultStatus::failed, "The tasks that it returned could not be screened, and were not added: " +
                                      verdicts.error().message()};
        return "";
    }
    const Strings reasons = remove_denied(tasks, *verdicts);
    if (reasons.empty()) {
        return "";
    }
    for (const std::string& reason : reasons) {
        const Incident denial{assignment.attempt.id, IncidentKind::denied, reason, {reason}, assignment.now};
        errand.board.write([&] { errand.board.add(denial); });
        evidence.incidents.push_back(denial);
    }
    // With a part missing, a plan would no longer be the one that its text describes.
    result.tasks = is_plan ? std::vector<TaskSpec>() : std::move(tasks);
    if (result.tasks.empty()) {
        result.status = ResultStatus::done; // Or a fix would be made from its summary.
        result.run_again = true;
    }
    evidence.result = std::move(result);
    return (is_plan
                ? "Your plan was not taken. Write it again without these:\n- "
                : "These tasks of yours were not added. Do without them, or say what cannot be done:\n- ") +
           join(reasons, "\n- ");
}

} // namespace loops::dispatcher
