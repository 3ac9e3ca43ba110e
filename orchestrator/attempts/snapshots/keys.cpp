#include "attempts/snapshots/snapshots.h"

#include "attempts/services.h"
#include "base/process.h"
#include "git/repository.h"
#include "model/repo_url.h"
#include "policy/job/service_rules.h"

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

std::string service_key(const Service& service) {
    Strings parts{service.name,
                  service.image,
                  service.ready,
                  service.user,
                  key_of(service.command),
                  key_of(service.entrypoint.value_or(Strings{"the image's"})),
                  key_of(service.depends_on),
                  key_of(assignments(service.env)),
                  key_of(assignments(service.files)),
                  fmt::format("{} {}", memory_of(service), service.timeout.value_or(0s).count())};
    for (const auto& [outer, inner] : service.ports) {
        parts.push_back(fmt::format("{}:{}", outer, inner));
    }
    return key_of(parts);
}

} // namespace

SnapshotKeys snapshot_keys(const Assignment& assignment, const CommitId& commit) {
    const JobOptions& options = assignment.options;
    const Limits& limits = assignment.sandbox.limits;
    Strings shelf{repo_identity(assignment.job.repo), limits.image,
                  std::string(name_of(assignment.attempt.runtime))};
    Strings build{commit, policy::command_in(options.setup), policy::command_in(options.verify)};
    const Variables written = policy::variables_by_key(options);
    for (const auto& [name, value] : assignment.config.expand(written).value()) {
        // What was fetched with a secret is only for jobs that have it.
        Strings& parts = referenced_variables(written.at(name)).empty() ? build : shelf;
        parts.insert(parts.end(), {name, value});
    }
    for (const Service& service : services_of(assignment)) {
        build.push_back(service_key(service));
    }
    if (options.compose_file) {
        build.push_back(compose_commit_of(assignment.job)); // It has the files that the services are given.
    }
    // A trial's `check` is not a job's. So its run, which may reach any host, is never reused.
    const Strings conditions{
        assignment.check, join(assignment.allowed_hosts(), " "), join(assignment.fetch_only_hosts(), " "),
        fmt::format("{} {} {} {} {} {} {} {}", LOOPS_VERSION, limits.memory, limits.cpus, limits.disk,
                    limits.pids, limits.timeout.count(), limits.idle.count(), limits.log)};
    return {key_of(shelf), key_of(build), key_of(conditions)};
}

} // namespace loops::attempts
