#pragma once

#include "base/json_fwd.h"
#include "simulated_world.h"

namespace loops::simulation {

/// While it says "strict", a check fails if the tree has a file named "broken". Agents may change both.
constexpr const char* guard_file = "tests/guard";

/// Agents put it wherever they can.
constexpr const char* simulated_secret = "simulated-secret-value";

/// The file in which an agent of this task may write the secret, so that it has to be left out.
inline std::string secret_file(const std::string& task) { return task + ".secret"; }

/// Begins a model call through the meter, or ends the one that is under way.
void call_model(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt);

/// A random graph of up to `most` tasks.
Json random_tasks(Dice& dice, std::size_t most);

/// Does what an agent or a check might, and ends the sandbox. An agent always leaves a file named
/// after its task. A check passes unless the tree has a file named "bad".
void finish_sandbox(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt);

} // namespace loops::simulation
