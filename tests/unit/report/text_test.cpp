#include "base/secrets.h"
#include "report/diagram.h"
#include "report/markdown.h"
#include "report/test_warnings.h"

#include <doctest/doctest.h>

using namespace loops;
using namespace loops::report;

TEST_CASE("markup in a title stays text, and plain words stay as they are") {
    CHECK(md_text("Add snake_case & POST /register (v2)") == "Add snake_case & POST /register (v2)");
    CHECK(md_text("![x](u) <b> *y* _z_ &lt;") == R"(!\[x\](u) \<b> \*y\* \_z\_ \&lt;)");
    CHECK(md_text("# one\n\x1b[31mtwo") == R"(\# one two)");
    CHECK(md_text("run `make test` now") == "run `make test` now");
    CHECK(md_text("a `<b>` and ```") == R"(a \`\<b>\` and \`\`\`)");
    CHECK(md_code("echo `date`") == "`` echo `date` ``");
    CHECK(md_quote("one\n/merge\n\n---", 100) == "> one  \n> \\/merge\n>\n> \\---\n\n");
    CHECK(md_table({{"A", "B"}, {"é|", "x"}}) == "| A   | B |\n| --- | - |\n| é\\| | x |\n\n");
    CHECK(mermaid_text("a\"] --> <b>`", 99) == "a#34;#93; --#62; #60;b#62;#96;");
}

TEST_CASE("a secret is masked before escaping or cutting can disguise it") {
    remember_secret("key*with*stars");
    CHECK(md_text("key*with*stars") == R"(\[secret\])");
    CHECK(md_quote("key*with*stars", 9) == "> \\[secret\\]\n\n");
}

TEST_CASE("a huge graph is bounded, and keeps the task that is stopped") {
    std::vector<Task> tasks(500);
    std::vector<TaskId> earlier;
    for (Task& task : tasks) {
        task.id = TaskId("n" + std::to_string(earlier.size()));
        task.depends_on = earlier;
        earlier.push_back(task.id);
    }
    tasks.back().phase = phase::Blocked{};
    const std::string diagram = task_diagram(tasks);
    CHECK(diagram.size() < 8000);
    CHECK(contains(diagram, "t_n499[\""));
    CHECK(contains(diagram, "460 tasks not drawn"));
}

TEST_CASE("deleted, removed, skipped and singled-out tests are noticed") {
    const auto warned = [](const std::string& path, const std::string& rest) {
        Strings found;
        const std::string patch = "diff --git a/" + path + " b/" + path + "\n" + rest;
        for (const TestWarning& warning : test_warnings(patch)) {
            CHECK(warning.path == path);
            found.push_back(warning.what);
        }
        return join(found, "; ");
    };
    CHECK(warned("tests/a b.py", "deleted file mode 100644\n") == "this test file was deleted");
    CHECK(warned("a_test.go", "@@\n-func TestA(t *T) {\n-func TestB(t *T) {\n") == "2 tests removed");
    CHECK(warned("test_a.py", "@@\n+@pytest.mark.skip\n def test_a():\n") == "1 skip added");
    CHECK(warned("a.test.js", "@@\n-  it('a', f)\n+  it.skip('a', f)\n") == "1 skip added");
    CHECK(warned("src/lib.rs", "@@\n+    #[ignore]\n") == "1 skip added");
    CHECK(contains(warned("a.spec.ts", "@@\n+describe.only('a')\n"), "singled out"));

    CHECK(warned("test_a.py", "@@\n-def test_old():\n+def test_new():\n+    sys.exit(1)\n").empty());
    CHECK(warned("test_a.py", "@@\n-@pytest.mark.skip\n").empty());
    CHECK(warned("src/latest.py", "deleted file mode 100644\n@@\n-def test_mode():\n").empty());

    const auto moved =
        test_warnings("diff --git a/test_a.py b/old.py\nrename from test_a.py\nrename to old.py\n");
    REQUIRE(moved.size() == 1);
    CHECK(moved[0].path == "test_a.py");
}
