#include "cli/verbs.h"

#include "cli/handlers.h"
#include "cli/mcp_command.h"
#include "cli/reference.h"
#include "cli/top_commands.h"
#include "cli/upkeep_commands.h"
#include "cli/waiting_task_commands.h"

namespace loops::cli {

const std::vector<Parameter>& common_parameters() {
    static const std::vector<Parameter> parameters{
        {"--home", Takes::value, "The home; else $LOOPS_HOME, this folder, or /var/lib/agent-loops", "DIR"},
        {"--json", Takes::nothing, "Print JSON"},
    };
    return parameters;
}

namespace {

const Parameter card_word{"ID", Takes::word, "A job or task: any unique prefix of its id, or a job's name"};
const Parameter job_word{"JOB", Takes::word, "Any unique prefix of a job's id, or its name"};
const Parameter task_word{"TASK", Takes::word, "Any unique prefix of a task's id"};
const Parameter spec_word{"SPEC", Takes::word, "A JSON file, or - for stdin"};
const Parameter answer_option{"--message", Takes::value, "An answer or guidance; - reads stdin", "TEXT",
                              "-m"};

std::vector<Verb> setting_up_verbs() {
    const std::string group = "Set up";
    return {
        {"init",
         group,
         "Make a home, overwriting nothing",
         {{"DIR", Takes::optional_word, "Where; else the home that is named, or this folder"}},
         init_command},
        {"image build",
         group,
         "Build sandbox images",
         {{"NAME", Takes::optional_word, "A folder in images/; else all that the settings and roles use"},
          {"--bootstrap", Takes::nothing,
           "Make the base from this machine's package sources, with no registry"},
          {"--missing", Takes::nothing, "Leave images that exist as they are"}},
         image_build_command},
        {"trial",
         group,
         "Try a repository's fetch, push, setup and verify, with no model",
         {{"URL", Takes::word, "Any URL or path that git accepts"},
          {"--setup", Takes::value, "In place of the repository's own", "COMMAND"},
          {"--verify", Takes::value, "In place of the repository's own", "COMMAND"},
          {"--image", Takes::value, "The sandbox's image", "IMAGE"},
          {"--base", Takes::value, "The branch to try", "BRANCH"},
          {"--allow", Takes::values, "A host that is not public; may be repeated", "HOST"},
          {"--shell", Takes::nothing, "After setup, open a shell in place of verify"}},
         trial_command},
        {"serve", group, "Run the daemon", {}, serve_command},
    };
}

std::vector<Verb> handing_over_verbs() {
    const std::string group = "Hand over work";
    return {
        {"check", group, "Validate a spec", {spec_word}, check_command},
        {"submit", group, "Put a spec on the board, and print the job's id", {spec_word}, submit_command},
        {"add",
         group,
         "Submit a job from flags, and print its id",
         {{"TITLE", Takes::word, "What to do, in a line; - reads stdin"},
          {"--body", Takes::value, "The request in full; - reads stdin", "TEXT"},
          {"--repo", Takes::value, "Any URL or path that git accepts", "URL"},
          {"--base", Takes::value, "The branch to start from", "BRANCH"},
          {"--role", Takes::value, "Make it one task for this role, with no planning", "ROLE"},
          {"--after", Takes::values, "A job that must be done first; may be repeated", "JOB"},
          {"--name", Takes::value, "A name that stands for the job's id", "NAME"},
          {"--priority", Takes::value, "low, medium, high or critical", "LEVEL"},
          {"--setup", Takes::value, "Runs before each agent or check", "COMMAND"},
          {"--verify", Takes::value, "Must pass for work to land", "COMMAND"},
          {"--until", Takes::value, "Must pass for the job to end", "COMMAND"}},
         add_command},
        {"run",
         group,
         "Submit a spec and wait, dispatching if no daemon runs",
         {spec_word},
         run_spec_command},
        {"wait", group, "Wait until a job ends or needs a person", {job_word}, wait_command},
    };
}

std::vector<Verb> reading_verbs() {
    const std::string group = "Read";
    return {
        {"status",
         group,
         "Show the open jobs and the latest finished ones",
         {{"--all", Takes::nothing, "List every finished job", "", "-a"}},
         status_command},
        {"show", group, "Show one card with its history", {card_word}, show_command},
        {"logs",
         group,
         "Print what a card's sandboxes wrote",
         {card_word,
          {"--follow", Takes::nothing, "Go on until the card stops", "", "-f"},
          {"--raw", Takes::nothing, "Print an agent's events as it wrote them"}},
         logs_command},
        {"diff", group, "Print a card's changes", {card_word}, diff_command},
        {"cost",
         group,
         "Show the spend by job, role, model and day",
         {{"ID", Takes::optional_word, "Only this job or task"},
          {"--since", Takes::value, "How far back, such as 7d; else 30d, or all time for one card",
           "PERIOD"}},
         cost_command},
    };
}

std::vector<Verb> steering_verbs() {
    const std::string group = "Steer";
    return {
        {"unblock", group, "Answer a stopped card, and resume it", {card_word, answer_option}, retry_command},
        {"comment",
         group,
         "Leave guidance; on a job, for all of its tasks",
         {card_word,
          {"TEXT", Takes::word, "The guidance; - reads stdin"},
          {"--reopen", Takes::nothing, "Sync a finished job, and make the text more work on its branch"}},
         comment_command},
        {"sync",
         group,
         "Merge a job's moved base and remote branch into it, verify and push",
         {job_word},
         sync_command},
        {"archive", group, "Mark a finished job as reviewed", {job_word}, archive_command},
        {"retry",
         group,
         "Run a stopped card again, or end a back-off",
         {card_word, answer_option},
         retry_command},
        {"skip", group, "Drop a task, and let what depends on it go ahead", {task_word}, skip_command},
        {"cancel", group, "Cancel a job, or a task and what depends on it", {card_word}, cancel_command},
        {"assign",
         group,
         "Give a task another role",
         {task_word, {"ROLE", Takes::word, "A role's name"}},
         assign_command},
        {"approve",
         group,
         "Approve a job's plan, or its change to protected paths",
         {job_word},
         approve_command},
        {"allow",
         group,
         "Let sandboxes reach a host, and resume what waited for it",
         {{"HOST", Takes::word, "HOST, *.DOMAIN, HOST:PORT, or * for any public host"},
          {"--job", Takes::value, "For this job alone", "JOB"}},
         allow_command},
        {"budget",
         group,
         "Set a card's cap, and resume what waited for it",
         {card_word,
          {"USD", Takes::word, "The new total, with what is spent"},
          {"--tokens", Takes::nothing, "The figure is in tokens"}},
         budget_command},
        {"pause", group, "Start no new attempts", {}, pause_command},
        {"resume", group, "Start attempts again", {}, resume_command},
    };
}

} // namespace

const std::vector<Verb>& verbs() {
    static const std::vector<Verb> table = [] {
        std::vector<Verb> all;
        for (const auto& group :
             {setting_up_verbs(), handing_over_verbs(), reading_verbs(), steering_verbs(),
              waiting_task_verbs(), top_verbs(), mcp_verbs(), upkeep_verbs(), reference_verbs()}) {
            all.insert(all.end(), group.begin(), group.end());
        }
        return all;
    }();
    return table;
}

} // namespace loops::cli
