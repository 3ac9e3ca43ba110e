#pragma once

// What can be told of one file in queue/.

#include "base/clock.h"
#include "base/files.h"
#include "formats/spec_file.h"

namespace loops::intake {

/// When a file was last written or moved.
Time moved_at(const fs::path& file);

/// A hidden file, or what an editor leaves beside the one that it edits.
bool is_scratch_name(const std::string& name);

/// Whether a file in queue/ is taken as a spec. Hidden files and editors' leavings are not.
bool is_spec_name(const std::string& name);

/// When its content was last written.
Time written_at(const fs::path& file);

bool is_open_for_writing(const fs::path& path);

/// These two refuse all but a regular file.
Result<std::string> queued_text(const fs::path& file);
Result<Spec> queued_spec(const fs::path& file);

} // namespace loops::intake
