#include "base/file_text.h"
#include "base/text.h"
#include "guest/agent/editing.h"
#include "llm/chat_lines.h"

#include <doctest/doctest.h>
#include <random>

namespace loops::guest::agent {
namespace {

TEST_CASE("an edit needs one exact match, and says what it found instead") {
    const auto fault = [](const char* text, const Edit& edit) {
        return apply_edit(text, edit).error().message();
    };
    CHECK(apply_edit("a\nb\nc", {"b", "x\ny"})->text == "a\nx\ny\nc");
    CHECK(apply_edit("a a\na", {"a", "aa", true})->text == "aa aa\naa");
    CHECK(contains(fault("a\nb\na\n", {"a", "x"}), "2 times, first on lines 1, 3"));
    CHECK(contains(fault("aaa", {"aa", "x"}), "2 times"));
    CHECK(
        contains(fault("x\n\tif a:\n\t\tb\n", {"  if a:\n    b", "y"}), "only in white space:\n2\t\tif a:"));
    CHECK(contains(fault("x\nif a:\n  c\n", {"if a:\n  b", "y"}), "closest place is:\n2\tif a:\n3\t  c"));
    CHECK(contains(fault("a", {"\n", "y"}), "not in the file"));
    CHECK(contains(fault("a", {"", "y"}), "empty"));
}

TEST_CASE("an edit keeps each line's ending") {
    CHECK(apply_edit("a\nb\r\nc\n", {"b", "1\n2"})->text == "a\n1\r\n2\r\nc\n");
    std::mt19937 random(7);
    const auto some_lines = [&] {
        std::string text;
        for (auto size = random() % 8; size > 0; --size) {
            text += "ab\n"[random() % 3];
        }
        return text;
    };
    const auto crlf = [](const std::string& text) { return replace_all(text, "\n", "\r\n"); };
    for (int round = 0; round < 500; ++round) {
        const Edit edit{some_lines() + "X" + some_lines(), some_lines()};
        const std::string text = "first\n" + some_lines() + edit.old_text + some_lines();
        CHECK(apply_edit(crlf(text), edit)->text == crlf(apply_edit(text, edit)->text));
    }
}

TEST_CASE("an edit forgives line numbers and unseen blanks, but not a doubt") {
    CHECK(apply_edit("a\nb\n", {"1\ta\n2\tb", "1\tx\n2\tb"})->text == "x\nb\n");
    CHECK(apply_edit("a \nb\t\nc\n", {"a\nb\n", "x\n"})->text == "x\nc\n");
    CHECK(!apply_edit("a \nb\na\t\nb\n", {"a\nb", "x"}));
}

TEST_CASE("any file comes back as it was, and a new character takes the file's encoding") {
    std::mt19937 random(11);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes = Strings{"", "\xFF\xFE", "\xFE\xFF", "\xEF\xBB\xBF"}.at(random() % 4);
        for (auto size = random() % 7; size > 0; --size) {
            bytes += "a\n\xC3\xA9\xD8\xDC\xFF\xFE\xEF\xBB\xBF"[random() % 12];
        }
        CHECK(encode_file(decode_file(bytes)).value() == bytes);
    }
    CHECK(decode_file("caf\xE9").text == "café");
    CHECK(encode_file({"é", Encoding::utf16_big}).value() == std::string("\xFE\xFF\0\xE9", 4));
    CHECK(!encode_file({"€", Encoding::latin1}));
}

using llm::numbered_lines;

TEST_CASE("reading gives a range of numbered lines, and says where to go on") {
    CHECK(*numbered_lines("a\r\nb", {}, 100) == "1\ta\n2\tb\n");
    CHECK(*numbered_lines("a\nb\nc\nd\n", {2, 1}, 100) == "2\tb\n[the file goes on from line 3 to 4]");
    CHECK(numbered_lines(std::string(1'000'000, 'x'), {}, 100)->size() < 200);
    CHECK(contains(numbered_lines("a\n", {2, 1}, 100).error().message(), "only 1 line"));
    CHECK(contains(numbered_lines(std::string("a\0b", 3), {}, 100).error().message(), "binary"));
}

} // namespace
} // namespace loops::guest::agent
