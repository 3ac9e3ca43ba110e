#include "report/test_warnings.h"

#include "base/enums.h"

#include <cctype>

namespace loops::report {
namespace {

constexpr auto test_paths =
    names("test/", "tests/", "spec/", "__tests__/", "test_*", "*_test.*", "*_tests.*", "*.test.*", "*.spec.*",
          "*_spec.*", "*Test.*", "*Tests.*", "test.*", "tests.*", "conftest.py", "*.bats");

// What a line that declares a test begins with. The last ones may stand in any source file.
constexpr auto test_openings =
    names("def test", "async def test", "func Test", "it(", "test(", "it.", "test.each", "test.skip",
          "test.only", "xit(", "xtest(", "fit(", "it \"", "it '", "xit ", "test \"", "TEST(", "TEST_F(",
          "TEST_P(", "TEST_CASE", "SCENARIO(", "@Test", "@test ", "[Fact", "[Test]", "public function test");
constexpr auto inline_test_openings = names("#[test]", "#[tokio::test");

constexpr auto skip_marks =
    names("pytest.mark.skip", "pytest.mark.xfail", "pytest.skip(", "pytest.xfail(", "unittest.skip", "@skip",
          "skipTest(", "it.skip", "test.skip", "describe.skip", "this.skip(", "xit(", "xit ", "xtest(",
          "xdescribe", "t.Skip", "@Disabled", "@Ignore", "GTEST_SKIP", "DISABLED_", "doctest::skip",
          "markTestSkipped", "[Ignore");
constexpr auto inline_skip_marks = names("#[ignore");
constexpr auto focus_marks = names("it.only", "test.only", "describe.only", "fdescribe(");

bool opens_with(std::string_view line, const auto& openings) {
    return std::ranges::any_of(openings, [&](std::string_view word) { return line.starts_with(word); });
}

/// Whether one of `marks` begins a word of the line: "exit(" does not hold "xit(".
bool holds_mark(std::string_view line, const auto& marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) {
        const auto at = line.find(mark);
        return at != std::string_view::npos &&
               (at == 0 || std::isalnum(static_cast<unsigned char>(line[at - 1])) == 0);
    });
}

bool is_test_path(std::string_view path) {
    return std::ranges::any_of(test_paths,
                               [&](std::string_view pattern) { return path_matches(pattern, path); });
}

/// What a patch does to one file. The counts are added lines less removed ones.
struct PatchedFile {
    std::string path;
    std::string renamed_from;
    bool holds_tests = false;
    bool deleted = false;
    bool in_hunks = false;
    int tests = 0;
    int skips = 0;
    int focuses = 0;

    void read_heading(std::string_view line) {
        deleted = deleted || line.starts_with("deleted file mode");
        if (line.starts_with("rename from ")) {
            renamed_from = line.substr(12);
        }
        in_hunks = line.starts_with("@@");
    }

    void read_change(std::string_view line) {
        if (!line.starts_with('+') && !line.starts_with('-')) {
            return;
        }
        const int sign = line[0] == '+' ? 1 : -1;
        const std::string_view code = trim(line.substr(1));
        tests += opens_with(code, inline_test_openings) || (holds_tests && opens_with(code, test_openings))
                     ? sign
                     : 0;
        skips +=
            opens_with(code, inline_skip_marks) || (holds_tests && holds_mark(code, skip_marks)) ? sign : 0;
        focuses += holds_tests && holds_mark(code, focus_marks) ? sign : 0;
    }
};

/// The new path in `diff --git a/OLD b/NEW`, where git may have put each in quotes.
std::string path_in_heading(std::string_view line) {
    if (line.ends_with('"')) {
        line.remove_suffix(1);
        return std::string(line.substr(std::min(line.rfind(" \"b/") + 4, line.size())));
    }
    return std::string(line.substr(std::min(line.rfind(" b/") + 3, line.size())));
}

void add_warnings(std::vector<TestWarning>& warnings, const PatchedFile& file) {
    if (file.deleted && file.holds_tests) {
        warnings.push_back({file.path, "this test file was deleted"});
    } else if (file.tests < 0) {
        warnings.push_back({file.path, count_of(static_cast<std::size_t>(-file.tests), "test") + " removed"});
    }
    if (is_test_path(file.renamed_from) && !file.holds_tests) {
        warnings.push_back({file.renamed_from, "renamed to " + file.path + ", where it may no longer run"});
    }
    if (file.skips > 0) {
        warnings.push_back({file.path, count_of(static_cast<std::size_t>(file.skips), "skip") + " added"});
    }
    if (file.focuses > 0) {
        warnings.push_back({file.path, "a test is singled out, so the others may not run"});
    }
}

} // namespace

std::vector<TestWarning> test_warnings(std::string_view patch) {
    std::vector<TestWarning> warnings;
    PatchedFile file;
    while (!patch.empty()) {
        const std::string_view line = patch.substr(0, patch.find('\n'));
        patch.remove_prefix(std::min(line.size() + 1, patch.size()));
        if (line.starts_with("diff --git ")) {
            add_warnings(warnings, file);
            file = {.path = path_in_heading(line)};
            file.holds_tests = is_test_path(file.path);
        } else if (file.in_hunks) {
            file.read_change(line);
        } else {
            file.read_heading(line);
        }
    }
    add_warnings(warnings, file);
    return warnings;
}

} // namespace loops::report
