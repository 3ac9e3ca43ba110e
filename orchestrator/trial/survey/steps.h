#pragma once

// Which of the commands that a repository runs elsewhere belong in `setup` or `verify`. Only those that are
// known to install, build or test are taken, so nothing is deployed or published.

#include "checks/shell_text.h"
#include "trial/survey/hints.h"

namespace loops::trial {

/// In the order in which a line with several calls is judged: the last that any of them has.
enum class Purpose : std::uint8_t { neutral, install, build, test, other };

Purpose purpose_of(const checks::Call& call);

/// Whether a name, such as a job's or a script's, says that it ships something or is no test of the code.
bool names_other_work(std::string_view name);

/// Adds what one step's script installs, builds and tests to `hints`. False if it has nothing of that kind.
/// `folder` is where it runs, or "".
bool take_step(Hints& hints, std::string_view script, const std::string& folder = "");

/// Whether `verify` has a command that runs tests.
bool runs_tests(const Strings& verify);

/// `npm ci` would throw away what a warm sandbox has. A cold one still holds the lockfile to it.
constexpr const char* npm_from_lockfile = "if [ -d node_modules ]; then npm install; else npm ci; fi";

} // namespace loops::trial
