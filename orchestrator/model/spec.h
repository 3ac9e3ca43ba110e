#pragma once

#include "model/limits.h"
#include "model/service.h"

namespace loops::inline model {

constexpr Bytes max_spec_size = 4 * mib;
constexpr int max_spec_depth = 64;
constexpr std::size_t max_spec_tasks = 1000;
constexpr Bytes max_title_size = 1000;

enum class Mode : std::uint8_t { automatic, pre, loop };
constexpr auto enum_names(Mode) { return names("auto", "pre", "loop"); }

enum class Questions : std::uint8_t { ask, assume };
constexpr auto enum_names(Questions) { return names("ask", "assume"); }

enum class ProofRule : std::uint8_t { report, require, off };
constexpr auto enum_names(ProofRule) { return names("report", "require", "off"); }

/// A task as a spec, the decomposer or an agent describes it.
struct TaskSpec {
    std::string title;
    std::string body;
    std::string assignee;
    std::optional<Priority> priority;
    Strings depends_on; // Titles in the same list.
    Strings acceptance_criteria;
    Strings files;
    Strings artifacts;
    // From a LittleCLIP agent: its title need not be unique, and with no role that may be given to it,
    // it waits in `triage`.
    bool loose = false;
};

/// The keys of a job that an entry in `repos` may give too. An empty command means none.
struct JobOptions {
    std::optional<std::string> base_branch;
    std::optional<std::string> branch;
    std::optional<std::string> setup;
    std::optional<std::string> verify;
    std::optional<std::string> until;
    std::optional<bool> fix_verify;   // `verify` fails on the base, so it is the goal and not the gate.
    std::optional<bool> guard_checks; // False for `checks: off`.
    Strings checks;                   // Patterns of check files, beside those that are found.
    Strings sealed;                   // Patterns of paths that no agent may change.
    std::optional<ProofRule> proof;
    LimitOverrides sandbox; // The `image` key is kept in here.
    Variables env;
    Strings allow;
    std::vector<Service> services;
    std::optional<std::string> compose_file; // Its services, as they are on the base, go under those.
    Strings git_dependencies; // Private repositories that a sandbox may fetch. Only from `repos`.
    std::optional<Usd> budget_usd;
    std::optional<Strings> protected_paths;
    std::optional<bool> approve_plan;
    std::optional<bool> pull_request;
    std::optional<bool> follow;
    std::optional<Questions> questions;
    std::optional<std::string> assignee;
    std::optional<Priority> priority;

    // Only an entry has these.
    std::string url; // Of its repository, as it is written there.
    std::optional<std::string> issue_label;
};

/// The keys of a `loop` job.
struct LoopOptions {
    std::string completion_promise;
    std::string profile = "default";
    int min_iterations = 0;
    int max_iterations = 0; // Zero for `limits.runs`.
    int soft_budget = 10;
};

/// A file that comes with a request, such as a screenshot.
struct Attachment {
    std::string name;
    std::string content;
};

struct Spec {
    Mode mode = Mode::automatic;
    std::string title;
    std::string body;
    std::string repo; // "" for none.
    std::string name;
    Strings after;
    Strings acceptance_criteria;
    JobOptions options;
    LoopOptions loop;
    std::vector<TaskSpec> tasks;
    Strings attachment_paths;            // As written.
    std::vector<Attachment> attachments; // Once they have been read.
};

enum class ResultStatus : std::uint8_t { done, no_change, blocked, failed, changes_requested };
constexpr auto enum_names(ResultStatus) {
    return names("done", "no_change", "blocked", "failed", "changes_requested");
}

/// What an agent leaves in /task/out/result.json.
struct AgentResult {
    ResultStatus status = ResultStatus::done;
    std::string summary;
    std::vector<TaskSpec> tasks;
    Strings assumptions; // Choices made in place of asking.
    std::string message; // For people, beside the summary.
    bool run_again = false;
    std::string changed_checks; // Why old checks had to change, or "".
    std::string commit_message;
};

} // namespace loops::inline model
