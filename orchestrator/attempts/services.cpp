#include "attempts/services.h"

#include "attempts/service_files.h"
#include "base/secrets.h"
#include "git/repository.h"
#include "policy/job/service_rules.h"

#include <fmt/core.h>

namespace loops::attempts {
namespace {

std::string trouble_of(const sandbox::ServiceEnd& service, const std::string& detail) {
    const std::string log = single_spaced(tail(masked(printable(service.log)), 4 * kib));
    constexpr std::size_t shown = 700;
    return fmt::format(
        "its service {} {}{}", service.name,
        service.out_of_memory ? fmt::format("ran out of memory (services.{}.memory is {})", service.name,
                                            size_text(service.memory))
                              : detail,
        log.empty() ? ""
                    : fmt::format(". Its log{}: {}", log.size() > shown ? " ends" : "", tail(log, shown)));
}

} // namespace

const CommitId& compose_commit_of(const Job& job) {
    return job.compose_commit.empty() ? job.branch.base : job.compose_commit;
}

formats::ComposeServices composed_services(const fs::path& mirror, const CommitId& commit,
                                           const std::string& compose_file) {
    const git::Repository repository(mirror);
    const TreeId tree = repository.commit(commit).tree;
    const auto from_top = [&](const std::string& path) {
        return (fs::path(compose_file).parent_path() / path).lexically_normal().string();
    };
    const auto file = [&](const std::string& path) -> std::optional<std::string> {
        const auto entry =
            path.starts_with('/') || path.starts_with("..") ? std::nullopt : repository.entry(tree, path);
        if (entry && entry->is_regular() && repository.blob_size(entry->id) <= max_spec_size) {
            return repository.blob(entry->id);
        }
        return std::nullopt;
    };
    if (!file(compose_file)) {
        throw bad_input(fmt::format("services: the base has no file {}", compose_file));
    }
    auto found = formats::read_compose_file(fs::path(compose_file).filename(),
                                            [&](const std::string& path) { return file(from_top(path)); });
    if (!found) {
        throw bad_input(fmt::format("services: {}: {}", compose_file, found.error().message()));
    }
    for (Service& service : found->services) {
        for (auto& [target, source] : service.files) {
            source = from_top(source);
        }
    }
    return std::move(*found);
}

std::vector<Service> services_of(const Assignment& assignment) {
    const JobOptions& options = assignment.options;
    // Only the user's own values are filled in, or a repository could ask for any secret.
    std::vector<Service> named = options.services;
    for (Service& service : named) {
        service.env = assignment.config.expand(service.env).value();
    }
    std::vector<Service> composed;
    if (options.compose_file) {
        composed = composed_services(assignment.home.mirror(assignment.job),
                                     compose_commit_of(assignment.job), *options.compose_file)
                       .services;
    }
    return services_to_run(overlaid(std::move(composed), named)).value();
}

void add_services(Assignment& assignment) {
    sandbox::Sandbox& sandbox = assignment.sandbox;
    sandbox.services = services_of(assignment);
    if (!sandbox.services.empty()) {
        policy::require_runtime_for_services(assignment.attempt.runtime, assignment.role).value();
    }
    if (std::ranges::any_of(sandbox.services, [](const Service& each) { return !each.files.empty(); })) {
        read_service_files(assignment.home.mirror(assignment.job), compose_commit_of(assignment.job),
                           sandbox);
    }
}

std::string image_ids(const Assignment& assignment, sandbox::Runtime& runtime) {
    std::string ids = runtime.image_id(assignment.sandbox.limits.image);
    for (const Service& service : services_of(assignment)) {
        ids += ' ' + runtime.image_id(service.image);
    }
    return ids;
}

void collect_services(const Assignment& assignment, const sandbox::Observation& observed,
                      const std::optional<sandbox::ExitRecord>& record, policy::Evidence& evidence) {
    for (const sandbox::ServiceEnd& service : observed.services) {
        write_file(assignment.home.results(assignment.attempt) / ("service-" + service.name + ".log"),
                   masked(service.log));
        if (record && record->service == service.name) {
            evidence.service_trouble = trouble_of(service, record->detail);
        } else if (service.out_of_memory && evidence.service_trouble.empty()) {
            evidence.service_trouble = trouble_of(service, "");
        }
    }
    if (evidence.end == policy::End::service) {
        const bool was_ready = record->ending == sandbox::Ending::service_ended;
        evidence.end = policy::end_with_failed_service(assignment.attempt, was_ready);
        evidence.detail =
            evidence.end == policy::End::service ? "" : std::exchange(evidence.service_trouble, "");
    }
}

} // namespace loops::attempts
