#pragma once

#include "base/files.h"
#include "base/ids.h"

#include <doctest/doctest.h>

namespace loops {

/// A folder that lasts as long as one test.
struct Scratch {
    fs::path path = fs::temp_directory_path() / ("loops-test-" + random_id(10));

    Scratch() { fs::create_directories(path); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        (void)guarded([&] { remove_tree(path); });
    }
};

} // namespace loops
