#pragma once

#include "formats/runners/reader.h"

namespace loops::formats::runners {

/// The tests of a JUnit XML report. Empty if the text is anything else, or is cut short.
std::optional<Run> read_junit(std::string_view text, Reading& reading);

} // namespace loops::formats::runners
