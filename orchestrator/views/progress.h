#pragma once

#include "store/store.h"

namespace loops::views {

/// A card has moved, or has a new reason not to.
struct Development {
    Time at;
    std::string id;
    std::string title;
    std::string state;
    Explanation why;
};

/// Follows one job from now on.
class Progress {
public:
    Progress(Store& store, JobId job);

    /// What has happened since the last call. The first call also tells what is under way or held.
    std::vector<Development> poll();

    /// Whether the job had finished, was blocked or waited for a blocked job, at the last `poll`.
    [[nodiscard]] bool has_stopped() const;
    [[nodiscard]] bool has_open_attempts() const;

private:
    void add_moves(std::vector<Development>& news);
    void add_standings(std::vector<Development>& news);
    /// Unless it is what was last told of that card.
    void tell(std::vector<Development>& news, Development development);

    Store& store_;
    JobId job_;
    std::int64_t history_serial_;
    OpenWork work_;
    std::map<std::string, std::pair<std::string, std::string>> told_; // State and reason, by card.
};

} // namespace loops::views
