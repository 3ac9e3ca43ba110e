#include "bench.h"
#include "landing/mergeable_files.h"

namespace loops::upstream {

TEST_CASE("a changelog is known by its name") {
    for (const char* path : {"CHANGELOG.md", "docs/changelog.rst", "CHANGES", "ChangeLog", "History.md",
                             "NEWS.txt", "pkg/RELEASE_NOTES.md", "docs/release-notes.md"}) {
        CHECK_MESSAGE(is_changelog(path), std::string(path));
    }
    for (const char* path : {"README.md", "changelog.py", "src/history.js", "data/news.txt", "bin/changes",
                             "changes.json", "changelog/index.md"}) {
        CHECK_FALSE_MESSAGE(is_changelog(path), std::string(path));
    }
}

TEST_CASE("additions at one place are both kept, and nothing else is settled") {
    const std::vector<std::array<std::string, 4>> cases{
        {"- a\n", "- a\n- b\n", "- a\n- c\n", "- a\n- b\n- c\n"},
        {"- a", "- a\n- b", "- a\n- c\n", "- a\n- b\n- c\n"},
        {"- a\r\n", "- b\r\n- a\r\n", "- c\r\n- a\r\n", "- b\r\n- c\r\n- a\r\n"},
        {"", "# Log\n\n- b\n", "# Log\n\n- c\n", "# Log\n\n- b\n- c\n"},
        {"# Log\n\n## 1\n", "# Log\n\n## Next\n\n- b\n\n## 1\n", "# Log\n\n## Next\n\n- c\n\n## 1\n",
         "# Log\n\n## Next\n\n- b\n- c\n\n## 1\n"},
        {"1\n===\n", "2\n===\n\n* b\n\n1\n===\n", "2\n===\n\n* c\n\n1\n===\n",
         "2\n===\n\n* b\n* c\n\n1\n===\n"},
        {"x\n", "x\n- Fix\n  b\n  Thanks.\n", "x\n- Fix\n  c\n  Thanks.\n",
         "x\n- Fix\n  b\n  Thanks.\n- Fix\n  c\n  Thanks.\n"},
        {"1\n2\n3\n", "one\n2\n3\nb\n", "1\n2\n3\nc\n", "one\n2\n3\nb\nc\n"},
        {"## 1\n", "### New\n\n- a\n\n### Gone\n\n- b\n\n## 1\n", "### New\n\n- c\n\n## 1\n",
         "### New\n\n- a\n- c\n\n### Gone\n\n- b\n\n## 1\n"},
        {"## 1\n", "### New\n- a\n### Gone\n- b\n## 1\n", "### Gone\n- c\n### Odd\n- d\n## 1\n",
         "### New\n- a\n### Gone\n- b\n- c\n### Odd\n- d\n## 1\n"},
        {"## Next\n- a\n", "## Next\n## 2\n- a\n", "## Next\n- b\n- a\n", "## Next\n- b\n## 2\n- a\n"},
        {"## Next\n- a\n", "## Next\n## 2\n- a\n", "## Next\n### New\n- b\n- a\n", "(conflict)"},
        {"- a\n", "- A\n", "- a\n- c\n", "(conflict)"},
        {"- a\n- z\n", "- z\n", "- A\n- z\n", "(conflict)"},
    };
    for (const auto& [ancestor, ours, theirs, merged] : cases) {
        CHECK(join_additions(ancestor, ours, theirs).value_or("(conflict)") == merged);
    }
}

TEST_CASE("a changelog merges by itself, and a lockfile comes with its command") {
    Bench bench("echo a > CHANGELOG.md; echo a > Cargo.lock; echo a > list; echo 'list merge=union' > "
                ".gitattributes");
    Task task = Bench::task("t1");
    bench.work(task, "echo c | tee -a CHANGELOG.md Cargo.lock list");
    bench.land_script("echo b | tee -a CHANGELOG.md Cargo.lock list");

    const std::vector<Conflict> conflicts = bench.land(task);

    REQUIRE(conflicts.size() == 1);
    CHECK(contains(conflicts[0].detail, "run `cargo check`"));
    bench.work(task, split(conflicts[0].detail, '`').at(1));
    CHECK(bench.land(task).empty());
    CHECK(bench.file(bench.job.branch.tip, "CHANGELOG.md") == "a\nb\nc\n");
    CHECK(bench.file(bench.job.branch.tip, "list") == "a\nb\nc\n");
    CHECK(bench.file(bench.job.branch.tip, "Cargo.lock") == "a\nb\n");
}

} // namespace loops::upstream
