#pragma once

// How the views look in a terminal.

#include "base/json.h"
#include "cli/terminal.h"
#include "cli/verbs.h"
#include "trial/trial.h"
#include "views/documents.h"
#include "views/views.h"

namespace loops::cli {

/// Prints what a command gave: its document for --json, else through `print`.
void present(const Arguments& arguments, const auto& view, const auto& print) {
    if (arguments.has("--json")) {
        out().json(views::document(view));
    } else {
        print(view);
    }
}

void print_status(const views::Status& status, bool daemon_runs);
void print_job(const views::JobView& view);
/// A line for each.
void print_jobs(const std::vector<views::JobView>& jobs);
void print_detail(const views::Detail& detail);
void print_cost(const views::Cost& cost);
void print_trial(const trial::TrialReport& report);
void print_strength(const trial::Strength& strength);

/// What `run` and `wait` leave: the branch and the results, or what is needed.
void print_ending(const views::Detail& detail);

/// A job's grade, and the facts behind it. Nothing if none of its work has landed.
void print_evidence(const views::Detail& detail);

/// Warns on stderr that no daemon runs.
void say_no_daemon();

// The parts that several screens share.
void print_heading(const std::string& id, std::string_view state, const std::string& title);
void print_why(const Explanation& why, std::size_t indent);
/// Prints nothing for a job that only waits for its tasks, because their own rows give the reason.
void print_job_why(const views::JobView& view);
void print_tasks(const std::vector<views::TaskView>& tasks);
/// Prints the rows under a title, after a blank line. Prints nothing for no rows.
void print_table(const std::string& title, const std::vector<Line>& rows);

} // namespace loops::cli
