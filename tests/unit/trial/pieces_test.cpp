#include "trial/code_text.h"
#include "trial/pieces.h"

#include <doctest/doctest.h>

namespace loops::trial {
namespace {

const std::string filler = "f1();\nf2();\nf3();\nf4();\n";

/// The base without each piece in turn.
Strings undone_versions(const FileHistory& file) {
    Strings versions;
    for (const Piece& piece : pieces_of(file)) {
        versions.push_back(undone(piece, file.base));
    }
    return versions;
}

bool behaves_alike(const char* path, const char* one, const char* other) {
    return code_text(path, one) == code_text(path, other);
}

} // namespace

TEST_CASE("changes far apart are pieces of their own, and close ones are one piece") {
    const std::string after = "A();\n" + filler + "B();\nkeep();\nC();\n";
    CHECK(undone_versions({"a.c", "a();\n" + filler + "b();\nkeep();\nc();\n", after, after}) ==
          Strings{"a();\n" + filler + "B();\nkeep();\nC();\n", "A();\n" + filler + "b();\nkeep();\nc();\n"});
}

TEST_CASE("a piece follows its lines to the base, and is left out once they have changed") {
    const FileHistory file{"a.c", "a();\n" + filler + "b();\n", "A();\n" + filler + "B();\n",
                           "x();\ny();\nz();\n" + filler + "B();\nend();\n"};
    REQUIRE(undone_versions(file) == Strings{"x();\ny();\nz();\n" + filler + "b();\nend();\n"});
    CHECK(pieces_of(file).front().lines.begin == 7);
    CHECK(pieces_of({"a.c", "", "a();\nb();\n", "a();\nbetween();\nb();\n"}).empty());
}

TEST_CASE("removed lines go back between their neighbours, if those are still there") {
    CHECK(undone_versions({"a.c", "a;\nb;\nc;\n", "a;\nc;\n", "top;\na;\nc;\n"}) ==
          Strings{"top;\na;\nb;\nc;\n"});
    CHECK(pieces_of({"a.c", "a;\nb;\nc;\n", "a;\nc;\n", "a;\nC;\n"}).empty());
}

TEST_CASE("an old last line with no line end is not joined to what was added later") {
    CHECK(undone_versions({"a.sh", "old", "new\n", "new\nmore\n"}) == Strings{"old\nmore\n"});
}

TEST_CASE("a new file is one piece, unless it holds no code") {
    CHECK(pieces_of({"a.py", std::nullopt, "x = 1\n", "x = 1\n"}).at(0).is_whole_file);
    CHECK(!pieces_of({"a.py", std::nullopt, "x = 1\n", "x = 1\ny = 2\n"}).at(0).is_whole_file);
    CHECK(pieces_of({"a.py", std::nullopt, "# Nothing.\n", "# Nothing.\n"}).empty());
}

TEST_CASE("Rust's inline tests are no piece, and stay when the code beside them is undone") {
    const auto source = [](const std::string& code, const std::string& test) {
        return "fn f() -> i32 { " + code + " }\n#[cfg(test)]\nmod tests { #[test] fn t() { assert_eq!(f(), " +
               test + "); } }\n";
    };
    CHECK(pieces_of({"lib.rs", source("2", "1"), source("2", "2"), source("2", "2")}).empty());
    CHECK(undone_versions({"lib.rs", source("1", "1"), source("2", "2"), source("2", "2")}) ==
          Strings{source("1", "2")});
}

TEST_CASE("comments, docstrings and layout are not code") {
    CHECK(behaves_alike("a.c", "int f(int a,int b); // One.\n",
                        "/* Don't\n * ask. */\nint f(int a,\n  int b);"));
    CHECK(behaves_alike("a.py", "def f():\n    return g(1, 2)\n",
                        "'''Top.'''\ndef f():  # Why.\n    r\"\"\"It's\n    so.\"\"\"\n\n"
                        "    return g(1,\n             2)\r\n"));
    CHECK(behaves_alike("run", "#!/bin/sh\necho a\n", "#!/bin/sh\n# Says a.\n  echo   a # Here.\n"));
    CHECK(behaves_alike("a.lua", "x = 1\n", "--[[ One\nmore ]] x = 1 -- Set.\n"));
}

TEST_CASE("what only looks like a comment or like layout is code") {
    CHECK(!behaves_alike("a.js", "get('http://a')", "get('http://b')"));
    CHECK(!behaves_alike("a.js", "say(\"a b\")", "say(\"a  b\")"));
    CHECK(!behaves_alike("a.js", "x = /\\/*/; a()", "x = /\\/*/; b()"));
    CHECK(!behaves_alike("a.c", "#define A 1\n", "#define A 2\n"));
    CHECK(!behaves_alike("a.py", "x = a // 2\n", "x = a // 3\n"));
    CHECK(!behaves_alike("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"));
    CHECK(!behaves_alike("a.py", "f(\n'''a''')\n", "f(\n'''b''')\n"));
    CHECK(!behaves_alike("a.sh", "echo ${a#b}\n", "echo ${a#c}\n"));
    CHECK(!behaves_alike("a.sh", "a=1\n", "a = 1\n"));
}

TEST_CASE("only the product's source is code, whatever the command") {
    for (const char* command : {"python3 -m pytest", "true"}) {
        const checks::CheckFiles files(command, "", {"probes/"}, [](const auto&) { return std::nullopt; });
        for (const char* path : {"src/a.py", "lib.rs", "bin/tool"}) {
            CHECK_MESSAGE(is_checked_code(files, path, "#!/bin/sh\n"), path);
        }
        for (const char* path : {"tests/a.py", "a_test.go", "conftest.py", "probes/a.py", "Makefile",
                                 "README.md", "docs/conf.py", "Cargo.lock", "package-lock.json",
                                 ".gitlab-ci.yml", ".circleci/run.sh", "ci/deploy.sh", "VERSION"}) {
            CHECK_MESSAGE(!is_checked_code(files, path, "text\n"), path);
        }
    }
}

TEST_CASE("the first pieces cover other files and commits, the newest first") {
    std::vector<Piece> pieces;
    for (const char* name : {"3a", "3a", "3b", "2a", "2c", "1d"}) {
        pieces.push_back({.commit = CommitId(std::string(1, name[0])), .path = std::string(1, name[1])});
    }
    Strings order;
    for (const Piece& piece : spread(pieces)) {
        order.push_back(piece.commit + piece.path);
    }
    CHECK(order == Strings{"3a", "2c", "1d", "3b", "2a", "3a"});
}

} // namespace loops::trial
