#include "sandbox/docker/service_container.h"

#include "base/json.h"
#include "sandbox/service_plan.h"

#include <doctest/doctest.h>

namespace loops::sandbox {
namespace {

const Json& stock_image() {
    static const Json image = parse_json(R"({"Entrypoint": ["entry.sh"], "Cmd": ["postgres"],
        "ExposedPorts": {"5432/tcp": {}, "53/udp": {}}, "Healthcheck": {"Test": ["CMD", "is-up", "-q"]}})")
                                  .value();
    return image;
}

ServicePlan plan_on_stock_image(const Service& service) {
    return plan_for(service, {service}, stock_image());
}

} // namespace

TEST_CASE("a service with no more than an image has the image's command, check and ports") {
    const ServicePlan plan = read_plan(plan_text(plan_on_stock_image({.name = "db"})));
    CHECK(plan.command == Strings{"entry.sh", "postgres"});
    CHECK(plan.check == Strings{"is-up", "-q"});
    CHECK(plan.ports == std::vector{5432});
}

TEST_CASE("a service's own keys go over the image's, as in Docker") {
    CHECK(plan_on_stock_image({.command = {"-c", "x"}}).command == Strings{"entry.sh", "-c", "x"});
    CHECK(plan_on_stock_image({.entrypoint = Strings{"other"}}).command == Strings{"other"});
    CHECK(plan_on_stock_image({.ready = "a | b"}).check == Strings{"/bin/sh", "-c", "a | b"});
    CHECK(plan_on_stock_image({.healthcheck = {"NONE"}}).check.empty());
    CHECK(plan_on_stock_image({.ports = {{8080, 80}}}).ports == std::vector{80});
}

} // namespace loops::sandbox
