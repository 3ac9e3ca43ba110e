#include "formats/config_files.h"
#include "formats/spec_file.h"
#include "says.h"
#include "scratch.h"

using namespace loops;

namespace {

Result<Spec> gated_spec(const std::string& keys) {
    return formats::parse_spec(R"({"title": "T", )" + keys + "}");
}

JobOptions gate_options(const std::string& keys) { return gated_spec(keys).value().options; }

Config gated_home(const std::string& path, const std::string& text) {
    const Scratch scratch;
    write_file(scratch.path / path, text);
    return formats::load_config({scratch.path}).value();
}

} // namespace

TEST_CASE("`checks` is a pattern, a list of them, or a switch") {
    CHECK(gate_options(R"("checks": "golden")").checks == Strings{"golden"});
    CHECK(gate_options(R"("checks": ["golden", "*.snap"])").checks == Strings{"golden", "*.snap"});
    CHECK_FALSE(gate_options(R"("checks": null)").guard_checks.has_value());
    for (const std::string word : {R"("off")", R"("Off")", R"("no")", "false"}) {
        CHECK(gate_options(R"("checks": )" + word).guard_checks == false);
    }
    CHECK(gate_options(R"("checks": true)").guard_checks == true);
    CHECK(gate_options(R"("checks": "on")").checks.empty());
    check_says(gated_spec(R"("checks": ["off"])"), "by itself");
}

TEST_CASE("a pattern that could guard nothing is refused") {
    for (const auto& [pattern, advice] : {std::pair("a, b", "as a list"),
                                          {R"(a\\b)", "write /"},
                                          {"../a", "from the top"},
                                          {"!a", "no exception"},
                                          {"*.{js,ts}", "braces"},
                                          {"./", "every file"}}) {
        check_says(gated_spec(std::string(R"("sealed": [")") + pattern + "\"]"), advice);
    }
    check_says(gated_spec(R"("sealed": "off")"), "leave the key out");
}

TEST_CASE("`proof` has three values, and the gate's keys belong to the job") {
    CHECK(gate_options(R"("proof": "Require")").proof == ProofRule::require);
    CHECK(gate_options(R"("proof": false)").proof == ProofRule::off);
    check_says(gated_spec(R"("proof": "required")"), "require");
    check_says(gated_spec(R"("tasks": [{"title": "a", "metadata": {"sealed": "a"}}])"), "the whole job");
}

TEST_CASE("a job adds to its repository's patterns, and overrides its switches") {
    const Config config =
        gated_home("config/loops.yaml", "repos:\n  https://example.org/a:\n    checks: off\n"
                                        "    sealed: LICENSE\n    proof: require\n");
    Job job{.repo = "https://example.org/a"};
    CHECK(config.options_for(job).guard_checks == false);
    CHECK(config.options_for(job).proof == ProofRule::require);
    job.options = gate_options(R"("checks": "on", "sealed": "spec", "proof": "off")");
    CHECK(config.options_for(job).guard_checks == true);
    CHECK(config.options_for(job).sealed == Strings{"LICENSE", "spec"});
    CHECK(config.options_for(job).proof == ProofRule::off);
}

TEST_CASE("only a script's role may change checks unasked") {
    CHECK(
        gated_home("roles/x.yaml", "command: make\nmay_change_checks: true").roles.at("x").may_change_checks);
    CHECK(contains(gated_home("roles/x.yaml", "agent: builtin\nmay_change_checks: true").role_faults(),
                   "only for a script"));
}

TEST_CASE("a result declares changed checks only with a reason") {
    const auto declared = [](const std::string& value) {
        return formats::parse_result(R"({"status": "done", "changed_checks": )" + value + "}");
    };
    CHECK(declared(R"("It subtracts")").value().changed_checks == "It subtracts");
    CHECK(declared("false").value().changed_checks.empty());
    CHECK(declared("null").value().changed_checks.empty());
    check_says(declared("true"), "says why");
    check_says(declared(R"(["a"])"), "says why");
}
