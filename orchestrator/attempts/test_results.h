#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

inline fs::path test_names_file(const Home& home, const Attempt& check) {
    return home.results(check) / "tests.json";
}

/// For a check that has ended: puts what its test runners said into `evidence`, and keeps the tests' names
/// in results/ for the next run to be compared with. Safe to repeat. Throws if they cannot be written.
void read_test_results(const Assignment& assignment, Duration setup_took, policy::Evidence& evidence);

} // namespace loops::attempts
