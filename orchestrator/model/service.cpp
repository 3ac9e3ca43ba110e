#include "model/service.h"

#include "model/limits.h"

#include <fmt/core.h>

namespace loops::inline model {
namespace {

void amend_service(Service& service, const Service& over) {
    const auto take = [](auto& value, const auto& given) { value = given.empty() ? value : given; };
    take(service.command, over.command);
    take(service.ready, over.ready);
    take(service.ports, over.ports);
    take(service.depends_on, over.depends_on);
    lay_over(service.entrypoint, over.entrypoint);
    lay_over(service.timeout, over.timeout);
    service.memory = over.memory == 0 ? service.memory : over.memory;
    service.is_off = over.is_off;
    for (const auto& [name, value] : over.env) {
        service.env[name] = value;
    }
}

/// Those that wait, at first or second hand, for one that is missing or that waits for them.
Strings never_started(const std::vector<Service>& services) {
    Strings waiting;
    Strings started;
    for (std::size_t round = 0; round < services.size(); ++round) {
        waiting.clear();
        for (const Service& service : services) {
            const bool can_start = std::ranges::all_of(
                service.depends_on, [&](const std::string& name) { return has(started, name); });
            (can_start ? started : waiting).push_back(service.name);
        }
    }
    return waiting;
}

} // namespace

Bytes memory_of(const Service& service) {
    if (service.memory != 0) {
        return service.memory;
    }
    // As they come, these servers do not start in the memory that is enough for most.
    const std::string image = lower(service.image);
    if (contains_any(image, {"elasticsearch", "opensearch", "mssql", "oracle", "cassandra"})) {
        return 2 * gib;
    }
    if (contains_any(image,
                     {"kafka", "clickhouse", "keycloak", "neo4j", "localstack", "cockroach", "solr"})) {
        return gib;
    }
    return contains_any(image, {"mysql", "mariadb", "mongo", "rabbitmq", "zookeeper", "minio", "dynamodb"})
               ? 640 * mib
               : 256 * mib;
}

Bytes memory_of(const std::vector<Service>& services) {
    Bytes sum = 0;
    for (const Service& service : services) {
        sum += service.is_off || service.image.empty() ? 0 : memory_of(service);
    }
    return sum;
}

std::vector<Service> overlaid(std::vector<Service> under, const std::vector<Service>& over) {
    for (const Service& service : over) {
        const auto namesake = std::ranges::find(under, service.name, &Service::name);
        if (namesake == under.end()) {
            under.push_back(service);
        } else if (service.image.empty()) {
            amend_service(*namesake, service);
        } else {
            *namesake = service;
        }
    }
    return under;
}

Result<std::vector<Service>> services_to_run(std::vector<Service> services) {
    for (const Service& off : std::vector(services)) {
        for (Service& service : services) {
            std::erase_if(service.depends_on,
                          [&](const std::string& name) { return off.is_off && name == off.name; });
        }
    }
    std::erase_if(services, [](const Service& service) { return service.is_off; });
    if (services.size() > max_services) {
        return bad_input(fmt::format("services: {} are more than the limit of {}; leave some out with "
                                     "NAME: off",
                                     services.size(), max_services));
    }
    for (const Service& service : services) {
        if (service.image.empty()) {
            return bad_input(fmt::format("services.{}: a service needs an \"image\"", service.name));
        }
        for (const std::string& name : service.depends_on) {
            if (std::ranges::find(services, name, &Service::name) == services.end()) {
                return bad_input(
                    fmt::format("services.{}.depends_on: there is no service \"{}\"", service.name, name));
            }
        }
    }
    if (const Strings waiting = never_started(services); !waiting.empty()) {
        return bad_input("services: depends_on goes round in a circle, so these would never start: " +
                         join(waiting, ", "));
    }
    return services;
}

} // namespace loops::inline model
