#pragma once

// From the runs that were found to one report, in which no test counts twice.

#include "formats/runners/reader.h"

namespace loops::formats::runners {

/// The runs of one stream, without those that the tests of another run printed.
std::vector<Run> outermost(std::deque<Run> runs);

/// For a command that exited with 0: takes out the failures that it made good, or printed on purpose.
void forgive(std::vector<Run>& runs);

TestReport sum_of(std::vector<Run> runs);

} // namespace loops::formats::runners
