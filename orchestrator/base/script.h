#pragma once

#include "base/result.h"

// How a project's `setup`, `verify` and `until` are run, inside a sandbox.
namespace loops::inline base {

/// bash if this machine has it, else sh.
std::string project_shell();

/// `script` for `shell`, changed so that it stops at the first failure, also inside a pipe. Fails if
/// the script has a pipe and the shell cannot see a failure in one.
Result<std::string> strict_script(const std::string& script, const std::string& shell);

} // namespace loops::inline base
