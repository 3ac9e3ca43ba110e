#pragma once

#include "model/home.h"

namespace loops::upkeep {

/// The one that the package makes, and its service serves. It need not exist.
Home package_home();

/// `named`, which must exist, else the current folder if it is a home, else the package's, which need
/// not exist. `named` comes from --home or $LOOPS_HOME, and is "" if neither is given.
Home find_home(const std::string& named);

struct Initialised {
    Home home;
    Strings written; // Relative to the home.
    Strings kept;    // They were there already.
};

/// Makes a home, or completes one. Overwrites nothing but outdated schemas.
Initialised init_home(const fs::path& folder);

} // namespace loops::upkeep
