#include "base/json.h"
#include "guest/agent/loop.h"
#include "guest/agent/model_call.h"
#include "scratch.h"

namespace loops::guest::agent {
namespace {

Response replies(const Json& content, const char* stop = "end_turn", int tokens = 100) {
    const Json body{{"content", content}, {"stop_reason", stop}, {"usage", {{"input_tokens", tokens}}}};
    return {200, {}, body.dump()};
}

Response says(const char* text) { return replies(Json::array({{{"type", "text"}, {"text", text}}})); }

Json tool_use(const char* name, const char* input) {
    return {{"type", "tool_use"}, {"id", random_id()}, {"name", name}, {"input", Json::parse(input)}};
}

Response calls(const char* name, const char* input, const char* stop = "tool_use", int tokens = 100) {
    return replies(Json::array({tool_use(name, input)}), stop, tokens);
}

Response finishes(const std::string& summary) {
    return calls("finish", Json{{"status", "done"}, {"summary", summary}}.dump().c_str());
}

Response looks_around() { return calls("bash", R"({"command": "echo looked"})"); }

/// The agent in a scratch folder, with a scripted model whose last answer repeats.
struct AgentRun {
    Scratch scratch;
    Assignment given{.prompt = "THE TASK",
                     .workspace = scratch.path,
                     .task_folder = scratch.path / "task",
                     .result_file = scratch.path / "task/result.json"};
    Strings requests;
    std::string transcript;
    Time now{};
    std::function<void()> on_request = [] {};

    Result<void> run(const std::vector<Result<Response>>& script) {
        const auto post = [&](const Post& request) {
            REQUIRE(requests.size() < 50);
            requests.push_back(request.body);
            on_request();
            return script[std::min(requests.size(), script.size()) - 1];
        };
        const Effects effects{post, [&] { return now; }, [&](Duration pause) { now += pause; },
                              [&](std::string_view text) { transcript.append(text).append("\n"); }};
        return guarded([&] { work_on(given, effects); });
    }

    [[nodiscard]] std::string result() const {
        return fs::exists(given.result_file) ? Json::parse(*read_file(given.result_file)).dump() : "none";
    }

