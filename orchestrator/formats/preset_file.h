#pragma once

#include "formats/field.h"
#include "model/config.h"

namespace loops::formats {

/// Lays a file over what `preset` holds, and throws a fault. A list replaces the one that was there.
void read_preset(const Field& top, Preset& preset);

/// Throws a fault if the role in the file `top` names no known preset, or a model that it cannot speak to.
void check_preset_of(const Field& top, const Role& role, const Config& config);

} // namespace loops::formats
