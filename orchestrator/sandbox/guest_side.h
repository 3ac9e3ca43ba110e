#pragma once

// The guest's half of launch.h, and the names of the files that the runtimes share with it.

#include "sandbox/launch.h"

namespace loops::sandbox {

/// Made in run/ by the guest before anything else. A folder that has it never runs again.
constexpr const char* started_file = "started";
constexpr const char* exit_file = "exit.json";

Launch read_launch(const fs::path& control);
void write_exit_record(const fs::path& run, const ExitRecord& record);
void write_empty_files(const fs::path& run, const Strings& paths);
void write_result(const fs::path& path, std::string_view status, std::string_view summary,
                  std::string_view changed_checks, std::string_view commit_message);

} // namespace loops::sandbox
