#include "checks/build_files.h"

#include <doctest/doctest.h>

namespace loops::checks {
namespace {

std::string old_harness(std::string_view path, const std::string& before, const std::string& after) {
    return with_old_harness(path, before, after,
                            {.code = {"mul", "gone"}, .tests = {"test_mul"}, .goals = {"goal"}});
}

} // namespace

TEST_CASE("a makefile keeps only the changes that build the code") {
    const std::string before =
        "SRC = calc.c gone.c\ntest: test.c $(SRC)\n\t$(CC) -o t test.c $(SRC)\n\t./t\n";
    const auto edited = [&](std::string_view from, std::string_view to) {
        return replace_all(before, from, to);
    };

    for (const std::string& after :
         {edited("gone.c", "mul.c"), edited("gone.c\n", "\\\n  mul.c\nSRC += mul.c\n"),
          edited("-o t", "-lm -o t"), before + "mul.o: mul.c\n\t$(CC) -c mul.c\n",
          before + "goal:\n\t./t | grep 6\n", "# Why\n" + before}) {
        CHECK(old_harness("Makefile", before, after) == after);
    }
    for (const std::string& after :
         {edited("\t./t", "\t-./t"), edited("\t./t", "\t./t || true"), edited("\t./t\n", ""),
          ".IGNORE:\n" + before, edited("-o t", "-DNDEBUG -o t"), edited("calc.c", "mul.c"),
          before + "SRC = mul.c\n", before + "CFLAGS += -DNDEBUG mul.c\n", before + "test:\n\ttrue\n",
          edited("\t./t", "other:\n\t./t"), edited("\t./t", "\tcc -o t test.c mul.c\n\t./t"),
          before + "lint:\n\ttrue\n"}) {
        CHECK_MESSAGE(old_harness("Makefile", before, after) == before, after);
    }
    CHECK(old_harness("Makefile", before, replace_all(edited("gone.c", "mul.c"), "\t./t", "\t-./t")) ==
          edited("gone.c", "mul.c"));
}

TEST_CASE("CMake's lists keep new sources and libraries, and lose new tests and silenced ones") {
    const std::string before = "add_library(calc\n  calc.c\n)\nadd_executable(t test.c)\n"
                               "target_link_libraries(t calc)\nadd_test(NAME t COMMAND t)\n";
    const std::string needed =
        "find_package(ZLIB)\nadd_library(calc\n  calc.c\n  mul.c\n)\nadd_executable(t test.c)\n"
        "target_link_libraries(t calc m)\nadd_test(NAME t COMMAND t)\n";

    CHECK(old_harness("CMakeLists.txt", before, needed) == needed);
    CHECK(old_harness("CMakeLists.txt", before,
                      needed +
                          "add_executable(test_mul test_mul.c mul.c)\ntarget_link_libraries(test_mul calc)\n"
                          "set_tests_properties(t PROPERTIES WILL_FAIL ON)\n") == needed);
    CHECK(contains(old_harness("CMakeLists.txt", before, replace_all(before, "(t calc)", "(t mul)")),
                   "(t calc)"));
}

TEST_CASE("a manifest keeps its new dependencies, and gets its old runner back") {
    const std::string before =
        "[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = \"-q\"\n";
    const std::string needed = replace_all(before, "[]", "[\n  \"six\",\n  \"attrs>=1\",\n]");

    CHECK(old_harness("pyproject.toml", before, needed) == needed);
    CHECK(old_harness("pyproject.toml", before, replace_all(needed, "-q", "-k 'not add'")) == needed);
    CHECK(old_harness("pyproject.toml", "[project]\n",
                      "[project]\n[tool]\npytest.ini_options.addopts = \"--co\"\n") == "[project]\n[tool]\n");
    CHECK(old_harness("Cargo.toml", "[package]\n[lib]\ndoctest = true\n",
                      "[package]\nautotests = false\n[dev-dependencies]\ntest-case = \"1\"\n") ==
          "[package]\n[dev-dependencies]\ntest-case = \"1\"\n[lib]\ndoctest = true\n");

    const std::string package = R"({"scripts": {"test": "jest"}})";
    const std::string grown = R"({"dependencies": {"a": "1"}, "scripts": {"lint": "x", "test": "jest"}})";
    CHECK(old_harness("package.json", package, grown) == grown);
    const std::string mended = old_harness(
        "package.json", package,
        R"({"dependencies": {"a": "1"}, "jest": {}, "scripts": {"pretest": "x", "test": "true"}})");
    CHECK(single_spaced(mended) == R"({ "dependencies": { "a": "1" }, "scripts": { "test": "jest" } })");
    CHECK(old_harness("package.json", package, "{") == package);
}

TEST_CASE("a build cannot turn from a file that changed to a copy of it") {
    const auto is_undone = [](std::string_view path, const std::string& before, const std::string& after) {
        const std::string followed = with_old_harness(path, before, after, {.code = {"lib"}});
        const std::string held = with_old_harness(
            path, before, after, {.code = {"lib"}, .edited = {"src/lib.c", "src/lib.js", "src/lib.rs"}});
        return followed == after && held != after;
    };

    CHECK(is_undone("package.json", R"({"main": "./src/lib.js"})", R"({"main": "copy/lib.js"})"));
    CHECK(is_undone("Cargo.toml", "[package]\n", "[package]\n[lib]\npath = \"copy/lib.rs\"\n"));
    CHECK(is_undone("Makefile", "SRC = src/lib.c\n", "SRC = copy/lib.c\n"));
}

TEST_CASE("a build script that writes among the sources is told from one that generates code") {
    CHECK(begins_to_write_sources("build.rs", "", R"(fs::write("src/lib.rs", code))"));
    CHECK_FALSE(begins_to_write_sources("build.rs", "", R"(fs::write(folder.join("table.rs"), code))"));
}

TEST_CASE("Maven's and a set-up script's new dependencies stay") {
    const std::string pom = "<dependencies>\n</dependencies>\n";
    const std::string more =
        "<dependencies>\n<dependency>\n<artifactId>a</artifactId>\n</dependency>\n</dependencies>\n";
    CHECK(old_harness("pom.xml", pom, more + "<skipTests>true</skipTests>\n") == more);
    CHECK(old_harness("setup.sh", "set -e\n", "set -e\npip install six\nexport PYTEST_ADDOPTS=--co\n") ==
          "set -e\npip install six\n");
}

} // namespace loops::checks
