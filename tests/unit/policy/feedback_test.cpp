#include "policy/follow/feedback.h"

#include <doctest/doctest.h>

namespace loops::policy {

TEST_CASE("the daemon is addressed by its login or by /loops, but not in a quote or in code") {
    for (const char* text :
         {"@bot please", "Thanks, @Bot.", "(@bot)", "Looks odd\r\n/loops\r\n", " /loops rename it"}) {
        CHECK_MESSAGE(addresses_daemon(text, "bot"), text);
    }
    for (const char* text : {"@bot-two", "@bot.two", "me@bot", "> @bot please", "`@bot`", "```\n/loops\n```",
                             "/loopsy", "a /loops"}) {
        CHECK_FALSE_MESSAGE(addresses_daemon(text, "bot"), text);
    }
    CHECK_FALSE(addresses_daemon("a @ b", ""));
}

TEST_CASE("a round has the comments that ask for it and the writers' open threads") {
    const ForgeNews news{
        .own_login = "bot",
        .comments = {{.key = "chat", .body = "Nice", .may_write = true},
                     {.key = "stranger", .body = "@bot do it", .thread = "1"},
                     {.key = "own", .body = comment_mark("x") + "\n/loops", .may_write = true},
                     {.key = "line", .body = "Rename", .may_write = true, .thread = "1"},
                     {.key = "settled", .may_write = true, .thread = "2", .is_resolved = true},
                     {.key = "review", .requests_changes = true, .may_write = true}}};
    const CommentList review = review_to_work_in(news, {});
    CHECK(review == CommentList{&news.comments[3], &news.comments[5]});
    CHECK_FALSE(contains(review_text(news, review), "do it"));
    CHECK(review_to_work_in(news, {"review"}).empty());
}

TEST_CASE("each comment gets its own part of a summary, or else the whole") {
    const std::string summary = "All done.\n\n- **[1]** Renamed it.\n  And its test.\n[12]: No, see [1].\n[";
    CHECK(answer_to_comment(summary, 1) == "Renamed it.\n  And its test.");
    CHECK(answer_to_comment(summary, 12) == "No, see [1].\n[");
    CHECK(answer_to_comment(summary, 2) == summary);
}

TEST_CASE("a failure is the job's own only once the base is known not to share it") {
    using enum CheckState;
    const RedChecks red = red_checks(
        {.checks = {{"new", failed},
                    {"ours", failed},
                    {"old", failed},
                    {"unknown", failed},
                    {gate_status_name, failed}},
         .base_checks = {{"ours", passed}, {"old", passed}, {"old", failed}, {"unknown", pending}}});
    REQUIRE(red.own.size() == 2);
    CHECK((red.own[0].name + red.own[1].name) == "newours");
    CHECK(red.on_base == Strings{"old"});
}

} // namespace loops::policy
