#pragma once

// How `loops shell` gets into a sandbox of any runtime: it makes a folder in control/, which the sandbox
// cannot write, and the guest runs the script in it once.

namespace loops::sandbox {

constexpr const char* visit_prefix = "visit-";
constexpr const char* visit_script = "script";
// The named pipes that join a shell to its person.
constexpr const char* shell_input = "shell.in";
constexpr const char* shell_output = "shell.out";

} // namespace loops::sandbox
