#pragma once

#include "formats/field.h"
#include "model/spec.h"

namespace loops::formats {

/// Reads `services`: the services themselves, or the path of a compose file in the repository.
void read_services(Keys& owner, JobOptions& options);

} // namespace loops::formats
