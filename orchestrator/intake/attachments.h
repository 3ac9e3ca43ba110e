#pragma once

#include "base/files.h"
#include "model/home.h"
#include "model/spec.h"

namespace loops::intake {

enum class Reach : std::uint8_t {
    any_file,    // A person's own command reads with that person's rights.
    only_inside, // The daemon must not lend its rights to whoever can write to the queue.
};

/// Reads the files that `spec` names, from `folder`. An error is `incomplete` if one is missing, since it may
/// be on its way. A file that holds a secret is refused, because every agent is given it.
Result<Spec> with_attachments(Spec spec, const fs::path& folder, Reach reach);

/// Moves a queued spec's attachments to queue/accepted/, or they would be reported as files that made no job.
void archive_attachments(const Home& home, const JobId& job, const Strings& paths);

} // namespace loops::intake
