#pragma once

// How the views of commands/ look in a terminal.

#include "cli/terminal.h"
#include "trial/trial.h"
#include "views/views.h"

namespace loops::cli {

void print_status(const views::Status& status, bool daemon_runs);
void print_detail(const views::Detail& detail);
void print_cost(const views::Cost& cost);
void print_trial(const trial::TrialReport& report);

/// What `run` and `wait` leave: the branch and the results, or what is needed.
void print_ending(const views::Detail& detail);

/// On stderr.
void say_no_daemon();

// The parts that several screens share.
void print_heading(const std::string& id, std::string_view state, const std::string& title);
void print_why(const Explanation& why, std::size_t indent);
void print_tasks(const std::vector<views::TaskView>& tasks);
/// Under a title, after a blank line. Nothing for no rows.
void print_table(const std::string& title, const std::vector<Line>& rows);

} // namespace loops::cli
