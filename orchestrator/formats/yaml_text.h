#pragma once

// Writing YAML as a person would, and changing a person's YAML without disturbing it.

#include "base/json_fwd.h"
#include "base/result.h"
#include "base/text.h"

namespace loops::formats {

/// The lines of `key: value`, which begin with `indent` spaces and go `step` deeper for each level.
Strings yaml_lines(const std::string& key, const Json& value, std::size_t indent = 0, std::size_t step = 2);

/// The file `bytes` with the object `changes` laid over it: objects are merged, a list gains the items that
/// it lacks, and any other value is replaced. Comments, layout, encoding and line ends stay. The result is
/// read back, and an edit that would say anything else, as through an anchor, fails.
Result<std::string> with_yaml_changes(const std::string& bytes, const Json& changes);

} // namespace loops::formats
