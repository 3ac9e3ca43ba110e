"""BOARD.md and results/."""

from harness.origin import git
from harness.specs import gate, pre, result, task


def test_the_board_puts_what_needs_a_person_first_and_draws_each_open_job(home, origin):
    home.begin(pre(origin, task("Dig", gate("work")), task("Plant", after=["Dig"]), parent_title="Garden"))
    home.run(pre(origin, task("Paint", result("blocked", "Which colour?")), parent_title="Fence"), "blocked")

    home.wait_until(lambda: "Which colour?" in home.board(), "the board shows the question")
    page = home.board()
    assert page.index("Which colour?") < page.index("Garden") < page.index("Plant")
    assert "```mermaid" in page and "-->" in page


def test_results_hold_the_summary_the_patch_the_tree_and_the_logs(home, origin, tmp_path):
    home.role("reviewer", result("done", "Reads well"), kind="checker")
    job = home.run(pre(
        origin,
        task("Greet", f"echo working; echo hello > a.txt; {result('done', 'Wrote the greeting')}"),
        task("Review", assignee="reviewer", after=["Greet"]),
        body="Be polite to visitors.", verify="test -s README.md"))

    results, summary = home.results(job["id"]), home.summary(job["id"])
    for words in ("A test job", "Be polite to visitors.", "Wrote the greeting", "Reads well", job["branch"],
                  "test -s README.md", origin.tip(job["branch"])[:7], "$0"):
        assert words in summary
    assert (results / "workspace/a.txt").read_text() == "hello\n"
    assert "working" in (home.runs("Greet")[0] / "stdout.log").read_text()
    git(tmp_path, "clone", origin.path, "clone")
    git(tmp_path / "clone", "apply", results / "changes.patch")
    assert (tmp_path / "clone/a.txt").read_text() == "hello\n"
    home.wait_until(lambda: job["branch"] in home.board(), "the board offers the branch for review")


def test_the_summary_says_when_nothing_checked_the_work(home, origin):
    job = home.run(pre(origin, task("a")))

    assert job["evidence"] == "none" and "**Not checked:**" in home.summary(job["id"])
    home.wait_until(lambda: "**Not checked:**" in home.board(), "the board says so too")
