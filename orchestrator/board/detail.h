#pragma once
#include <string>

// The `detail` columns. A field that a stored row lacks keeps its initial value.

namespace loops::board {

// Each is defined for Job, Task, Landing, Attempt and Hold.
template <typename T> std::string detail_of(const T& record);
template <typename T> void load_detail(const std::string& text, T& record);

} // namespace loops::board
