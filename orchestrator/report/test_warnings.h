#pragma once

#include "base/text.h"

namespace loops::report {

struct TestWarning {
    std::string path;
    std::string what;

    bool operator==(const TestWarning&) const = default;
};

/// Where a git patch deletes, removes, skips or singles out tests. It goes by the spellings of the
/// common test frameworks, so it is a hint for a reviewer and no proof.
std::vector<TestWarning> test_warnings(std::string_view patch);

} // namespace loops::report
