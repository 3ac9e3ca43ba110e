#include "together/merge_order.h"

namespace loops::together {

MergeOrder find_merge_order(const std::vector<JobId>& jobs,
                            const std::function<Tried(const std::vector<JobId>&)>& attempt) {
    MergeOrder order;
    for (const JobId& job : jobs) {
        const auto on_top_of = [&](std::vector<JobId> others) {
            LeftBehind left{job, others};
            others.push_back(job);
            left.tried = attempt(others);
            return left;
        };
        LeftBehind left = on_top_of(order.green);
        if (left.tried.clash == Clash::none) {
            order.green.push_back(job);
            continue;
        }
        // The smallest cause is looked for: the base alone, and then each other job.
        std::vector<std::vector<JobId>> smaller(order.green.empty() ? 0 : 1);
        for (const JobId& other : order.green.size() > 1 ? order.green : std::vector<JobId>{}) {
            smaller.push_back({other});
        }
        for (const std::vector<JobId>& others : smaller) {
            if (LeftBehind fewer = on_top_of(others); fewer.tried.clash != Clash::none) {
                left = std::move(fewer);
                break;
            }
        }
        order.left.push_back(std::move(left));
    }
    return order;
}

} // namespace loops::together
