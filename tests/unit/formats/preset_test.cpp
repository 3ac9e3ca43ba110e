#include "formats/agent_output.h"
#include "formats/config_files.h"
#include "says.h"
#include "scratch.h"

using namespace loops;

namespace {

Result<Config> home_with_file(const std::string& path, const std::string& text) {
    const Scratch scratch;
    write_file(scratch.path / path, text);
    auto config = formats::load_config({scratch.path});
    return config && !config->broken_roles.empty() ? bad_input(config->role_faults()) : config;
}

Preset shipped_preset(const std::string& name) { return home_with_file("empty", "")->presets.at(name); }

std::string reported(const std::string& preset, std::string_view text) {
    const auto result = formats::reported_result(shipped_preset(preset), text);
    return result ? std::string(name_of(result->status)) + ": " + result->summary : "nothing";
}

} // namespace

TEST_CASE("a role's preset must exist, and speak its model's API") {
    check_says(home_with_file("roles/x.yaml", "kind: maker\nagent: claude"),
               R"(roles/x.yaml: line 2: agent: there is no agent "claude"; did you mean "claude-code"?)");
    check_says(home_with_file("roles/x.yaml", "agent: kodex"), R"(did you mean "codex"?)");
    check_says(home_with_file("roles/x.yaml", "agent: zzzzzz"), "add config/agents/zzzzzz.yaml");
    check_says(home_with_file("roles/x.yaml", "agent: codex"), "codex speaks only the openai API");
    CHECK(home_with_file("roles/x.yaml", "agent: codex\nmodel: openai/gpt-6-luna")->warnings.empty());
}

TEST_CASE("a fault in a preset is named") {
    const auto preset = [](const std::string& text) { return home_with_file("config/agents/x.yaml", text); };
    check_says(preset("layer: x"), "needs a \"command\"");
    check_says(preset(R"(command: [x, "{{modle}}"])"), "did you mean {{model}}?");
    check_says(preset("command: x {{prompt}}"), "write the command as a list");
    check_says(preset("command: x\nfiles: {a/../../b: x}"), "inside HOME");
    check_says(preset("command: x\nfiles: {/etc/b: x}"), "inside HOME");
    check_says(preset("command: x\nresult_file: ../x"), "bare name");
    check_says(preset("command: x\nresults: [{when: {a: b}}]"), "either \"done\" or \"failed\"");
    check_says(home_with_file("config/agents/builtin.yaml", "command: x"), "another name");
}

TEST_CASE("a home's preset is laid over the shipped one") {
    const Preset preset =
        home_with_file("config/agents/codex.yaml", "layer: none\nfiles: {~/a: b}\ntranscript: []")
            ->presets.at("codex");
    CHECK(preset.layer.empty());
    CHECK(preset.files.size() == 2);
    CHECK(preset.files.at("a") == "b");
    CHECK(preset.transcript.empty());
    CHECK(preset.results.size() == 2);
}

TEST_CASE("the shipped presets read their programs' results") {
    const std::string good = R"({"type":"result","subtype":"success","is_error":false,"result":"Built."})";
    CHECK(reported("claude-code", good + "\nnoise\n") == "done: Built.");
    CHECK(reported("claude-code", good + "\n{\"type\":\"assistant\"}\n") == "nothing");
    CHECK(
        reported("claude-code", R"({"type":"result","subtype":"success","is_error":true,"result":"No."})") ==
        "failed: No.");
    CHECK(reported("codex",
                   R"({"type":"turn.failed","error":{"message":"{\"error\":{\"message\":\"No.\"}}"}})") ==
          "failed: No.");
    CHECK(reported("codex", "") == "nothing");
    CHECK(reported("mini-swe-agent", "{\n\"info\": {\"exit_status\": \"LimitsExceeded\"}\n}\n") ==
          "failed: it ended with LimitsExceeded");
    CHECK(reported("mini-swe-agent", "{\"info\": {") == "nothing");
}

TEST_CASE("a transcript has no JSON, even where the log was cut") {
    const std::string log =
        R"({"type":"system","subtype":"init"}
{"type":"assistant","message":{"content":[{"type":"text","text":"Looking."},{"type":"tool_use","name":"Grep","input":{"pattern":"a","paths":["b"]}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","content":"one\ntwo"}]}}
{"type":"assistant","mess
[900 bytes left out]
age":{}}
a warning
)";
    CHECK(formats::transcript_of(shipped_preset("claude-code"), log) ==
          "Looking.\n[Grep] pattern: a, paths: b\none\ntwo\n[900 bytes left out]\na warning\n");
}
