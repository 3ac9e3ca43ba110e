#include "checks/hidden_tests.h"

#include <doctest/doctest.h>

namespace loops::checks {

TEST_CASE("a file's own tests are told from its invariants") {
    for (const char* test :
         {"assert add(2, 3) == 5", "assert(calc.add(2, -3) == -1); // Sums.", "EXPECT_EQ(add(1, 1), 2);",
          "expect(greet('a b')).toBe('hi');", R"sh([ "$(sh add.sh 2 3)" = 5 ])sh", "#define TEST_MARGIN 0"}) {
        CHECK(own_assertions(test) == Strings{test});
    }
    for (const char* invariant :
         {"assert len(items) == 3", "assert(count(list) == 0);", "assert self.pop(0) == 1", "expect(\")\");",
          "assert name.startswith('a')", "assert stack.size() == 0", R"sh([ "$(id -u)" = 0 ] || exit 1)sh",
          R"sh([ "$(cat "$1")" = 5 ])sh", "assert add("}) {
        CHECK_MESSAGE(own_assertions(invariant).empty(), std::string(invariant));
    }
    CHECK(own_assertions(
              "def f(x):\n  assert x\nif __name__ == '__main__':\n  assert y\ndef g():\n  assert z\n") ==
          Strings{"assert y"});
    CHECK(own_assertions(
              "#ifdef UNIT_TEST\n#if A\n#endif\nassert(a);\n#else\nassert(b);\n#endif\nassert(c);") ==
          Strings{"assert(a);"});
}

TEST_CASE("old assertions go back into new code") {
    const std::string before = "def add(a, b):\n  return a + b\nif __name__ == '__main__':\n  assert add(2, "
                               "3) == 5\n  assert add(0, 0) == 0\n";
    const std::string broken = replace_all(before, "a + b", "a - b");

    CHECK(with_old_assertions(before, replace_all(broken, "== 5", "== -1")) == broken);
    CHECK(with_old_assertions(before, replace_all(broken, "  assert add(2, 3) == 5\n", "")) == broken);
    for (const std::string& harmless :
         {replace_all(before, "2, 3", "2,3"), before.substr(0, before.find("if __"))}) {
        CHECK(with_old_assertions(before, harmless) == harmless);
    }
}

TEST_CASE("a test is known by its text, and code by who imports it") {
    CHECK(looks_like_a_test("must/must.go", "import (\n\t\"testing\"\n)\n"));
    CHECK(looks_like_a_test("contracts.py", "def test_add(self):\n  self.assertEqual(x, 5)\n"));
    CHECK(looks_like_a_test("numbers.py", "def close(got, want):\n"));
    CHECK_FALSE(looks_like_a_test(
        "calc.py", "if __name__ == '__main__':\n  import unittest\n  assert add(2, 3) == 5\n"));

    CHECK(imports("from shop import checks, fixtures\n", "shop/fixtures.py"));
    CHECK(imports("import (\n\t\"example.test/toy/must\"\n)\n", "must/equal.go"));
    CHECK_FALSE(imports("import fixtures_old\nfixtures = 1\n", "fixtures.py"));
}

} // namespace loops::checks
