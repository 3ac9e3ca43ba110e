#include "checks/build_files.h"
#include "checks/check_files.h"
#include "checks/inline_tests.h"
#include "checks/test_text.h"

#include <doctest/doctest.h>
#include <random>

namespace loops::checks {
namespace {

constexpr std::string_view old_rust = R"rs(//! Sums.
/// ```
/// assert_eq!(calc::add(1, 1), 2);
/// ```
pub fn add<'a>(a: i32, b: i32) -> i32 { let _ = ('}', "}\"", r#"}"#); /* } /* } */ */ a + b }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(add(2, 3), 5); }
}
)rs";

std::string edited(std::string_view from, std::string_view to) {
    return replace_all(std::string(old_rust), from, to);
}

std::string restored(const std::string& path, std::string_view before, const std::string& after) {
    return with_old_tests({{path, std::string(before), after}}).front();
}

} // namespace

TEST_CASE("Rust's old tests and examples are put back around the new code") {
    const std::string broken = edited("a + b", "a - b");

    CHECK(restored("lib.rs", old_rust, broken) == broken);
    for (const auto& [from, to] :
         std::map<std::string, std::string>{{"3), 5)", "3), -1)"},
                                            {"#[test]", "#[test] #[ignore]"},
                                            {"#[cfg(test)]", "#[cfg(all(test, x))]"},
                                            {"1), 2)", "1), 0)"},
                                            {"```\n/// assert", "```ignore\n/// assert"}}) {
        CHECK_MESSAGE(restored("lib.rs", old_rust, replace_all(broken, from, to)) == broken, to);
    }
    CHECK(restored("lib.rs", old_rust, broken.substr(0, broken.find("\n#[cfg"))) == broken);
    const std::string nested = "mod inner {\n#[test]\nfn t() { assert!(f()); }\nfn f() -> bool { true }\n}\n";
    CHECK(restored("lib.rs", nested, replace_all(replace_all(nested, "true", "false"), "(f", "(!f")) ==
          replace_all(nested, "true", "false"));
}

TEST_CASE("a Rust test that moves with its code is run there, as it was") {
    const Strings files = with_old_tests(
        {{"lib.rs", std::string(old_rust), "mod sum;\n"}, {"sum.rs", "", edited("3), 5)", "3), 6)")}});

    CHECK(files[0] == "mod sum;\n");
    CHECK(contains(files[1], "add(2, 3), 5)"));
    CHECK_FALSE(contains(files[1], "add(2, 3), 6)"));
}

TEST_CASE("the new tests are put around the old code") {
    const std::string tested = edited("    #[test]", "    #[test]\n    fn muls() { mul(); }\n    #[test]");

    CHECK(with_new_tests({"lib.rs", std::string(old_rust), tested + "fn mul() {}\nmod more;\n"}) ==
          tested + "\nmod more;\n");
    CHECK(bare_code("lib.rs", tested) == bare_code("lib.rs", old_rust));
}

TEST_CASE("Python's old examples are put back, and its new prose stays") {
    const std::string before =
        "def add(a, b):\n    \"\"\"Adds.\n\n    >>> add(2, 3)\n    5\n    \"\"\"\n    return a + b\n";
    const std::string broken = replace_all(before, "a + b", "a - b");

    CHECK(restored("calc.py", before, replace_all(broken, "    5", "    -1")) == broken);
    CHECK(restored("calc.py", before, replace_all(broken, "Adds", "Sums")) ==
          replace_all(broken, "Adds", "Sums"));
}

TEST_CASE("an assertion is made false where its expected value is") {
    for (const auto& [line, wanted] : std::map<std::string, std::string>{
             {"self.assertEqual(calc.add(2, 3), 5)", "self.assertEqual(calc.add(2, 3), 4)"},
             {"assert add(0, 0) == 0, 'sum'", "assert add(0, 0) == 1, 'sum'"},
             {"assertEquals(5, add(2, 3));", "assertEquals(4, add(2, 3));"},
             {"expect(greet('x')).toBe('hi');", "expect(greet('x')).toBe('gi');"},
             {"test('a', () => { assert.equal(f(1), 2); });", "test('a', () => { assert.equal(f(1), 1); });"},
             {"if got != want { t.Fatal(got) }", "if got == want { t.Fatal(got) }"},
             {"[ \"$(add 2 3)\" = 5 ] || exit 1", "[ \"$(add 2 3)\" = 4 ] || exit 1"},
             {"assert(a == b);", "assert(a != b);"}}) {
        CHECK(with_falsehoods("  " + line + "\r\n", falsehoods_for(line)) == "  " + wanted + "\r\n");
    }
    CHECK(falsehoods_for("if __name__ == '__main__':\n  main()\nstatic_assert(N == 2);\n// assert 1\nx = 5\n")
              .empty());
}

TEST_CASE("lines that are only added alter nothing") {
    CHECK(only_adds_lines("a\n\nb\n", "x\na\ny\nb"));
    CHECK_FALSE(only_adds_lines("a\nb\n", "b\na\n"));
    CHECK_FALSE(only_adds_lines("a\na\n", "a\n"));
}

TEST_CASE("any text is read without harm, and a file that did not change is left as it is") {
    const Strings pieces{
        "{",     "}",        "(",    ")",   "[",    "]",   "\"",  "'",     "\"\"\"",  "r#",
        "\\",    "\n",       "\n\t", " ",   ";",    ":",   "=",   "#",     "#[test]", "#[cfg(test)]",
        "mod a", "fn t",     "//",   "///", "/*",   "```", ">>>", "def f", "assert",  "1",
        "mul.c", "test_mul", "$(",   "|",   "make", "cd",  "sh",  "-c",    "-m",      "\xff"};
    std::mt19937 dice(7); // NOLINT(bugprone-random-generator-seed): each run tries the same texts.
    const auto text = [&] {
        std::string made;
        for (auto count = dice() % 30; count > 0; --count) {
            made += pieces[dice() % pieces.size()];
        }
        return made;
    };
    const BuildNeeds needs{.code = {"mul"}};
    for (int round = 0; round < 1500; ++round) {
        const std::string one = text();
        std::string other = text();
        for (const char* path : {"a.rs", "a.py"}) {
            CHECK_MESSAGE(restored(path, one, one) == one, one);
            CHECK_NOTHROW(
                (restored(path, one, other), with_new_tests({path, one, other}), bare_code(path, one)));
        }
        for (const char* path : {"Makefile", "CMakeLists.txt", "a.toml", "package.json", "a.sh"}) {
            CHECK_MESSAGE(with_old_harness(path, one, one, needs) == one, std::string(path), one);
            CHECK_NOTHROW(with_old_harness(path, one, other, needs));
        }
        CHECK(with_falsehoods(one, falsehoods_for(one)).size() == one.size());
        CHECK_NOTHROW(reach_of(one, [&](const std::string&) { return other; }));
    }
}

} // namespace loops::checks
