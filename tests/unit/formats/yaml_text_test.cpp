#include "base/json.h"
#include "formats/node.h"
#include "formats/yaml_text.h"

#include <doctest/doctest.h>

namespace loops::formats {
namespace {

Result<std::string> with_entry(const std::string& text, const char* entry = R"({"verify": "make test"})") {
    return with_yaml_changes(text, {{"repos", {{"/a", Json::parse(entry)}}}});
}

} // namespace

TEST_CASE("a new entry goes where a person would put it") {
    const std::string entry = "  /a:\n    verify: make test\n";
    CHECK(*with_entry("") == "repos:\n" + entry);
    CHECK(*with_entry("# repos: {}\nweb: off") == "# repos: {}\nweb: off\nrepos:\n" + entry);
    CHECK(*with_entry("Repos: {}  # Mine.\nweb: off\n") == "Repos:  # Mine.\n" + entry + "web: off\n");
    CHECK(*with_entry("---\nrepos:\n\n# Web.\nweb: off\n...\n") ==
          "---\nrepos:\n" + entry + "\n# Web.\nweb: off\n...\n");
    CHECK(
        *with_entry("repos:\n    /b:\n        setup: |\n            # x\n\n# End.\n") ==
        "repos:\n    /b:\n        setup: |\n            # x\n    /a:\n        verify: make test\n\n# End.\n");
}

TEST_CASE("an entry keeps its other keys and its comments") {
    const char* changes = R"({"verify": "a\nb", "allow": ["x", "y"], "env": {"B": "2"}})";
    CHECK(
        *with_entry("repos:\n  '/a': # Shop.\n    verify: \"old # no\" # Slow.\n    allow:\n    - x # Ours.\n"
                    "    env: {A: 1}\n    questions: assume\n",
                    changes) ==
        "repos:\n  '/a': # Shop.\n    verify: |- # Slow.\n      a\n      b\n    allow:\n    - x # Ours.\n"
        "    - \"y\"\n    env:\n      A: 1\n      B: 2\n    questions: assume\n");
    CHECK(*with_entry("repos: {\n  /a: {proof: off}, # Why.\n}\n") ==
          "# Why.\nrepos:\n  /a:\n    proof: off\n    verify: make test\n");
    CHECK(*with_entry("repos: {/a: {verify: make test}}\n") == "repos: {/a: {verify: make test}}\n");
}

TEST_CASE("line ends and a byte order mark stay") {
    CHECK(*with_entry("\uFEFFrepos:\r\n  /a:\r\n    verify: x # Old.\r\n    setup: y") ==
          "\uFEFFrepos:\r\n  /a:\r\n    verify: make test # Old.\r\n    setup: y\r\n");
}

TEST_CASE("what an anchor shares is not changed") {
    const std::string shared = "_all: &all\n  verify: old\nrepos:\n  /a:\n    <<: *all\n";
    CHECK(*with_entry(shared) == shared + "    verify: make test\n");
    CHECK(contains(with_entry("repos:\n  /a: &a\n    verify: x\n  /b: *a\n").error().message(), "anchor"));
    CHECK(contains(with_entry("{\"web\": \"off\"}").error().message(), "braces"));
}

TEST_CASE("any text is read back as it was") {
    for (const char* text : {"", "null", "a: b", "! x", "a #b", " a\nb", "a\n\n  b\n# c", "a\n", "x\x1b",
                             "- a", "a:", "*a", "\"", "é", "a\n\tb", "~"}) {
        CHECK(yaml_tree(join(yaml_lines("key", text), "\n")).items.at(0).text == text);
    }
}

} // namespace loops::formats
