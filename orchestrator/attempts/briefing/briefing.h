#pragma once

#include "attempts/assignment.h"
#include "git/patch.h"

namespace loops::attempts {

// In the task's folder.
constexpr const char* attachments_folder = "attachments";
constexpr const char* set_aside_file = "in/earlier-tries.patch";

/// An earlier run of the task's agent, with what then became of its work.
struct PriorAttempt {
    Attempt attempt;
    std::string reason;
    std::string output; // Of the failed `verify` or probe, if there was one.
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
    std::string goal_output; // Of the failing `until`, for a repair task or a lead.
    git::Patch judged_patch; // For a checker: all that the job has changed so far.
    std::vector<Task>
        judged_tasks;        // For a checker: those that it depends on, and those whose work has landed.
    git::Patch handed_patch; // The parent's changes that could not land.
    std::map<std::string, std::string> artifacts; // Of tasks whose work does not land, by path.
    std::string loop_log;                         // For a lead.
    Time deadline;                                // If the sandbox starts at once.
    std::vector<Attachment> attachments;
    std::vector<Task> others;            // Unfinished, and not above or below it. Those that run come first.
    std::vector<Task> rivals;            // Whose landed work is in the files in which it has conflicts.
    git::Patch set_aside_patch;          // What the failed tries changed, if this one began without it.
    std::optional<Duration> verify_took; // The latest time that it passed.
    std::size_t section_room; // In bytes: what one part of the prompt may take of the model's window.
};

/// Whether the job's old checks are run on this task's work.
bool guards_old_checks(const Assignment& assignment);

/// The text of /task/context.json.
std::string context_document(const Briefing& briefing);

/// The text of /task/prompt.md.
std::string prompt_text(const Briefing& briefing, const sandbox::Places& places);

} // namespace loops::attempts
