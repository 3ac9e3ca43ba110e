#pragma once

#include "model/common.h"

namespace loops::inline model {

/// A container that runs beside each of a job's sandboxes, such as a database.
struct Service {
    std::string name; // Its host name in the sandbox.
    std::string image;
    Strings command; // Empty for the image's own.
    Variables env;
    Bytes memory = 256 * mib;
    std::string ready; // A shell command that passes in the container once it serves, or "".
};

} // namespace loops::inline model
