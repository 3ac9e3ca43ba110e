#pragma once

#include "model/spec.h"
#include "trial/toolbox.h"

namespace loops::trial {

/// One way to run a repository's tests.
struct Candidate {
    Strings sources;    // The files that it rests on.
    Toolbox tools;      // For its image.
    JobOptions options; // Its `setup`, `verify`, `env` and services.
};

struct Survey {
    std::vector<Candidate> candidates; // The likeliest is first.
    Strings lockfiles;                 // Or manifests, where a project has no lockfile.
    Strings notes;
};

/// From all that the repository says of itself.
Survey survey(const RepoFiles& files);

} // namespace loops::trial
