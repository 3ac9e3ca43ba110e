#pragma once

// The `detail` columns. A field that a stored row lacks keeps its initial value.

#include "model/attempt.h"
#include "model/job.h"
#include "model/task.h"

namespace loops::board {

std::string detail_of(const Job& job);
std::string detail_of(const Task& task);
std::string detail_of(const Attempt& attempt);

void load_detail(const std::string& text, Job& job);
void load_detail(const std::string& text, Task& task);
void load_detail(const std::string& text, Attempt& attempt);

} // namespace loops::board
