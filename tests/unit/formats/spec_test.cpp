#include "formats/names.h"
#include "formats/spec_file.h"
#include "says.h"

#include <random>

using namespace loops;
using namespace loops::formats;

namespace {

const std::string auto_example = R"({
  "mode": "auto",
  "title": "Add a sign-up flow",
  "body": "Verify by email → “soon”. See https://example.com/a#b, /* not a comment */",
  "repo": "https://github.com/org/api-service.git",
  "base_branch": "main",
  "metadata": {"priority": "high", "acceptance_criteria": ["Returns 201", "Sends mail"], "ticket": {"id": -7.5}}
})";

const std::string pre_example = R"({
  "mode": "pre", "parent_title": "Sign-up", "repo": "https://github.com/org/api-service.git", "base_branch": "main",
  "tasks": [
    {"title": "Model", "body": "Add a table.", "assignee": "backend", "priority": "high", "depends_on": []},
    {"title": "Tests", "body": "Cover it.", "assignee": "qa", "priority": "low", "depends_on": ["Model"]}
  ]
})";

Result<Spec> spec_with(const std::string& keys) { return parse_spec("{\"title\": \"T\",\n" + keys + "\n}"); }

} // namespace

TEST_CASE("both modes are read") {
    const Spec planned = parse_spec(auto_example).value();
    CHECK(planned.mode == Mode::automatic);
    CHECK(planned.body.ends_with("a#b, /* not a comment */"));
    CHECK(planned.options.base_branch == "main");
    CHECK(planned.options.priority == Priority::high);
    CHECK(planned.acceptance_criteria == Strings{"Returns 201", "Sends mail"});

    const Spec given = parse_spec(pre_example).value();
    CHECK(given.title == "Sign-up");
    REQUIRE(given.tasks.size() == 2);
    CHECK(given.tasks[1].depends_on == Strings{"Model"});
    CHECK(given.tasks[1].priority == Priority::low);
}

TEST_CASE("a spec as people save it means the same as a clean one") {
    const Spec spec =
        parse_spec("\uFEFF// Tonight\r\n{ # one\r\n \"Tasks\": [ /* two\r\n */ {\"title\": \" A \","
                   "\"assignee\": \"Backend\", \"priority\": \"High\", \"depends_on\": \"B\","
                   "\"body\": null, \"files\": [\"x,]\",],},],\r\n\"repo\": null, \"_note\": 1, }\r\n")
            .value();
    CHECK(spec.mode == Mode::pre);
    CHECK(spec.title == "A");
    CHECK(spec.tasks.at(0).assignee == "backend");
    CHECK(spec.tasks.at(0).priority == Priority::high);
    CHECK(spec.tasks.at(0).depends_on == Strings{"B"});
    CHECK(spec.tasks.at(0).files == Strings{"x,]"});
}

TEST_CASE("a spec that was copied from a chat or a web page") {
    CHECK(parse_spec("```json\n{\"title\": \"A\u00A0B\"}\n```\n")->title == "A B");
    check_says(parse_spec("```json\n{\"titel\": 1}\n```"), "line 2: titel");
    check_says(spec_with("\"verify\": \"make\u00A0test\""), "no-break space");
}

TEST_CASE("every option of a job is read") {
    const Spec spec =
        spec_with(R"("name": "n", "after": "a", "branch": "feat/x", "setup": "make deps", "verify": "",
        "until": "make e2e", "image": "node:22", "sandbox": {"memory": "2g", "cpus": 1.5, "timeout": "1h"},
        "env": {"PORT": 80, "A": " b "}, "allow": ["*.Example.com"], "budget_usd": 2.5, "protected": [],
        "approve_plan": true, "pull_request": false, "questions": "assume", "assignee": "QA")")
            .value();
    const JobOptions& options = spec.options;
    CHECK(spec.name == "n");
    CHECK(spec.after == Strings{"a"});
    CHECK(options.branch == "feat/x");
    CHECK(options.setup == "make deps");
    CHECK(options.verify == "");
    CHECK(options.until == "make e2e");
    CHECK(options.sandbox.image == "node:22");
    CHECK(options.sandbox.memory == 2 * gib);
    CHECK(options.sandbox.cpus == 1.5);
    CHECK(options.sandbox.timeout == Duration(1h));
    CHECK(options.env == Variables{{"A", " b "}, {"PORT", "80"}});
    CHECK(options.allow == Strings{"*.example.com"});
    CHECK(options.budget_usd == 2.5);
    CHECK(options.protected_paths == Strings{});
    CHECK(options.approve_plan == true);
    CHECK(options.pull_request == false);
    CHECK(options.questions == Questions::assume);
    CHECK(options.assignee == "qa");
    CHECK(spec_with(R"("mode": "loop", "profile": "DeepPlan")")->loop.profile == "deepplan");
}

