#pragma once

// The keys that several kinds of file share. Each reader lays them over what its target holds.

#include "formats/field.h"
#include "model/spec.h"

namespace loops::formats {

/// None if `field` is null.
std::vector<TaskSpec> read_tasks(const Field* field);

void read_sandbox(Keys& owner, LimitOverrides& limits);
void read_env(Keys& owner, Variables& env);
void read_job_options(Keys& keys, JobOptions& options);

/// `priority` and `acceptance_criteria`, in `metadata` or beside it. Read last, because it refuses any
/// key in `metadata` that looks like one of the owner's others.
void read_metadata(Keys& owner, std::optional<Priority>& priority, Strings& criteria);

} // namespace loops::formats
