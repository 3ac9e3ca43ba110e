#pragma once

// One function for each command: it reads the arguments, calls commands/ and prints.

#include "cli/verbs.h"

namespace loops::cli {

// setup_commands.cpp
Exit init_command(const Arguments& arguments);
Exit image_build_command(const Arguments& arguments);
Exit serve_command(const Arguments& arguments);

// trial_command.cpp
Exit trial_command(const Arguments& arguments);

// work_commands.cpp
Exit check_command(const Arguments& arguments);
Exit submit_command(const Arguments& arguments);
Exit add_command(const Arguments& arguments);
Exit run_spec_command(const Arguments& arguments);
Exit wait_command(const Arguments& arguments);

// read_commands.cpp
Exit status_command(const Arguments& arguments);
Exit show_command(const Arguments& arguments);
Exit logs_command(const Arguments& arguments);
Exit diff_command(const Arguments& arguments);
Exit cost_command(const Arguments& arguments);

// steer_commands.cpp
Exit retry_command(const Arguments& arguments);
Exit comment_command(const Arguments& arguments);
Exit sync_command(const Arguments& arguments);
Exit archive_command(const Arguments& arguments);
Exit skip_command(const Arguments& arguments);
Exit cancel_command(const Arguments& arguments);
Exit assign_command(const Arguments& arguments);
Exit approve_command(const Arguments& arguments);
Exit allow_command(const Arguments& arguments);
Exit budget_command(const Arguments& arguments);
Exit pause_command(const Arguments& arguments);
Exit resume_command(const Arguments& arguments);

} // namespace loops::cli
