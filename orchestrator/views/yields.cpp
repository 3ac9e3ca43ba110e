#include "views/yields.h"

namespace loops::views {

Yields yields_of(board::Board& board, const std::vector<Call>& calls) {
    std::map<JobId, Shares> jobs;
    std::map<TaskId, Shares> tasks;
    std::map<TaskId, std::string> last_models;
    for (const Call& call : calls) {
        if (call.charge != Charge::reserved) {
            jobs[call.job][call.model] += call.usd.value_or(0);
            tasks[call.task][call.model] += call.usd.value_or(0);
            last_models[call.task] = call.role == "safe-mode" ? last_models[call.task] : call.model;
        }
    }
    Yields yields;
    for (const auto& [id, shares] : tasks) {
        const auto task = board.task(id);
        for (const auto& [model, usd] : task ? shares : Shares{}) {
            yields.by_model[model].on_tasks += usd;
        }
        if (task && !task->work.landed.empty()) {
            yields.landed_tasks[id] = shares;
            yields.titles[id] = task->title;
            if (const std::string& model = last_models[id]; !model.empty()) {
                ++yields.by_model[model].landed_tasks;
            }
        }
    }
    for (const auto& [id, shares] : jobs) {
        if (const auto job = board.job(id); job && job->state == JobState::done) {
            yields.finished_jobs[id] = shares;
            for (const auto& [model, usd] : shares) {
                ++yields.by_model[model].finished_jobs;
                yields.by_model[model].on_finished_jobs += usd;
            }
        }
    }
    return yields;
}

} // namespace loops::views
