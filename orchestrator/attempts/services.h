#pragma once

// An attempt's services: what is to run, and what became of it. These throw on failure.

#include "attempts/assignment.h"
#include "formats/compose_file.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// The commit that its compose file is read from. No agent has had a hand in it.
const CommitId& compose_commit_of(const Job& job);

/// What a compose file in a commit says. The sources in `files` start from the top of the repository.
formats::ComposeServices composed_services(const fs::path& mirror, const CommitId& commit,
                                           const std::string& compose_file);

/// The named services over the compose file's, with their secrets filled in.
std::vector<Service> services_of(const Assignment& assignment);

/// Gives the assignment's sandbox its services and their files.
void add_services(Assignment& assignment);

/// What the names of its images stand for now, in the form of `Observation::image`.
std::string image_ids(const Assignment& assignment, sandbox::Runtime& runtime);

/// Keeps the services' logs among the results, and tells in the evidence of one that failed.
void collect_services(const Assignment& assignment, const sandbox::Observation& observed,
                      const std::optional<sandbox::ExitRecord>& record, policy::Evidence& evidence);

} // namespace loops::attempts
