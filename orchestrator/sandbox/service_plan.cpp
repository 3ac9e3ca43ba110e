#include "sandbox/service_plan.h"

#include "base/json.h"

namespace loops::sandbox {

std::string service_address(std::size_t index) { return "127.0.1." + std::to_string(index + 1); }

std::string plan_text(const ServicePlan& plan) {
    Json json{{"name", plan.name},
              {"names", plan.names},
              {"depends_on", plan.depends_on},
              {"command", plan.command},
              {"check", plan.check},
              {"ports", plan.ports},
              {"timeout_ms", plan.timeout.count()},
              {"runs_once", plan.runs_once}};
    if (plan.neighbours_ports) {
        json["neighbours_ports"] = *plan.neighbours_ports;
    }
    return json_text(json);
}

ServicePlan read_plan(std::string_view text) {
    const Json json = parse_json(text).value();
    ServicePlan plan{.name = text_member(json, "name"),
                     .timeout = Duration(json.at("timeout_ms").get<std::int64_t>()),
                     .runs_once = json.at("runs_once").get<bool>()};
    json.at("names").get_to(plan.names);
    json.at("depends_on").get_to(plan.depends_on);
    json.at("command").get_to(plan.command);
    json.at("check").get_to(plan.check);
    json.at("ports").get_to(plan.ports);
    if (json.contains("neighbours_ports")) {
        plan.neighbours_ports = json.at("neighbours_ports").get<std::vector<int>>();
    }
    return plan;
}

} // namespace loops::sandbox
