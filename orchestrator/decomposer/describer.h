#pragma once

// Has a model write a pull request's title and description, from all that the job has changed.

#include "decomposer/decomposer.h"
#include "model/open_work.h"

namespace loops::decomposer {

/// The repository's template for pull requests at that commit, or "".
std::string request_template(const fs::path& mirror, const CommitId& commit);

/// One call. Fails if the model's answer cannot be used.
Result<Description> describe(const JobWork& work, const Config& config, const fs::path& mirror,
                             const std::string& model, const SendToModel& send);

} // namespace loops::decomposer
