#include "attempts/snapshots/snapshots.h"

#include "git/repository.h"
#include "model/repo_url.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

std::string key_of(const Strings& parts) {
    std::string text;
    for (const std::string& part : parts) {
        text += fmt::format("{}:{}", part.size(), part);
    }
    return git::hash_blob(text).substr(0, 24);
}

} // namespace

SnapshotKeys snapshot_keys(const Assignment& assignment, const CommitId& commit) {
    const JobOptions& options = assignment.options;
    const Limits& limits = assignment.sandbox.limits;
    Strings shelf{repo_identity(assignment.job.repo), limits.image,
                  std::string(name_of(assignment.attempt.runtime))};
    Strings build{commit, policy::command_in(options.setup), policy::command_in(options.verify)};
    for (const auto& [name, value] : assignment.config.expand(options.env).value()) {
        // What was fetched with a secret is only for jobs that have it.
        Strings& parts = referenced_variables(options.env.at(name)).empty() ? build : shelf;
        parts.insert(parts.end(), {name, value});
    }
    // A trial's `check` is not a job's. So its run, which may reach any host, is never reused.
    const Strings conditions{
        assignment.check, join(assignment.allowed_hosts(), " "), join(assignment.fetch_only_hosts(), " "),
        fmt::format("{} {} {} {} {} {} {} {}", LOOPS_VERSION, limits.memory, limits.cpus, limits.disk,
                    limits.pids, limits.timeout.count(), limits.idle.count(), limits.log)};
    return {key_of(shelf), key_of(build), key_of(conditions)};
}

} // namespace loops::attempts
