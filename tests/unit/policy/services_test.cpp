#include "policy/access/remote_access.h"
#include "policy/job/service_rules.h"
#include "says.h"
#include "situation.h"

namespace loops::policy {

TEST_CASE("three sandboxes with PostgreSQL and Redis fit a machine of 8 GB, and heavier ones wait") {
    const Bytes machine = 7700 * mib;
    Job job{.compose_services = {{.name = "db", .image = "postgres:17"}, {.name = "kv", .image = "redis"}}};
    const JobOptions options{.compose_file = "compose.yaml"};
    const auto third_of = [&](bool has_services) {
        const Attempt each{.memory = Limits().memory + memory_of_services(job, options),
                           .has_services = has_services};
        OpenWork work;
        work.attempts = {each, each};
        return memory_hold(work, each, machine);
    };
    CHECK_FALSE(third_of(true));
    job.compose_services.push_back({.name = "search", .image = "elasticsearch:9"});
    CHECK(third_of(true));
    CHECK_FALSE(third_of(false));
    CHECK_FALSE(memory_hold({}, {.memory = 2 * machine, .has_services = true}, machine));
}

TEST_CASE("a service that fails is held against a run only if the run could have caused it") {
    CHECK(end_with_failed_service({}, true) == End::service);
    CHECK(end_with_failed_service({}, false) == End::not_started);
    CHECK(end_with_failed_service({.kind = AttemptKind::base_check}, false) == End::service);
    CHECK(end_with_failed_service({.kind = AttemptKind::probe, .probe = Probe{}}, true) == End::lost);
}

TEST_CASE("a spec from afar cannot give a service a secret") {
    const Spec spec{.options = {.services = {{.name = "db", .image = "i", .env = {{"KEY", "${SHOP_KEY}"}}}}}};
    check_says(require_no_new_secret(spec, Config{}), "services.db.env.KEY");
}

TEST_CASE("a planned job is refused if the planner could choose a role that can have no services") {
    Situation situation;
    situation.config.roles["qa"].runtime = RuntimeKind::local;
    const JobOptions options{.services = {{.name = "db", .image = "i"}}};
    check_says(validate_services({}, options, situation.config), "the role qa has `runtime: local`");
    CHECK(validate_services({.mode = Mode::pre, .tasks = {{.assignee = "backend"}}}, options,
                            situation.config));
}

} // namespace loops::policy
