#pragma once

// The keys that several kinds of file share. Each is laid over what its target holds.

#include "formats/key_table.h"
#include "model/spec.h"

namespace loops::formats {

Shape spec_shape();

/// None if `field` is null.
std::vector<TaskSpec> read_tasks(const Field* field);
Shape tasks_shape();

Key sandbox_key(Limits& limits);
Key sandbox_key(LimitOverrides& limits);
KeyTable job_option_keys(JobOptions& options);

/// `metadata`, and `priority` and `criteria`, which may stand in it or beside it.
KeyTable metadata_keys(std::optional<Priority>& priority, const Key& criteria);
/// `acceptance_criteria`, which adds to `criteria`.
Key criteria_key(Strings& criteria);

/// Like `read_table`, but it also refuses any key in `metadata` that looks like one of the table's.
Keys read_with_metadata(const Field& object, const KeyTable& table);

} // namespace loops::formats
