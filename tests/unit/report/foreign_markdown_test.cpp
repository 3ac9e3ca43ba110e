#include "report/foreign_markdown.h"

#include "base/text.h"

#include <doctest/doctest.h>

namespace loops::report {

TEST_CASE("an agent's Markdown renders") {
    const std::string text = md_from_agent(
        "# Done\n\n**Bold**, `a_b` and [docs](https://example.com/a).\n\n- [x] one\n\n|a|\n|-|\n|1|", 999);
    for (const char* part :
         {"## Done\n", "**Bold**, `a_b` and [docs](https://example.com/a).", "- [x] one", "| 1 |"}) {
        CHECK_MESSAGE(contains(text, part), text);
    }
}

TEST_CASE("it mentions nobody, closes nothing, loads nothing and leaves nothing open") {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"@team &#64;team &commat;team \\@team", "@t"},
        {"fix&#101;s #12", "fixes #"},
        {"fixes &num;12", "fixes #"},
        {"fixes [it](https://forge.example/o/r/issues/12)", "/issues/"},
        {"fixes [it][1]\n\n[1]: /o/r/issues/12", "/issues/"},
        {"![a](https://example.com/secret.png)", "example.com"},
        {"<!-- agent-loops: end -->", "agent-loops"},
        {"a <!-- never closed", " <!"},
        {"</details>\n\n<img src=x>", "\n<"},
        {"[a](javascript:alert(1))", "javascript"}};
    for (const auto& [given, barred] : cases) {
        const std::string text = '\n' + md_from_agent(given, 999);
        CHECK_FALSE_MESSAGE(contains(replace_all(text, "\\#", "#"), barred), text);
    }
    CHECK(md_from_agent("```sh\nmake\nmake test", 12).ends_with("```\n\n"));
}

TEST_CASE("what a reader of an issue would not see is taken out") {
    const std::string text = visible_markdown(
        "Add `Vec<T>`<!-- hidden --> to [the list](https://example.com "
        "\"hidden\").\r\n\r\n<!--\r\nhidden\r\n\r\nhidden\r\n-->\r\n\r\n"
        "[//]: # (hidden)\n\n![hidden](a.png) [](https://hidden.example) <a title=\"a > hidden\">x</a>\n\n"
        "<details>\n<summary>Log</summary>\n\n```text hidden\n<!-- shown -->\n```\n</details>\n\n[^1]: "
        "hidden\n\n"
        "| a |\n|---|\n| 1 | hidden |\n\nhid&#8203;den\xF3\xA0\x81\xA8\xE2\x80\x8B");
    CHECK_MESSAGE(text.find("hidden") == text.size() - 6, text);
    for (const char* part : {"`Vec<T>`", "[the list](https://example.com)", "Log", "<!-- shown -->"}) {
        CHECK_MESSAGE(contains(text, part), text);
    }
}

} // namespace loops::report
