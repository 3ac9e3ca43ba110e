#pragma once

#include "attempts/assignment.h"

namespace loops::attempts {

/// An earlier run of the task's agent, with what then became of its work.
struct PriorAttempt {
    Attempt attempt;
    std::string reason;
    std::string output; // Of the failed `verify`, if there was one.
};

/// What an agent is told, gathered from the board.
struct Briefing {
    explicit Briefing(const Assignment& assignment);

    const Assignment& assignment;
    std::optional<Task> parent;
    std::vector<Task> dependencies;
    std::vector<Task> children;
    Strings earlier_jobs; // What the jobs in `after` did.
    std::vector<PriorAttempt> prior_attempts;
    std::vector<Comment> comments;
    std::string goal_output;  // Of the failing `until`, for a repair task or a lead.
    std::string judged_patch; // For a checker: all that the job has changed so far.
    std::vector<Task>
        judged_tasks;         // For a checker: those that it depends on, and those whose work has landed.
    std::string handed_patch; // The parent's changes that could not land.
    std::map<std::string, std::string> artifacts; // Of tasks whose work does not land, by path.
    std::string loop_log;                         // For a lead.
    Time deadline;                                // If the sandbox starts at once.
};

/// The text of /task/context.json.
std::string context_document(const Briefing& briefing);

/// The text of /task/prompt.md.
std::string prompt_text(const Briefing& briefing, const sandbox::Places& places);

} // namespace loops::attempts
