#include "base/secrets.h"
#include "report/diagram.h"
#include "report/markdown.h"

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
