#pragma once

#include "base/json_fwd.h"
#include "simulated_world.h"

namespace loops::simulation {

/// A random graph of up to `most` tasks.
Json random_tasks(Dice& dice, std::size_t most);

/// Does what an agent or a check might, and ends the sandbox. An agent always leaves a file named
/// after its task. A check passes unless the tree has a file named "bad".
void finish_sandbox(SimulatedWorld& world, Dice& dice, FakeSandbox& box, const Attempt& attempt);

} // namespace loops::simulation
