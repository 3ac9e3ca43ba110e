#pragma once

#include "policy/attempt/run_rules.h"
#include "policy/changes.h"

namespace loops::policy {

/// How a sandbox ended.
enum class End : std::uint8_t {
    exited,
    timeout,
    idle,
    lingered, // It wrote its result, and then had to be stopped.
    disk,
    setup_failed,
    service,     // One of its services failed.
    unstorable,  // Its files could not be committed.
    not_started, // A fault of the set-up: an image, a variable, a program.
    lost,        // It was ended from outside: a reboot, the engine, the daemon.
    abandoned,   // The daemon kept failing to look at it, stop it or collect it.
};

/// What came to light while a sandbox was being filled.
struct Preparation {
    std::vector<Conflict> conflicts;    // Between the task's earlier work and the job's tip.
    Strings notes;                      // What is not checked out: submodules, LFS files.
    std::optional<std::string> command; // What a check runs, by the settings of that moment.
    bool warm = false;                  // It was given what the check of the base had built.
};

/// All that is known of a sandbox that has ended.
struct Evidence {
    End end = End::exited;
    std::optional<int> exit_code;
    bool out_of_memory = false;
    std::string detail;          // Why it was not started, not stored, or abandoned.
    std::string service_trouble; // What became of a service, with the end of its log; or "".
    std::string output_tail;
    std::string last_words; // The end of stdout, which stands in for a missing summary.
    Time finished_at;
    Limits limits;
    std::vector<Incident> incidents;

    Preparation preparation;

    // Of a check.
    TestCounts tests;
    Strings tests_gone;    // Those that passed in the run before, and are not named now.
    Strings tests_skipped; // Those that passed in the run before, and are skipped now.
    std::optional<ReusedCheck> reused;
    Duration setup_took{};

    // Of an agent.
    Strings notes;           // For its siblings.
    std::vector<Call> calls; // What it says that it spent outside the gateway.
    std::optional<AgentResult> result;
    std::string result_fault; // Why its result file could not be read.
    CommitId stored;
    bool changed = false;
    std::vector<LeftOut> left_out;
    Strings recovered; // The paths that an earlier run had left out, and that this one committed.
    Strings missing_artifacts;
    Strings markers;
    std::string denials; // What the agent must be told of the tasks that safe mode took out of its result.
    std::optional<Result<std::vector<TaskSpec>>> plan; // That the lead of a planning loop wrote.

    [[nodiscard]] const Incident* incident(IncidentKind kind) const;
    [[nodiscard]] bool was_interrupted() const {
        return one_of(end, End::not_started, End::abandoned) || (end == End::lost && !out_of_memory);
    }
    [[nodiscard]] bool exited_well() const { return end == End::exited && exit_code == 0; }
};

/// Adds what its checkout showed to a task's card.
void note_preparation(Task& task, const Preparation& preparation);
/// The attempt's sandbox runs, and may do so for `time_limit`.
Changes after_start(const Facts& facts, const AttemptId& id, const Preparation& preparation,
                    Duration time_limit);
/// Passes a running agent's notes to its unfinished siblings as comments, each note once.
Changes after_notes(const Facts& facts, const AttemptId& id, const Strings& notes);

/// Collects an attempt: gives it its outcome, and its card the next state.
Changes judge(const Facts& facts, const AttemptId& id, const Evidence& evidence);

/// Why the sandbox's command did not succeed, beginning with `subject`.
std::string failure_reason(const std::string& subject, const Evidence& evidence);

/// Whether trying again is of no use, after so many interruptions in a row with this one.
bool is_lasting(const Evidence& evidence, int interruptions, const Settings& settings);

/// The children that a result asks for: its `tasks`, or else the one fix that `changes_requested` makes.
std::vector<TaskSpec> returned_tasks(const AgentResult& result, const Task& task);

/// One attempt under judgement.
struct Judgement {
    const Facts& facts;
    const JobWork& work;
    const Evidence& evidence;
    Attempt& attempt;
    Changes& changes;
    RunRules rules; // Of an agent.
};

void judge_agent(Judgement& judgement, Task task);
void judge_verify(Judgement& judgement, Task task);
void judge_job_check(Judgement& judgement);

// The parts of `judge_agent`.
void delegate(Judgement& judgement, Task task, const AgentResult& result);
void land(Judgement& judgement, Task task, FollowUp follow_up = {});
void stop_for_person(Judgement& judgement, Task task, Hold why);

/// Records a failure by the task's own fault.
Hold failure_hold(const Evidence& evidence, const TaskId& task, const std::string& reason);
void strike(Judgement& judgement, Task task, const std::string& reason);

// Invariant 10: what an agent made either lands, or is named on its card and to its next run.

/// Brings the task's list up to date with what this run left out, and with what it committed after all.
void note_left_out(Task& task, const Evidence& evidence);

/// Has the agent run once more, at no strike, if it has not heard of all that was left out. True if so.
bool send_back_for_left_out(Judgement& judgement, Task task);

/// What the job's finished tasks changed and its branch lacks.
Strings left_out_paths(const JobWork& work);

} // namespace loops::policy