    /// Whether the last turn of a request holds `words`.
    [[nodiscard]] bool told(std::size_t request, std::string_view words) const {
        return contains(Json::parse(requests.at(request))["messages"].back().dump(), words);
    }
};

TEST_CASE_FIXTURE(AgentRun,
                  "a maker works with the tools, and a plain reply ends its run only after a reminder") {
    write_file(scratch.path / "CLAUDE.md", "Use tabs.");
    run({calls("write", R"({"path": "bin/hi", "content": "echo one\n"})"),
         calls("bash", R"({"command": "chmod +x bin/hi"})"),
         calls("edit", R"({"path": "bin/hi", "old_text": "one", "new_text": "two"})"),
         calls("bash", R"({"command": "bin/hi"})"), calls("read", R"({"path": "bin/hi"})"), says("Made it.")})
        .value();
    CHECK(contains(requests[0], "Use tabs."));
    CHECK(told(5, "1\\techo two"));
    CHECK(told(6, "call `finish`"));
    CHECK(contains(transcript, "$ bin/hi\n  two\n"));
    CHECK(result() == R"({"status":"done","summary":"Made it."})");
}

TEST_CASE_FIXTURE(AgentRun, "a reply that is empty, broken or a call in text never ends a run well") {
    for (const Response& unusable :
         {says(""), says("<think>Hm.</think>"), says("<tool_call>{}</tool_call>"),
          calls("finish", R"({"status": "done", "summary": "s"})", "schema_enforcement_failed")}) {
        requests.clear();
        CHECK(!run({says("Next I will test it."), unusable}));
        CHECK(result() == "none");
    }
}

TEST_CASE_FIXTURE(AgentRun, "a faulty call goes back to the model") {
    run({calls("bash", R"({"command": {}})"), calls("browse", "{}"), calls("read", "[]"),
         calls("finish", R"({"status": "changes_requested", "summary": "s"})"),
         calls("finish",
               R"({"status": "done", "summary": "s", "tasks": [{"title": "a", "depends_on": ["a"]}]})"),
         replies({tool_use("read", R"({"path": "gone"})"),
                  tool_use("finish", R"({"status": "done", "summary": "s"})")}),
         calls("finish", R"({"status": "done", "summary": "s", "tasks": [{"title": "a", "odd": 1}]})")})
        .value();
    CHECK(told(1, "`command` must be"));
    CHECK(told(2, "no tool named `browse`"));
    CHECK(told(3, "one JSON object"));
    CHECK(told(4, "one of: done, no_change, failed."));
    CHECK(told(5, "not the title of an earlier task"));
    CHECK(told(6, "an earlier call in this reply failed"));
    CHECK(result() == R"({"status":"done","summary":"s","tasks":[{"title":"a"}]})");
}

TEST_CASE_FIXTURE(AgentRun, "a failing check is fed back") {
    given.verify = "echo missing; test -e fixed";
    SUBCASE("until it is mended") {
        run({finishes("Done."), calls("bash", R"({"command": "touch fixed"})"), finishes("Mended.")}).value();
        CHECK(told(1, "missing\\n[exit code 1]"));
        CHECK(contains(result(), "Mended."));
    }
    SUBCASE("three times at most") {
        run({finishes("Done.")}).value();
        CHECK(requests.size() == 4);
    }
    SUBCASE("but not to a checker") {
        given.kind = RoleKind::checker;
        run({calls("finish", R"({"status": "done", "summary": "Sound."})")}).value();
        CHECK(requests.size() == 1);
    }
}

TEST_CASE_FIXTURE(AgentRun, "no_change does not drop edits unawares") {
    run({calls("write", R"({"path": "a", "content": ""})"),
         calls("finish", R"({"status": "no_change", "summary": "s"})")})
        .value();
    CHECK(told(2, "merges nothing"));
    CHECK(contains(result(), "no_change"));
}

TEST_CASE_FIXTURE(AgentRun, "a checker with no verdict is reminded once") {
    given.kind = RoleKind::checker;
    run({says("Looks fine.")}).value();
    CHECK(requests.size() == 2);
    CHECK(result() == "none");
}

TEST_CASE_FIXTURE(AgentRun, "questions") {
    const Response asks = calls("ask", R"({"question": "Which port?"})");
    SUBCASE("block the task") {
        run({asks}).value();
        CHECK(result() == R"({"status":"blocked","summary":"Which port?"})");
    }
    SUBCASE("or give way to assumptions") {
        given.questions = Questions::assume;
        run({asks, calls("finish", R"({"status": "done", "summary": "s", "assumptions": ["80"]})")}).value();
        CHECK(!contains(requests[0], R"("name":"ask")"));
        CHECK(contains(result(), R"("assumptions":["80"])"));
    }
}

TEST_CASE_FIXTURE(AgentRun, "a result written through the shell is kept") {
    run({calls("bash", R"({"command": "mkdir task; echo '[1]' >task/result.json"})")}).value();
    CHECK((requests.size() == 1 && result() == "[1]"));
}

TEST_CASE_FIXTURE(AgentRun, "the calls of a cut reply are not run") {
    const auto ran = run({calls("write", R"({"path": "half", "content": "a"})", "max_tokens")});
    CHECK(told(1, "cut off"));
    CHECK(!fs::exists(scratch.path / "half"));
    CHECK(contains(ran.error().message(), "max_output"));
}

TEST_CASE_FIXTURE(AgentRun, "a full window gives a fresh context with the task, messages and notes") {
    write_file(given.task_folder / "messages.json",
               R"([{"id": 1, "author": "human", "body": "USE BCRYPT"}])");
    const Response too_long{400, {}, R"({"error": {"message": "prompt is too long"}})"};
    SUBCASE("by reported usage") {
        run({calls("bash", R"({"command": "echo looked"})", "tool_use", 190'000), says("NOTES"),
             finishes("Done.")})
            .value();
    }
    SUBCASE("by the provider's error") {
        run({looks_around(), too_long, says("NOTES"), finishes("Done.")}).value();
    }
    CHECK(told(requests.size() - 2, "looked"));
    CHECK(Json::parse(requests.back())["messages"].size() == 1);
    for (const char* carried : {"THE TASK", "USE BCRYPT", "NOTES"}) {
        CHECK(told(requests.size() - 1, carried));
    }
    CHECK(contains(result(), "Done."));
}

TEST_CASE_FIXTURE(AgentRun, "a task that alone overflows the window is an error") {
    CHECK(contains(run({Response{413}}).error().message(), "does not fit"));
}

TEST_CASE_FIXTURE(AgentRun, "passing trouble is waited out") {
    run({Error("broken"), Response{529}, Response{429, {{"retry-after", "40"}}}, Response{200, {}, "{"},
         finishes("Done.")})
        .value();
    CHECK(requests.front() == requests.back());
    CHECK(now >= Time(40s));
}

TEST_CASE_FIXTURE(AgentRun, "lasting trouble ends the run with the provider's words and no result") {
    const std::string body = R"({"error": {"message": "their words"}})";
    for (const Response& refusal :
         {Response{401, {}, body}, Response{503, {{"x-should-retry", "false"}}, body},
          Response{429, {{"retry-after", "3600"}}, body}}) {
        requests.clear();
        CHECK(run({refusal}).error().message().ends_with("their words"));
        CHECK(requests.size() == 1);
    }
    CHECK(!run({Response{500}}));
    CHECK(now <= Time(retry_patience));
    CHECK(result() == "none");
}

TEST_CASE_FIXTURE(AgentRun, "a new message is passed on once, and a comment in the prompt not again") {
    write_file(given.task_folder / "context.json", R"({"comments": [{"body": "OLD", "at": "1"}]})");
    on_request = [&] {
        write_file(given.task_folder / "messages.json",
                   R"([{"id": 1, "body": "OLD", "at": "1"}, {"id": 2, "body": "NEW", "at": "2"}])");
    };
    run({looks_around(), looks_around(), says("Done.")}).value();
    CHECK((told(1, "NEW") && !told(1, "OLD") && !told(2, "NEW")));
}

TEST_CASE_FIXTURE(AgentRun, "the model is told its deadline, and warned of it and of going in circles") {
    given.deadline = Time(30min);
    on_request = [&] { now += 9min; };
    run({looks_around(), looks_around(), looks_around(), says("Done.")}).value();
    CHECK(told(0, "You have 30m"));
    CHECK((!told(2, "Only") && told(3, "Only 3m")));
    CHECK(told(3, "the same calls"));
}

TEST_CASE_FIXTURE(AgentRun, "the assignment comes from the environment and the context") {
    write_file(scratch.path / "context.json",
               R"({"deadline": "1970-01-01T00:30:00Z", "roles": [{"name": "qa"}]})");
    Environment env{
        {"LOOPS_TASK_DIR", scratch.path}, {"LOOPS_RESULT", "r"},    {"LOOPS_MODEL", "m"},
        {"LOOPS_FORMAT", "responses"},    {"OPENAI_BASE_URL", "u"}, {"LOOPS_CONTEXT_WINDOW", "8192"}};
    env["LOOPS_DEADLINE"] = "1970-01-01T01:00:00Z";
    const Assignment read = read_assignment(env, scratch.path, "task");
    CHECK(read.roles == Strings{"qa"});
    CHECK((read.deadline == Time(1h) && read.base_url == "u" && read.model.max_output == 4096));
    env["LOOPS_MAX_OUTPUT"] = "4k";
    const auto refused = guarded([&] { return read_assignment(env, scratch.path, "task"); });
    CHECK(contains(refused.error().message(), "LOOPS_MAX_OUTPUT"));
}

} // namespace
} // namespace loops::guest::agent
