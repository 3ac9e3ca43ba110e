#pragma once

#include "base/result.h"
#include "base/text.h"

#include <doctest/doctest.h>

namespace loops {

/// Checks that `result` is a failure whose message holds `words`.
template <typename T> void check_says(const Result<T>& result, const std::string& words) {
    const std::string message = result ? "(no error)" : result.error().message();
    CHECK_MESSAGE(contains(message, words), message, " should hold: ", words);
}

} // namespace loops
