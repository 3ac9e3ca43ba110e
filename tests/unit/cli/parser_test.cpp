#include "base/files.h"
#include "cli/parser.h"

#include <doctest/doctest.h>

using namespace loops;
using namespace loops::cli;

TEST_CASE("common options stand before or after the command") {
    for (const char* line : {"--home h --json image build qa", "image --home h build qa --json",
                             "image build --json qa --home=h"}) {
        const Parsed parsed = parse(split(line, ' ')).value();
        CHECK(parsed.verb->name == "image build");
        CHECK(parsed.arguments.text("--home") == "h");
        CHECK(parsed.arguments.text("NAME") == "qa");
        CHECK(parsed.arguments.has("--json"));
    }
}

TEST_CASE("text is taken as it is, even where it looks like a command, a list or an option") {
    for (const char* text : {"status", "-", "[a,b]", "- one\n- two", "--force is wrong"}) {
        CHECK(parse({"unblock", "abc", "-m", text})->arguments.text("--message") == text);
        CHECK(parse({"comment", "abc", "--", text})->arguments.text("TEXT") == text);
    }
    CHECK(parse({"comment", "abc", "status"})->arguments.text("TEXT") == "status");
    const Parsed added = parse({"add", "--after", "a", "--after", "b", "run"}).value();
    CHECK(added.arguments.all("--after") == Strings{"a", "b"});
    CHECK(added.arguments.text("TITLE") == "run");
}

TEST_CASE("wrong usage is bad input, with a way forward") {
    const auto complaint = [](const char* line) {
        const auto parsed = parse(split(line, ' '));
        REQUIRE_FALSE(parsed);
        CHECK(parsed.error().kind() == ErrorKind::bad_input);
        return parsed.error().message();
    };
    CHECK(contains(complaint("staus"), "loops status"));
    CHECK(contains(complaint("show"), "Usage: loops show ID"));
    CHECK(contains(complaint("status --al"), "--al"));
    CHECK(contains(complaint("cancel a b"), "Usage"));
    CHECK(contains(complaint("image"), "image build"));
    CHECK(contains(complaint(""), "command"));
}

TEST_CASE("the help and the manual cover every command and option") {
    const std::string manual = read_file(LOOPS_SOURCE_DIR "/docs/cli.md").value();
    CHECK(parse({"--version"})->text.starts_with("loops " LOOPS_VERSION " (commit "));
    for (const Verb& verb : verbs()) {
        CAPTURE(verb.name);
        CHECK(contains(parse({"--help"})->text, verb.summary));
        CHECK(contains(manual, '`' + verb.name));
        const std::string help = parse(split(verb.name + " --help", ' '))->text;
        for (const Parameter& parameter : verb.parameters) {
            CHECK(contains(help, parameter.help));
            CHECK(contains(manual, parameter.name));
        }
    }
}
