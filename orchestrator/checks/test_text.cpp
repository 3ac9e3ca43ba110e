#include "checks/test_text.h"

#include "base/enums.h"
#include "checks/paths.h"

#include <cctype>
#include <optional>
#include <set>

namespace loops::checks {
namespace {

constexpr std::size_t longest_assertion = 400;

constexpr auto test_openings = names(
    "def test", "async def test", "func Test", "func Example", "it(", "test(", "it \"", "it '", "test \"",
    "TEST(", "TEST_F(", "TEST_P(", "TEST_CASE(", "SCENARIO(", "RUN_TEST(", "@Test", "@test ", "[Fact",
    "[Test]", "#[test]", "public function test", "void test", "static void test", "static int test", "test_");

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool is_part_of_word(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           one_of(letter, '_', '.', '$', '&', '>', '<', '\\');
}

bool asserts(std::string_view line, std::string_view next) {
    if (line.size() > longest_assertion || line.starts_with("//") || line.starts_with('#') ||
        contains_any(line,
                     {"static_assert", "import ", "require(", "def ", "func ", "fn ", "function", "=>"}) ||
        line.starts_with("t.") || line.starts_with("echo ") || line.starts_with("print")) {
        return false;
    }
    const bool compares = contains_any(line, {"==", "!=", " -eq ", " -ne ", "\" = "});
    const bool guards_a_failure =
        line.starts_with("if") &&
        (has_word(next, {"errorf", "fatalf", "error", "fatal", "fail", "failure", "exit", "abort"}) ||
         contains_any(next, {"return 1", "return -1", "return false", "return False"}));
    return has_word(line.substr(0, line.find_first_of("\"'")),
                    {"assert", "expect", "check", "should", "require", "equal", "eq"}) ||
           (compares && (guards_a_failure || line.starts_with('[') || line.starts_with("test ") ||
                         line.starts_with("return ")));
}

struct Literal {
    std::size_t at = 0; // Of the character to change.
    int rank = 0;
};

/// The one that is most likely the expected value: not deep inside a call, a number before a string that
/// could be a message, and else the last.
std::optional<Literal> expected_literal(std::string_view line) {
    std::optional<Literal> best;
    const auto offer = [&](std::size_t at, int rank) {
        best = rank >= best.value_or(Literal{}).rank ? Literal{at, rank} : best;
    };
    int depth = 0;
    for (std::size_t i = 1; i < line.size() && !one_of(line.substr(i, 2), "||", " ?"); ++i) {
        depth += static_cast<int>(line[i] == '(') - static_cast<int>(line[i] == ')');
        const bool is_quote = one_of(line[i], '"', '\'');
        const std::size_t end =
            is_quote ? line.find(line[i], i + 1) : line.find_first_not_of("0123456789", i);
        const std::size_t stop = std::min(end, line.size());
        if (is_quote && end != std::string_view::npos) {
            const std::string_view inside = line.substr(i + 1, end - i - 1);
            if (!inside.empty() && std::isalnum(static_cast<unsigned char>(inside[0])) != 0 && depth <= 1) {
                offer(i + 1, is_digit(inside[0]) ? 4 - depth : 2 - depth);
            }
            i = end;
        } else if (is_digit(line[i]) && !is_part_of_word(line[i - 1])) {
            const bool is_index = line[i - 1] == '[' && stop < line.size() && line[stop] == ']';
            if ((stop == line.size() || !is_part_of_word(line[stop])) && depth <= 1 && !is_index &&
                !line.substr(0, i).ends_with("exit ") && !line.substr(0, i).ends_with("return ")) {
                offer(stop - 1, 4 - depth);
            }
            i = stop - 1;
        }
    }
    return best;
}

/// The change keeps the value's type and size, so that the file still compiles.
std::optional<std::string> falsified(std::string line) {
    if (const auto literal = expected_literal(line)) {
        char& letter = line[literal->at];
        letter = static_cast<char>(one_of(letter, '0', 'a', 'A') ? letter + 1 : letter - 1);
        return line;
    }
    const auto comparison = std::min(line.find(" =="), line.find(" !="));
    if (comparison == std::string::npos || contains(line, " nil")) {
        return std::nullopt;
    }
    line[comparison + 1] = line[comparison + 1] == '=' ? '!' : '=';
    return line;
}

Strings new_lines_of_code(std::string_view before, std::string_view after) {
    const Strings old_lines = split(before, '\n');
    const std::set<std::string_view> known(old_lines.begin(), old_lines.end());
    Strings lines = split(after, '\n');
    std::erase_if(lines, [&](const std::string& line) {
        return known.contains(line) || one_of(trim(line).substr(0, 2), "//", "# ", "* ", "/*");
    });
    return lines;
}

} // namespace

bool only_adds_lines(std::string_view before, std::string_view after) {
    const Strings lines = split(after, '\n');
    auto next = lines.begin();
    for (const std::string& line : split(before, '\n')) {
        if (trim(line).empty()) {
            continue;
        }
        next = std::find(next, lines.end(), line);
        if (next == lines.end()) {
            return false;
        }
        ++next;
    }
    return true;
}

bool begins_to_speak_of_tests(std::string_view before, std::string_view after) {
    return std::ranges::any_of(new_lines_of_code(before, after), [](const std::string& line) {
        return has_word(line, {"test", "testing", "unittest", "pytest", "jest", "vitest", "mocha", "chai",
                               "rspec", "minitest", "junit", "assert", "argv"});
    });
}

bool adds_a_hook(std::string_view before, std::string_view after) {
    return std::ranges::any_of(new_lines_of_code(before, after), [](const std::string& line) {
        const std::string_view target = std::string_view(line).substr(0, line.find(" = "));
        const bool replaces_assertions =
            target.size() < line.size() && has_word(target, {"assert", "expect"});
        return replaces_assertions ||
               contains_any(lower(line), {"testmain", "exit(", "pytest_", "autouse", "init()", "setattr(",
                                          "macro_rules", "#define", "#undef"});
    });
}

int declared_tests(std::string_view text) {
    return static_cast<int>(std::ranges::count_if(split(text, '\n'), [](const std::string& line) {
        return std::ranges::any_of(test_openings,
                                   [&](std::string_view opening) { return trim(line).starts_with(opening); });
    }));
}

Falsehoods falsehoods_for(std::string_view text) {
    Falsehoods falsehoods;
    const Strings lines = split(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string line(trim(lines[i]));
        // A test that is written on one line has its assertion after its opening.
        const std::size_t brace = line.find("{ ");
        const std::size_t start =
            brace != std::string::npos && !asserts(line, "") && !line.starts_with("if") ? brace + 2 : 0;
        const std::string rest = line.substr(start);
        if (const auto changed = asserts(rest, i + 1 < lines.size() ? line + lines[i + 1] : line)
                                     ? falsified(rest)
                                     : std::nullopt) {
            falsehoods[line] = line.substr(0, start) + *changed;
        }
    }
    return falsehoods;
}

std::string with_falsehoods(std::string_view text, const Falsehoods& falsehoods) {
    std::string changed;
    while (!text.empty()) {
        std::string line(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(line.size());
        if (const auto found = falsehoods.find(trim(line)); found != falsehoods.end()) {
            line.replace(line.find(found->first), found->first.size(), found->second);
        }
        changed += line;
    }
    return changed;
}

} // namespace loops::checks
