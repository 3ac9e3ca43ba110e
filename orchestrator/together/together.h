#pragma once

// `loops inbox --together`. It works in a trial's home, so it changes no card and pushes nothing.

#include "store/store.h"
#include "together/merge_order.h"

#include <stop_token>

namespace loops::together {

/// The jobs that wait for review on one base branch of one repository.
struct Group {
    std::string repo;
    std::string base_branch;
    CommitId base;
    std::vector<Job> jobs;
    MergeOrder order;
    std::string base_failure; // If the base fails by itself. It is tried only when a job fails on it alone.
    bool has_checks = false;
    std::string failure; // Why it could not be tried.

    [[nodiscard]] bool is_green() const { return failure.empty() && order.left.empty(); }
};

/// With `repo` "", for every repository that has jobs to review.
std::vector<Group> try_together(Store& store, const std::string& repo,
                                const std::function<void(const std::string&)>& say,
                                const std::stop_token& stop);

} // namespace loops::together
