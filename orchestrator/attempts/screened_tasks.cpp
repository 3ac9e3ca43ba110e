#include "attempts/collect.h"

#include "safe_mode/screening.h"

namespace loops::attempts {
namespace {

using safe_mode::Verdict;

constexpr Duration longest_for_a_list = 10min; // The attempt holds its slot meanwhile.

/// One verdict for each task. They are kept in the attempt's folder, where its sandbox cannot reach them.
Result<std::vector<Verdict>> verdicts_on(const std::vector<TaskSpec>& tasks, const Assignment& assignment,
                                         const safe_mode::Screener& screener,
                                         const std::function<Time()>& clock) {
    const Time limit = clock() + longest_for_a_list;
    std::vector<Verdict> verdicts;
    for (const TaskSpec& task : tasks) {
        const fs::path kept = assignment.sandbox.folder.root / "verdicts" / std::to_string(verdicts.size());
        if (!fs::exists(kept) && clock() < limit) {
            // The try is recorded first, so that crashes or a full disk can have it paid for twice at most.
            const fs::path tried = kept.string() + ".tried";
            write_file(fs::exists(tried) ? kept : tried, name_of(Verdict::none));
            const auto verdict = screener.judge(safe_mode::Screened::task, safe_mode::screened_text(task));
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

} // namespace

void screen_returned_tasks(const Assignment& assignment, const safe_mode::Screener& screener,
                           const std::function<Time()>& clock, policy::Evidence& evidence) {
    if (!assignment.config.settings.safe_mode || assignment.task.state() != TaskState::running ||
        (evidence.result && evidence.result->status == ResultStatus::blocked)) {
        return;
    }
    AgentResult result = evidence.result.value_or(AgentResult{});
    std::vector<TaskSpec> tasks = policy::returned_tasks(result, assignment.task);
    const bool is_plan = tasks.empty() && evidence.plan && *evidence.plan;
    if (is_plan) {
        tasks = evidence.plan->value();
    }
    const auto verdicts = verdicts_on(tasks, assignment, screener, clock);
    if (!verdicts && screener.stop.stop_requested()) {
        throw Error(verdicts.error());
    }
    if (!verdicts) {
        // The gateway has recorded an incident, which excuses this failure.
        evidence.incidents = assignment.board.incidents(assignment.attempt.id);
        evidence.result = AgentResult{
            ResultStatus::failed, "The tasks that it returned could not be screened, and were not added: " +
                                      verdicts.error().message()};
        return;
    }
    const Strings reasons = safe_mode::remove_denied(tasks, *verdicts);
    if (reasons.empty()) {
        return;
    }
    for (const std::string& reason : reasons) {
        evidence.incidents.push_back(
            {assignment.attempt.id, IncidentKind::denied, reason, {reason}, assignment.now});
    }
    // With a part missing, a plan would no longer be the one that its text describes.
    result.tasks = is_plan ? std::vector<TaskSpec>() : std::move(tasks);
    if (result.tasks.empty()) {
        // With `changes_requested`, a task would be made from the summary, which nothing has screened.
        result.status = ResultStatus::done;
        result.run_again = true;
    }
    evidence.result = std::move(result);
    evidence.denials =
        (is_plan ? "Your plan was not taken. Write it again without these:\n- "
                 : "These tasks of yours were not added. Do without them, or say what cannot be done:\n- ") +
        join(reasons, "\n- ");
}

} // namespace loops::attempts
