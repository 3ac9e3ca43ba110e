#include "base/json.h"
#include "base/process.h"
#include "decomposer/decomposer.h"
#include "decomposer/survey.h"
#include "scratch.h"

namespace loops::decomposer {
namespace {

HttpReply model_answers(const std::string& text, const char* stop = "end_turn") {
    const Json block{{"type", "text"}, {"text", text}};
    return {200, {}, Json{{"content", Json::array({block})}, {"stop_reason", stop}}.dump()};
}

HttpReply one_task() { return model_answers(R"({"tasks": [{"title": "A", "assignee": "backend"}]})"); }

/// Plans a job with a scripted model, whose last answer repeats.
struct Planning {
    Config config{.roles = {{"backend", {.name = "backend", .match_files = {"*.sql"}}},
                            {"qa", {.name = "qa", .kind = RoleKind::checker}},
                            {"deployer", {.name = "deployer", .runtime = RuntimeKind::host}}}};
    Job job{.title = "TITLE", .body = "BODY", .acceptance_criteria = {"CRITERION"}};
    Request request{config, job};
    Strings sent;

    Result<std::vector<TaskSpec>> plan(const std::vector<Result<HttpReply>>& script) {
        return decompose(request, [&](const std::string& body) {
            sent.push_back(body);
            return script[std::min(sent.size(), script.size()) - 1];
        });
    }
};

TEST_CASE_FIXTURE(Planning, "the model sees the request, the repository and the roles that it may assign") {
    const Scratch scratch;
    write_file(scratch.path / "Readme.md", "README HEAD\n" + std::string(100'000, 'x'));
    write_file(scratch.path / "AGENTS.md", "HOUSE RULES");
    write_file(scratch.path / "src/app.py", "");
    const char* commit = "git init -q && git add . && git -c user.name=t -c user.email=t@localhost "
                         "commit -qm first && git clone -q --bare . mirror && git rev-parse HEAD";
    job.branch.tip =
        CommitId(std::string(trim(run_command({.argv = {"sh", "-c", commit}, .folder = scratch.path})->out)));
    job.options.verify = "make check";
    request.mirror = scratch.path / "mirror";
    request.comments = {{.body = "COMMENT"}};
    request.earlier_plan = {{.title = "OLD TASK"}};
    request.earlier_jobs = {"EARLIER JOB"};

    CHECK(plan({one_task()})->size() == 1);
    for (const char* shown : {"TITLE", "BODY", "CRITERION", "COMMENT", "OLD TASK", "EARLIER JOB",
                              "make check", "README HEAD", "HOUSE RULES", "src/app.py", "qa (checker)",
                              "*.sql", R"("enum":["backend","qa"])", "output_config"}) {
        CAPTURE(shown);
        CHECK(contains(sent.at(0), shown));
    }
    CHECK(!contains(sent.at(0), "deployer"));
    CHECK(sent.at(0).size() < 50'000);
}

TEST_CASE_FIXTURE(Planning, "a faulty plan goes back with its fault") {
    const auto mended = plan({model_answers(R"({"tasks": [{"title": "A", "depends_on": ["Missing"]}]})"),
                              model_answers(R"({"tasks": [{"title": "Half"}]})", "max_tokens"), one_task()});
    CHECK(mended->at(0).title == "A");
    CHECK(contains(Json::parse(sent.at(1))["messages"][2].dump(), "Missing"));
    CHECK(contains(sent.at(2), "cut off"));
}

TEST_CASE_FIXTURE(Planning, "a dependency on a role or on itself is dropped only from a lone task") {
    const std::string task = R"({"title": "A", "depends_on": ["backend", "A"]})";
    CHECK(plan({model_answers(R"({"tasks": [)" + task + "]}")})->at(0).depends_on.empty());
    CHECK(!plan({model_answers(R"({"tasks": [{"title": "B"}, )" + task + "]}")}));
}

TEST_CASE_FIXTURE(Planning, "planning fails after two repairs") {
    for (const char* faulty :
         {"Sure!", "", R"({"tasks": []})", R"({"tasks": [{"title": "A", "assignee": "deployer"}]})"}) {
        sent.clear();
        CHECK(plan({model_answers(faulty)}).error().kind() == ErrorKind::failed);
        CHECK(sent.size() == 3);
    }
}

TEST_CASE_FIXTURE(Planning, "trouble that is not the plan's is not asked about again") {
    CHECK(plan({Error("down", ErrorKind::unavailable)}).error().kind() == ErrorKind::unavailable);
    CHECK(
        plan({HttpReply{400, {}, R"({"error": {"message": "no"}})"}}).error().message().ends_with("400: no"));
    CHECK(contains(plan({HttpReply{413}}).error().message(), "context_window"));
    CHECK(plan({model_answers("", "refusal")}).error().kind() == ErrorKind::refused);
    CHECK(sent.size() == 4);
}

TEST_CASE_FIXTURE(Planning, "the job's assignee leaves the model no choice") {
    job.options.assignee = "deployer";
    CHECK(plan({one_task()})->at(0).assignee.empty());
    CHECK(!contains(sent.at(0), R"("assignee")"));
}

TEST_CASE_FIXTURE(Planning, "an OpenAI-compatible server is asked by a strict schema, within its window") {
    config.settings.model = "local/org/small";
    config.settings.providers["local"] = {
        .api = Api::openai, .context_window = 8000, .format = Format::chat_completions};
    request.model = config.settings.model;
    const Json message{{"content", R"({"tasks": [{"title": "A"}]})"}};
    CHECK(plan({HttpReply{200, {}, R"({"choices": [{"message": )" + message.dump() + "}]}"}})->size() == 1);
    CHECK(sent.at(0).starts_with(R"({"model":"org/small","max_tokens":4000,)"));
    CHECK(contains(sent.at(0), R"("strict":true)"));
}

TEST_CASE("a large repository is shown within the limit, with its large folders as counts") {
    Strings paths{"src/main.c", "Makefile", "src/net/tcp.c"};
    for (int i = 0; i < 5000; ++i) {
        paths.push_back("data/" + std::to_string(i));
    }
    CHECK(layout_text(paths, 100) == "Makefile\ndata/ (5000 files)\nsrc/main.c\nsrc/net/tcp.c\n");
    CHECK(layout_text(paths, 12) == "Makefile\n[cut short]\n");
    CHECK(split(layout_text(paths, 1 * mib), '\n').size() == paths.size());
}

} // namespace
} // namespace loops::decomposer
