#pragma once

#include "model/gate.h"

namespace loops::formats::runners {

constexpr std::string_view node_runner = "node --test";

/// Under either reporter, node ends with a line for each number, such as "pass 3". True at the last one.
bool read_node_total(std::string_view text, TestCounts& totals);

} // namespace loops::formats::runners
