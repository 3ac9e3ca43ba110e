#include "policy/schedule/new_tasks.h"
#include "says.h"

using namespace loops;

namespace {

Config graph_config() {
    Config config;
    for (const Role& role : {
             Role{.name = "backend", .match_files = {"*.sql"}, .match_keywords = {"endpoint"}},
             Role{.name = "frontend", .match_files = {"*.tsx"}, .match_keywords = {"ui"}},
             Role{.name = "qa",
                  .kind = RoleKind::checker,
                  .match_files = {"*.test.*"},
                  .match_keywords = {"test"}},
             Role{.name = "ship",
                  .match_files = {"*.sh"},
                  .match_keywords = {"ship"},
                  .runtime = RuntimeKind::host},
         }) {
        config.roles[role.name] = role;
    }
    return config;
}

std::vector<Task> graph_cards(const std::vector<TaskSpec>& specs, const Job& job, const Task* parent,
                              Origin origin) {
    int count = 0;
    return policy::make_tasks(specs, job, parent, origin, graph_config(),
                              [&] { return std::to_string(++count); });
}

} // namespace

TEST_CASE("a wrong graph is refused by name") {
    const auto validate = [](const std::vector<TaskSpec>& specs) {
        return policy::validate_graph(specs, Origin::spec, graph_config());
    };
    check_says(validate({{.title = "Add it"}, {.title = "add  it"}}), "titles must be unique");
    check_says(validate({{.title = " "}}), "task 1 has no title");
    check_says(validate({{.title = "Model"}, {.title = "B", .depends_on = {"Modle"}}}),
               "did you mean \"Model\"?");
    check_says(validate({{.title = "A", .assignee = "bakend"}}), "did you mean \"backend\"?");
    check_says(validate({{.title = "A", .depends_on = {"A"}}}), R"(cycle: "A" -> "A")");
    check_says(validate({{.title = "A", .depends_on = {"B"}},
                         {.title = "B", .depends_on = {"C"}},
                         {.title = "C", .depends_on = {"B"}}}),
               R"(cycle: "B" -> "C" -> "B";)");
    std::vector<TaskSpec> chain;
    chain.reserve(max_spec_tasks);
    for (std::size_t i = 0; i < max_spec_tasks; ++i) {
        chain.push_back({.title = std::to_string(i), .depends_on = {std::to_string(i + 1)}});
    }
    chain.back().depends_on.clear();
    CHECK(validate(chain));
}

TEST_CASE("only a person assigns a host role") {
    Config config = graph_config();
    const std::vector<TaskSpec> specs{{.title = "A", .assignee = "ship"}};
    CHECK(policy::validate_graph(specs, Origin::spec, config));
    check_says(policy::validate_graph(specs, Origin::planner, config), "only a person");
    check_says(policy::validate_graph(specs, Origin::agent, config), "only a person");
    CHECK(policy::choose_role({.title = "ship", .files = {"a.sh"}}, {}, config) == "backend");
    CHECK(
        graph_cards({{.title = "A"}}, {.options = {.assignee = "ship"}}, nullptr, Origin::agent).at(0).role ==
        "backend");
    config.roles["backend"].runtime = RuntimeKind::host;
    check_says(policy::validate_graph({{.title = "A"}}, Origin::agent, config), "only a person");
    config.roles["ship"].models_may_assign = true;
    CHECK(policy::validate_graph(specs, Origin::agent, config));
}

TEST_CASE("roles go by assignee, then files, then keywords, then backend") {
    const auto role = [](const TaskSpec& spec, const Job& job = {}) {
        return policy::choose_role(spec, job, graph_config());
    };
    const Job for_qa{.options = {.assignee = "qa"}};
    CHECK(role({.title = "UI", .assignee = "backend"}, for_qa) == "backend");
    CHECK(role({.title = "UI", .files = {"a.tsx"}}, for_qa) == "qa");
    CHECK(role({.title = "An endpoint", .files = {"src/a.tsx"}}) == "frontend");
    CHECK(role({.title = "Mend it", .body = "It is in src/a.tsx."}) == "frontend");
    CHECK(role({.title = "Cover it", .files = {"a.test.tsx"}}) == "qa");
    CHECK(role({.title = "Add it", .files = {"a.test.tsx", "b.test.tsx", "a.tsx"}}) == "frontend");
    CHECK(role({.title = "More Tests", .body = "For the endpoint"}) == "qa");
    CHECK(role({.title = "An endpoint and a test"}) == "backend");
    CHECK(role({.title = "Build the latest"}) == "backend");
}

TEST_CASE("cards get ids for titles, and inherit a priority") {
    const std::vector<TaskSpec> specs{
        {.title = "B", .assignee = "frontend", .depends_on = {"a", "A"}},
        {.title = "A", .priority = Priority::low},
    };
    const Job job{.id = "j", .priority = Priority::high, .options = {.assignee = "qa"}};
    const auto cards = graph_cards(specs, job, nullptr, Origin::spec);
    CHECK(cards.at(0).depends_on == std::vector<TaskId>{"2"});
    CHECK(cards.at(0).priority == Priority::high);
    CHECK(cards.at(0).role == "frontend");
    CHECK(cards.at(1).priority == Priority::low);
    CHECK(graph_cards(specs, job, nullptr, Origin::planner).at(0).role == "qa");

    const Task parent{.id = "p", .priority = Priority::critical};
    const Task child = graph_cards(specs, job, &parent, Origin::agent).at(0);
    CHECK(child.parent == "p");
    CHECK(child.priority == Priority::critical);
}
