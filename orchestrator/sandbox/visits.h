#pragma once

// How `loops shell` gets into a sandbox of any runtime: it makes a folder in control/, which the sandbox
// cannot write, and the guest runs the script in it once.

namespace loops::sandbox {

constexpr const char* visit_prefix = "visit-";
constexpr const char* visit_script = "script";

} // namespace loops::sandbox
