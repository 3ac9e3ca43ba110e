#pragma once

#include "model/home.h"

namespace loops::intake {

/// A file that was dropped into queue/ and made no job. It needs a person for as long as it is there.
struct UnusedFile {
    std::string path; // From the home.
    bool is_rejected = false;
    Explanation why;
    Time since;
};

/// The rejected specs, and the files that intake passes over. A rejection is left out once a spec of
/// the same name has been dropped after it. The latest come first, fifty at most.
std::vector<UnusedFile> unused_files(const Home& home, Time now);

} // namespace loops::intake
