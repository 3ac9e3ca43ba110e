#pragma once

// The commands that read cards. Each sees one consistent board, and throws on failure. views/documents.h
// gives their JSON.

#include "intake/unused_files.h"
#include "report/evidence.h"
#include "report/time_spent.h"
#include "store/store.h"
#include "views/yields.h"

namespace loops::views {

struct TaskView {
    Task task;
    Spend spend;
    std::vector<Hold> refusals; // Of hosts.
    std::vector<Action> actions;
};

struct JobView {
    Job job;
    std::vector<TaskView> tasks;
    std::string progress; // "2 of 5 tasks done".
    Spend spend;
    Cap cap;
    std::vector<Hold> refusals;
    std::vector<Action> actions;
    report::Headline headline;
};

/// The budget day that is under way.
struct Today {
    Time since;
    Spend spend;
    Cap cap;
};

struct Status {
    std::vector<JobView> jobs; // The open ones, oldest first; then the finished, latest first.
    bool paused = false;
    std::vector<Pause> pauses;
    Today today;
    std::vector<intake::UnusedFile> unused_files;
    std::string settings_error;
    std::size_t slots_used = 0;
    int slots = 0;
    std::int64_t cursor = 0; // The serial of the latest move.
};

/// With the latest finished jobs, or `all` of them.
Status status(Store& store, bool all);

struct Detail {
    JobView job;
    std::optional<TaskView> task; // Empty if it is about the job.
    std::vector<HistoryEntry> history;
    std::vector<Comment> comments;
    std::vector<Attempt> attempts; // Without their tokens.
    report::Grounds grounds;       // Only for a job.
    report::TimeSpent time;
    fs::path results;
};

/// With only the job of that card.
Status status_of(Store& store, std::string_view card);

Detail show(Store& store, std::string_view card);

using SpendGroups = std::map<std::string, Spend>;

struct Cost {
    Time since; // Unset for all time.
    Spend total;
    Today today;
    SpendGroups by_job;
    SpendGroups by_task; // Only for one card.
    SpendGroups by_role;
    SpendGroups by_model;
    SpendGroups by_day;                        // By the date on which the budget day began.
    std::map<std::string, std::string> titles; // Of those jobs and tasks.
    std::map<JobId, Cap> caps;
    Yields yields;
};

/// Of one card, or with an empty `card` of all. `period` defaults to all time for one, 30 days for all.
Cost cost(Store& store, std::string_view card, std::optional<Duration> period);

} // namespace loops::views