TEST_CASE("a wrong spec gives the line, the cause and the fix") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"("base_brnch": "x")", R"(line 2: base_brnch: unknown key; did you mean "base_branch"?)"},
        {R"("title": "U")", "line 2: the key \"title\" is already given on line 1"},
        {R"("Title": "U")", "line 2: Title: this key is already given on line 1"},
        {R"("body": 5)", "line 2: body: expected text"},
        {R"("body": “x”)", "line 2: JSON does not take curly"},
        {R"('body': 'x')", "line 2: JSON does not take single"},
        {R"(body: "x")", "line 2: this is not JSON"},
        {R"("body": "C:\work")", "line 2: a string holds a backslash"},
        {"\"body\": \"a\nb\"", "line 2: a string holds a line break"},
        {"\"body\": \"caf\xE9\"", "line 2: this is not UTF-8"},
        {std::string("\"body\": \"\0\"", 11), "line 2: there is a NUL"},
        {R"("body": "\u0000")", "NUL character"},
        {R"("body": "x" "name": "y")", "is a comma"},
        {R"("budget_usd": 1e999)", "line 2: this number"},
        {R"("budget_usd": -1)", "a number from 0"},
        {R"("priority": "soon")", "one of low, medium, high, critical"},
        {R"("sandbox": {"timeout": 30})", "sandbox.timeout: expected a time with its unit"},
        {R"("verify": ["a", "b"])", "join the commands"},
        {R"("branch": "a..b")", "not a branch name"},
        {R"("env": {"A-B": "1"})", "env.A-B: this is not the name"},
        {R"("allow": "https://example.com/x")", "host alone: example.com"},
        {R"("repo": "--help")", "cannot begin with"},
        {R"("tasks": [])", "at least one task"},
        {R"("tasks": [{"body": "x"}])", "tasks[0]: a task needs a \"title\""},
        {R"("tasks": [{"title": "x", "artifacts": ["a/../../b"]}])", "tasks[0].artifacts[0]:"},
        {R"("mode": "auto", "tasks": [{"title": "x"}])", "plans its own tasks"},
        {R"("max_iterations": 3)", "needs \"mode\": \"loop\""},
    };
    for (const auto& [keys, words] : cases) {
        check_says(spec_with(keys), words);
        CHECK(spec_with(keys).error().kind() == ErrorKind::bad_input);
    }
    check_says(parse_spec(std::string("\xFF\xFE{\0}\0", 6)), "needs a \"title\"");
    check_says(parse_spec(std::string("{\0}\0", 4)), "UTF-16");
    CHECK(parse_spec("# A remark\n{\"title\": \"a\" // Another\n}")->title == "a");
    CHECK(parse_spec("# A remark\ntitle: a # Another\n")->title == "a");
    check_says(parse_spec("[]"), "expected an object");
    check_says(parse_spec("{}"), "needs a \"title\"");
    check_says(parse_spec("{} {}"), "more follows");
}

TEST_CASE("every beginning of a spec is incomplete") {
    for (const std::string& text : {"\uFEFF/* a */ // b\n" + auto_example, pre_example}) {
        for (std::size_t size = 0; size < text.size(); ++size) {
            CAPTURE(size);
            CHECK(parse_spec(text.substr(0, size)).error().kind() == ErrorKind::incomplete);
        }
    }
}

