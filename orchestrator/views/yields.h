#pragma once

// What the money bought, for `loops cost`.

#include "board/ledger.h"

namespace loops::views {

/// Dollars by model.
using Shares = std::map<std::string, Usd>;

/// What one model cost for each piece of finished work.
struct ModelYield {
    int landed_tasks = 0;  // In which it made the last call.
    Usd on_tasks = 0;      // In all tasks, those that failed too.
    int finished_jobs = 0; // That are done, and in which it had a part.
    Usd on_finished_jobs = 0;

    [[nodiscard]] std::optional<Usd> per_landed_task() const {
        return landed_tasks == 0 ? std::nullopt : std::optional(on_tasks / landed_tasks);
    }
    [[nodiscard]] std::optional<Usd> per_finished_job() const {
        return finished_jobs == 0 ? std::nullopt : std::optional(on_finished_jobs / finished_jobs);
    }
};

struct Yields {
    std::map<TaskId, Shares> landed_tasks;
    std::map<JobId, Shares> finished_jobs;
    std::map<std::string, ModelYield> by_model;
    std::map<std::string, std::string> titles; // Of the landed tasks.
};

/// `calls` are oldest first. Those of a pruned job count for nothing, since its outcome is no longer known.
Yields yields_of(board::Board& board, const std::vector<Call>& calls);

} // namespace loops::views
