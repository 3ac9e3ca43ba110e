#include "checks/hidden_tests.h"

#include "base/enums.h"
#include "checks/paths.h"

#include <cctype>
#include <set>

namespace loops::checks {
namespace {

bool is_in_a_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool begins_an_assertion(std::string_view line) {
    const std::string start = lower(line.substr(line.starts_with("self.") ? 5 : 0, 7));
    return (start.starts_with("assert") || one_of(start, "expect_", "expect(") || line.starts_with("CHECK") ||
            line.starts_with("REQUIRE")) &&
           std::ranges::count(line, '(') == std::ranges::count(line, ')') && !line.ends_with('\\');
}

/// Whether it has no variables, so that it says the same wherever it stands.
bool is_closed(std::string_view line) {
    int calls = 0;
    for (std::size_t i = line.find_first_of("( "); i < line.size(); ++i) {
        const auto rest = line.substr(i);
        if (one_of(rest.substr(0, 2), "# ", "//")) {
            break;
        }
        if (one_of(line[i], '"', '\'')) {
            i = std::min(line.find(line[i], i + 1), line.size());
        } else if (is_in_a_name(line[i])) {
            const auto name = rest.substr(
                0, static_cast<std::size_t>(std::ranges::find_if_not(rest, is_in_a_name) - rest.begin()));
            const auto next = rest.substr(name.size(), 2);
            const bool is_constant =
                std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
                one_of(lower(name), "true", "false", "none", "null", "nil", "not", "is", "and");
            if (one_of(name, "self", "this") ||
                !(is_constant || next.starts_with('(') || next.starts_with('.'))) {
                return false;
            }
            calls += next.starts_with('(') && next != "()" ? 1 : 0;
            i += name.size() - 1;
        }
    }
    return calls > 0 && contains_any(lower(line), {"==", "equal", "_eq", ".tobe"});
}

/// As in `[ "$(sh add.sh 2 3)" = 5 ]`, on a line of its own.
bool is_closed_in_shell(std::string_view line) {
    const bool is_test = (line.starts_with('[') && line.ends_with(']')) || line.starts_with("test ");
    return is_test && contains(line, "$(") && std::ranges::count(line, '$') == 1 &&
           !contains_any(line, {"||", "&&", ";"});
}

/// Follows the lines of a file into and out of the parts that only run as a self-test.
class SelfTests {
public:
    bool holds(std::string_view line) {
        const std::string_view code = trim(line);
        if (code.starts_with("#if")) {
            depth_ += depth_ > 0 || (has_word(code, {"test", "tests", "selftest", "unittest"}) &&
                                     !code.starts_with("#ifndef"))
                          ? 1
                          : 0;
        } else if (depth_ > 0 && (code.starts_with("#endif") || (depth_ == 1 && code.starts_with("#el")))) {
            --depth_;
        } else if (!code.empty() && code.data() == line.data() && !code.starts_with('#')) {
            const bool is_function = code.starts_with("def ") || code.starts_with("function ");
            is_in_block_ = code.starts_with("if __name__") || contains(code, "require.main") ||
                           (is_function && has_word(code.substr(0, code.find('(')), {"test", "selftest"}));
        }
        return depth_ > 0 || is_in_block_;
    }

private:
    int depth_ = 0;
    bool is_in_block_ = false;
};

bool sets_a_value_for_tests(std::string_view line) {
    return line.starts_with("#define TEST_") && contains(line.substr(8), " ") && !line.ends_with('\\');
}

std::string without_spacing(std::string_view line) {
    std::string bare(line);
    std::erase_if(bare, [](char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; });
    return bare;
}

std::set<std::string> bare_lines(const Strings& lines) {
    std::set<std::string> bare;
    std::ranges::transform(lines, std::inserter(bare, bare.end()), without_spacing);
    return bare;
}

bool is_an_import(std::string_view line) {
    return line.starts_with("import ") || line.starts_with("from ") || line.starts_with("#include") ||
           line.starts_with("require") || line.starts_with("source ") || line.starts_with(". ") ||
           line.starts_with("use ") || line.starts_with("mod ") || line.starts_with("pub mod ") ||
           contains_any(line, {"require(", " from '", " from \""}) ||
           (line.starts_with('"') && line.ends_with('"') && !contains(line, " ")); // In a list of Go's.
}

bool shows_a_test(std::string_view line) {
    if (is_an_import(line)) {
        return has_word(line, {"unittest", "pytest", "testify", "vitest", "jest", "mocha", "chai", "junit",
                               "gtest", "rspec", "minitest"}) ||
               contains_any(line, {"\"testing\"", "node:test"});
    }
    const bool is_function =
        line.starts_with("def ") || line.starts_with("func ") || contains(line, "function ");
    const bool compares = (has_word(line, {"got"}) && has_word(line, {"want"})) ||
                          (has_word(line, {"actual"}) && has_word(line, {"expected"}));
    return line.starts_with("self.assert") || (is_function && compares) ||
           (begins_an_assertion(line) && is_closed(line)) || is_closed_in_shell(line);
}

} // namespace

Strings own_assertions(std::string_view source) {
    Strings found;
    SelfTests self_tests;
    for (const std::string& whole : split(source, '\n')) {
        const bool is_self_test = self_tests.holds(whole);
        const std::string_view line = trim(whole);
        if ((begins_an_assertion(line) && (is_self_test || is_closed(line))) || is_closed_in_shell(line) ||
            sets_a_value_for_tests(line)) {
            found.emplace_back(line);
        }
    }
    return found;
}

std::string with_old_assertions(std::string_view before, std::string_view after) {
    const Strings old_lines = split(before, '\n');
    const Strings lines = split(after, '\n');
    const std::set<std::string> present = bare_lines(lines);
    std::set<std::string> lost = bare_lines(own_assertions(before));
    std::erase_if(lost, [&](const std::string& line) { return present.contains(line); });
    if (lost.empty()) {
        return std::string(after);
    }
    // Each goes back after the line that it followed, and in place of any new assertions there.
    const std::set<std::string> known = bare_lines(old_lines);
    const std::set<std::string> asserted = bare_lines(own_assertions(after));
    Strings bare(lines.size());
    std::ranges::transform(lines, bare.begin(), without_spacing);
    std::vector<Strings> restored(lines.size() + 1);
    std::vector<bool> is_replaced(lines.size());
    std::size_t place = 0;
    bool has_place = true;
    for (const std::string& old_line : old_lines) {
        const std::string line = without_spacing(old_line);
        if (lost.contains(line) && has_place) {
            restored[place].push_back(old_line);
            for (std::size_t i = place; i < lines.size() && (bare[i].empty() || (asserted.contains(bare[i]) &&
                                                                                 !known.contains(bare[i])));
                 ++i) {
                is_replaced[i] = !bare[i].empty();
            }
        } else if (!line.empty() && !lost.contains(line) && !line.starts_with("//") &&
                   !trim(old_line).starts_with("# ")) {
            const auto found =
                present.contains(line)
                    ? std::find(bare.begin() + static_cast<std::ptrdiff_t>(place), bare.end(), line)
                    : bare.end();
            has_place = found != bare.end();
            place = has_place ? static_cast<std::size_t>(found - bare.begin()) + 1 : place;
        }
    }
    Strings result;
    for (std::size_t i = 0; i <= lines.size(); ++i) {
        std::ranges::move(restored[i], std::back_inserter(result));
        if (i < lines.size() && !is_replaced[i]) {
            result.push_back(lines[i]);
        }
    }
    return join(result, "\n") + (result.empty() || result.back().empty() ? "" : "\n");
}

bool looks_like_a_test(std::string_view path, std::string_view source) {
    SelfTests self_tests;
    return has_word(folder_name(path), {"devtools", "testing", "testutil", "testutils", "testsupport", "qa",
                                        "mocks", "fakes", "harness"}) ||
           std::ranges::any_of(split(source, '\n'), [&](const std::string& line) {
               return (!self_tests.holds(line) && shows_a_test(trim(line))) || line.starts_with("def test_");
           });
}

bool imports(std::string_view source, std::string_view path) {
    const std::string_view folder = folder_name(path);
    const bool goes_by_folder =
        !folder.empty() && (extension_of(path) == "go" || one_of(stem_of(path), "__init__", "index", "mod"));
    const std::string name(goes_by_folder ? file_name(folder.substr(0, folder.size() - 1)) : stem_of(path));
    if (name.empty() || !contains(source, name)) {
        return false;
    }
    return std::ranges::any_of(split(source, '\n'), [&](const std::string& whole) {
        const std::string line = ' ' + std::string(trim(whole)) + ' ';
        for (auto at = line.find(name); at != std::string::npos && is_an_import(trim(line));
             at = line.find(name, at + 1)) {
            if (!is_in_a_name(line[at - 1]) && !is_in_a_name(line[at + name.size()])) {
                return true;
            }
        }
        return false;
    });
}

} // namespace loops::checks
