#include "safe_mode/screening.h"

#include <fmt/core.h>
#include <set>

namespace loops::safe_mode {

std::string screened_text(const TaskSpec& task) {
    return fmt::format("Title: {}\nRole: {}\nFiles: {}\nArtifacts: {}\nAcceptance criteria: {}\n\n{}",
                       task.title, task.assignee, join(task.files, ", "), join(task.artifacts, ", "),
                       join(task.acceptance_criteria, "\n"), task.body);
}

Strings remove_denied(std::vector<TaskSpec>& tasks, const std::vector<Verdict>& verdicts) {
    constexpr std::size_t denials_told = 20;
    Strings reasons;
    std::set<std::string> removed;
    std::vector<TaskSpec> allowed;
    for (std::size_t place = 0; place < tasks.size(); ++place) {
        if (verdicts[place] == Verdict::allow) {
            allowed.push_back(tasks[place]);
        } else {
            removed.insert(title_key(tasks[place].title));
            reasons.push_back(denial_reason(Screened::task, tasks[place].title, verdicts[place]));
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

} // namespace loops::safe_mode