TEST_CASE("a damaged spec is read or refused as the user's fault") {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string text = pre_example;
        text[random() % text.size()] = static_cast<char>(random());
        text.erase(random() % text.size(), random() % 3);
        const auto spec = parse_spec(text);
        CHECK((spec || spec.error().message().starts_with("line ")));
    }
}

TEST_CASE("the limits of a spec") {
    const auto repeated = [](std::size_t count, const std::string& before, const std::string& after) {
        std::string text;
        for (std::size_t i = 0; i < count; ++i) {
            text.append(before).append(std::to_string(i)).append(after);
        }
        return text;
    };
    const auto tasks = [&](std::size_t count) {
        return "\"tasks\": [" + repeated(count, R"({"title":")", "\"},") + "]";
    };
    CHECK(spec_with(tasks(max_spec_tasks))->tasks.size() == max_spec_tasks);
    check_says(spec_with(tasks(max_spec_tasks + 1)), "limit of 1000");
    check_says(parse_spec(std::string(max_spec_size + 1, ' ')), "limit of 4 MB");
    check_says(parse_spec(std::string(100'000, '[')), "limit of 64 levels");
    check_says(spec_with(repeated(20'000, "\"k", "\": 1,")), "more keys than the limit of 10000");
}

TEST_CASE("a plan is found amid prose, and half of one is never taken") {
    const std::string plan = R"({"tasks": [{"title": "A", "body": "use {\"tasks\": []}", "assignee": ""}]})";
    for (const std::string& reply :
         {plan, "Here {it} is:\n```json\n" + plan + "\n```\nIt's in the form {\"tasks\": [...]}.",
          R"(<think>{"tasks": [{"title": "Draft"}]}</think>)" + plan,
          std::string(R"({"why": "small", "tasks": [{"title": "A"}]})")}) {
        CHECK(parse_plan(reply).value().at(0).title == "A");
    }
    check_says(parse_plan(plan.substr(0, plan.size() - 2)), "ends early");
    check_says(parse_plan(plan + plan.substr(0, 20)), "ends early");
    check_says(parse_plan("I cannot."), "no plan");
    check_says(parse_plan(R"({"tasks": []})"), "at least one task");
}

TEST_CASE("a result") {
    const AgentResult result =
        parse_result(
            R"({"status": "No-Change", "summary": "s", "assumptions": "a", "tasks": [{"title": "t"}], "x": 1})")
            .value();
    CHECK(result.status == ResultStatus::no_change);
    CHECK(result.summary == "s");
    CHECK(result.assumptions == Strings{"a"});
    CHECK(result.tasks.size() == 1);
    check_says(parse_result(R"({"summary": "s"})"), "needs a \"status\"");
    check_says(parse_result(R"({"status": "ok"})"), "one of done");
}

TEST_CASE("allow patterns and branch names") {
    for (const char* good :
         {"*", "example.com", "*.example.com", "example.com:8443", "127.0.0.1:80", "[::1]:80"}) {
        CHECK(allow_pattern(good).value() == good);
    }
    for (const char* bad :
         {"", "*.", "a.*.com", "*:80", "a..b", "a:0", "a:65536", "a:", "a/b", "a b", "::1"}) {
        check_says(allow_pattern(bad), "not a host");
    }
    for (const char* bad :
         {"", "-x", "a b", "a/", "/a", "a//b", ".a", "a.", "a.lock", "a@{1}", "HEAD", "a~1"}) {
        check_says(branch_name(bad), "not a branch");
    }
    CHECK(branch_name("refs/heads/release/1.2").value() == "release/1.2");
}

TEST_CASE("tokens are taken out of URLs, and nothing else is") {
    CHECK(scrub_urls(R"("HTTPS://u:p@ss@host/a@b" http:\/\/t@h\/x)") ==
          R"("HTTPS://host/a@b" http:\/\/h\/x)");
    const std::string plain = "git@host:a ssh://git@host/a http-team@example.com https://host me@host http";
    CHECK(scrub_urls(plain) == plain);
}
