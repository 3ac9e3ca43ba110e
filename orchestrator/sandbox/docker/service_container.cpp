#include "sandbox/docker/service_container.h"

#include "base/json.h"
#include "base/process.h"
#include "sandbox/docker/container.h"
#include "sandbox/service_plan.h"

namespace loops::sandbox {
namespace {

Strings words_member(const Json& object, std::string_view key) {
    const Json& words = member(object, key);
    return words.is_array() ? words.get<Strings>() : Strings{};
}

/// As in Docker, an entrypoint of one's own also drops the image's command.
Strings service_command(const Service& service, const Json& image) {
    Strings words = service.entrypoint.value_or(words_member(image, "Entrypoint"));
    const bool has_own = service.entrypoint || !service.command.empty();
    std::ranges::copy(has_own ? service.command : words_member(image, "Cmd"), std::back_inserter(words));
    return words;
}

Strings service_check(const Service& service, const Json& image) {
    const Strings test = !service.ready.empty()         ? Strings{"CMD-SHELL", service.ready}
                         : !service.healthcheck.empty() ? service.healthcheck
                                                        : words_member(member(image, "Healthcheck"), "Test");
    if (test.size() < 2) {
        return {};
    }
    return test[0] == "CMD-SHELL" ? Strings{"/bin/sh", "-c", join(Strings(test.begin() + 1, test.end()), " ")}
                                  : Strings(test.begin() + 1, test.end());
}

std::vector<int> expected_ports(const Service& service, const Json& image) {
    std::vector<int> ports;
    std::ranges::transform(service.ports, std::back_inserter(ports), &PublishedPort::inner);
    for (const auto& exposed : member(image, "ExposedPorts").items()) {
        if (service.ports.empty() && !exposed.key().ends_with("/udp")) {
            ports.push_back(static_cast<int>(std::strtol(exposed.key().c_str(), nullptr, 10)));
        }
    }
    return ports;
}

} // namespace

ServicePlan plan_for(const Service& service, const std::vector<Service>& all, const Json& image) {
    ServicePlan plan{.name = service.name,
                     .depends_on = service.depends_on,
                     .command = service_command(service, image),
                     .check = service_check(service, image),
                     .ports = expected_ports(service, image),
                     .timeout = service.timeout.value_or(usual_service_timeout),
                     .runs_once = service.runs_once};
    std::ranges::transform(all, std::back_inserter(plan.names), &Service::name);
    return plan;
}

std::string service_document(const Sandbox& sandbox, const ContainerSetup& setup, const Service& service,
                             const Json& image) {
    Limits limits = sandbox.limits;
    limits.memory = memory_of(service);
    Json container =
        closed_container(sandbox, setup, limits, {{setup.guest, Places().guest}, hosts_file(sandbox)});
    container["Image"] = service.image;
    container["Cmd"] = Strings{"service", plan_text(plan_for(service, sandbox.services, image))};
    container["Env"] = assignments(service.env);
    container["User"] = service.user;
    container["Hostname"] = service.name;
    container["Labels"][service_label] = service.name;
    Json& host = container["HostConfig"];
    host["CapAdd"] = service_capabilities();
    host["LogConfig"] = {{"Type", "json-file"}, {"Config", {{"max-size", "1m"}, {"max-file", "2"}}}};
    join_services(container, sandbox, setup.home_id, Access::read_write);
    return json_text(container);
}

} // namespace loops::sandbox
