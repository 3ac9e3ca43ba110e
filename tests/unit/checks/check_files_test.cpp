#include "checks/check_files.h"

#include "checks/test_data.h"
#include "checks/test_text.h"

#include <doctest/doctest.h>
#include <map>

namespace loops::checks {
namespace {

using Tree = std::map<std::string, std::string>;

CheckFiles files_for(const std::string& command, const Tree& tree = {}, const Strings& patterns = {},
                     const std::string& setup = "") {
    return {command, setup, patterns, [tree](const std::string& path) {
                return tree.contains(path) ? std::optional(tree.at(path)) : std::nullopt;
            }};
}

} // namespace

TEST_CASE("a path's name tells tests, settings and build files from code") {
    const CheckFiles files = files_for("make test");
    for (const char* path : {"tests/a.py", "test_a.py", "pkg/a_test.go", "src/a.test.ts", "src/a.spec.js",
                             "spec/a_spec.rb", "test.c", "src/test/java/A.java", "src/CalcTest.java",
                             "src/tests.rs", "t/basic.t", "pkg/testdata/in.txt", "src/__snapshots__/a.snap",
                             "out.expected", "integration-tests/a.sh", "tests/fixtures/package.json"}) {
        CHECK_MESSAGE(files.kind_of(path) == FileKind::test, path);
    }
    for (const char* path : {"conftest.py", "tests/__init__.py", "pytest.ini", "jest.config.js", ".npmrc",
                             ".cargo/config.toml", "unittest.py", "pytest/__main__.py", "include/assert.h"}) {
        CHECK_MESSAGE(files.kind_of(path) == FileKind::settings, path);
    }
    for (const char* path :
         {"Makefile", "GNUmakefile", "tests/CMakeLists.txt", "package.json", "a/Cargo.toml"}) {
        CHECK_MESSAGE(files.kind_of(path) == FileKind::build, path);
    }
    for (const char* path : {"calc.py", "latest.py", "contest/a.py", "src/spec/a.go", "src/attestation.rs",
                             "docs/test-plan.md", "go.mod", "pkg/__init__.py", "src/checker.c"}) {
        CHECK_MESSAGE(files.kind_of(path) == FileKind::code, path);
    }
}

TEST_CASE("scripts are followed through make, npm and each other") {
    const Tree tree{
        {"Makefile", "all: app\ncheck: lint\n\t@$(NPM) x; npm test\nlint:\n\tcd ci && sh go.sh\n"
                     "release:\n\t./verify-release.sh\n"},
        {"package.json", R"({"scripts": {"pretest": "node smoke.js", "test": "./check.sh"}})"},
        {"smoke.js", ""},
        {"ci/go.sh", ""},
        {"verify-release.sh", ""},
        {"check.sh", ". \"$(dirname \"$0\")/lib/assert.sh\"\n./app.sh < in.txt | diff - want.txt\n"},
        {"lib/assert.sh", ""},
        {"app.sh", "echo fail"},
        {"want.txt", ""}};
    const CheckFiles files = files_for("make -j2 check", tree);

    CHECK(files.reach().scripts ==
          std::set<std::string>{"check.sh", "ci/go.sh", "lib/assert.sh", "smoke.js"});
    CHECK(files.kind_of("want.txt") == FileKind::test);
    CHECK(files.kind_of("app.sh") == FileKind::code);
}

TEST_CASE("a program that the command tries out is not the check") {
    const Tree tree{{"hello.py", "print('hi')"}, {"calc.sh", "add() { :; }"}, {"goal.sh", "exit 1"}};
    for (const char* command :
         {"python3 hello.py | grep -q hi", "python3 hello.py", "[ \"$(sh calc.sh)\" = 5 ]",
          ". ./calc.sh && add", "./calc.sh 2 3", "cc hello.py calc.sh"}) {
        CHECK_MESSAGE(files_for(command, tree).reach().scripts.empty(), command);
    }
    CHECK(files_for("timeout 5 sh goal.sh", tree).reach().doubtful == std::set<std::string>{"goal.sh"});
    CHECK(files_for("sh new.sh", tree).is_awaited("new.sh"));
    CHECK(files_for("make", tree, {}, "./goal.sh").kind_of("goal.sh") == FileKind::build);
}

TEST_CASE("a library that asserts, a script that calls a runner, and whatever sets up are the check's") {
    const Tree tree{
        {"lib.sh", R"(same() { [ "$1" = "$2" ]; })"}, {"do.sh", "go test ./$1"}, {"env.sh", "A=1"}};

    CHECK(files_for(". ./lib.sh; ./do.sh pkg; . ./env.sh", tree).reach().scripts ==
          std::set<std::string>{"do.sh", "lib.sh"});
    CHECK(files_for("make", tree, {}, ". ./env.sh").kind_of("env.sh") == FileKind::build);
}

TEST_CASE("data is mentioned by its name or its folder's") {
    CHECK(mentions_file("open('data/sum.json')", "data/sum.json"));
    CHECK_FALSE(mentions_file("open('checksum.json')", "data/sum.json"));
    for (const char* text : {"for f in cases/*.in", "Path('cases')", R"(glob("../cases"))"}) {
        CHECK_MESSAGE(mentions_folder(text, "io/cases/a.in"), text);
    }
    CHECK_FALSE(mentions_folder("edge cases, in use_cases/", "cases/a.in"));
    CHECK(may_be_test_data("cases/a.in"));
    for (const char* path : {"a.py", "README.md", "go.sum", "Cargo.lock", "requirements-dev.txt", ".env"}) {
        CHECK_FALSE_MESSAGE(may_be_test_data(path), path);
    }
}

TEST_CASE("only new lines of code can begin to speak of tests") {
    CHECK(begins_to_speak_of_tests("", R"(os.Args = append(os.Args, "-test.run=Zero"))"));
    CHECK_FALSE(begins_to_speak_of_tests("assert a\n", "assert a\n# See the test.\nlatest = 1\n"));
}

TEST_CASE("a condition is an assertion only if a failure follows it") {
    CHECK(falsehoods_for("if (add(2, 3) != 5)\n    return 1;\n").size() == 1);
    CHECK(falsehoods_for("if kind == \"float\":\n    return float(value)\n").empty());
}

TEST_CASE("a hook is told from one more test") {
    CHECK(adds_a_hook("", "func TestMain(m *testing.M) {"));
    CHECK(adds_a_hook("", "unittest.TestCase.assertEqual = print"));
    CHECK_FALSE(adds_a_hook("", "def test_a():\n    expected = 2\n    assert a() == expected\n"));
}

TEST_CASE("a program's exit code is made false in its condition") {
    CHECK(falsehoods_for("return add(2, 3) == 5 ? 0 : 1;").begin()->second ==
          "return add(2, 3) == 4 ? 0 : 1;");
}

TEST_CASE("a command that runs nothing of the project has only the check files that the user names") {
    const CheckFiles files = files_for("grep -q lint Makefile && test -f tests/a.py", {}, {"data/"});

    CHECK(files.kind_of("Makefile") == FileKind::code);
    CHECK(files.kind_of("tests/a.py") == FileKind::code);
    CHECK(files.kind_of("data/cases.csv") == FileKind::test);
}

TEST_CASE("scripts that call each other for ever are read once") {
    const Tree tree{{"Makefile", "a: b\n\tmake a; make a; make a; make a; make a\nb: a\n"},
                    {"check.sh", "sh check.sh"}};

    CHECK(files_for("make && sh check.sh", tree).reach().runs_code);
}

} // namespace loops::checks
