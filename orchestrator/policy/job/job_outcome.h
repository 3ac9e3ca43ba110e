#pragma once

// What follows a job's own effects: fetching, planning and publishing.

#include "policy/job/job_flow.h"

namespace loops::policy {

struct WantedMerge {
    Incoming incoming;
    std::string title;
};

/// Where a job stands against its repository's server.
struct Fetched {
    std::string base_branch;
    bool stacked = false;
    CommitId base;
    CommitId pushed;
    std::vector<WantedMerge> merges;
    Strings notes;
    std::optional<Reference> reference;    // Of the job that it is stacked on.
    std::vector<Declaration> declarations; // Those of the earlier jobs in its branch that await approval.
    bool rewritten = false; // Its branch was rewritten on the server, so it starts again from its base.
    CommitId compose_commit;
    std::vector<Service> compose_services;
};

Changes after_fetch(const Facts& facts, const JobId& id, const Result<Fetched>& fetched);
Changes after_sync(const Facts& facts, const JobId& id, const Result<Fetched>& fetched);

/// The job at the stage that follows the check of its base.
Job past_base_check(Job job);

/// An error that can pass costs no try. One that is `capped` or `refused` blocks the job at once.
Changes after_planning(const Facts& facts, const JobId& id, const Result<std::vector<TaskSpec>>& plan);

/// What came of publishing a job's tip.
struct Publication {
    Strings protected_paths; // If there are any, nothing was pushed.
    bool unchanged = false;  // There is nothing to push or to review.
    bool pushed = false;
    std::string pull_request_url;
    std::optional<ChangeSize> size;
    std::int64_t request_number = 0;
    std::optional<Description> description; // A new one, which has been paid for.
    std::optional<Error> failure;
};

/// The job as it is after that.
Job published(const JobWork& work, const Hold& rest, const Publication& publication, const Settings& settings,
              Time now);

Changes after_publishing(const Facts& facts, const JobId& id, const CommitId& tip, HoldKind expected,
                         const Publication& publication);

} // namespace loops::policy
