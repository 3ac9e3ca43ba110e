"""Attempts that go wrong, and what comes of them."""

import pytest

from harness.specs import by_attempt, gate, pre, result, task


def test_the_third_strike_gives_up_and_retry_starts_afresh(home, origin):
    failing = "echo 'no luck' >&2; exit 1"
    job = home.run(pre(origin, task("flaky", by_attempt(failing, failing, failing, failing, "touch a.txt")),
                       task("later", after=["flaky"]), task("apart")), "blocked")

    flaky, later = home.task("flaky"), home.task("later")
    assert (flaky["state"], flaky["strikes"], len(flaky["attempts"])) == ("gave_up", 3, 3)
    assert later["state"] == "todo" and ("flaky" in later["reason"] or flaky["id"] in later["reason"])
    assert home.states()["apart"] == "done"
    assert "no luck" in home.loops("logs", flaky["id"]).stdout
    home.wait_until(lambda: f"loops retry {flaky['id']}" in home.board(), "the board names the command")
    assert origin.files(job["branch"]) == {"README.md", "apart.txt"}

    home.loops("retry", flaky["id"])

    home.wait(job["id"])
    assert origin.files(job["branch"]) == {"README.md", "apart.txt", "a.txt", "later.txt"}


@pytest.mark.contract
def test_a_timeout_keeps_the_work_for_the_next_attempt(home, origin):
    home.role("slow", f"echo begun > half.txt; {gate('never')}", sandbox={"timeout": "3s"})
    home.configure(max_strikes=1)
    job = home.run(pre(origin, task("a", assignee="slow")), "blocked")
    card = home.task("a")
    assert "3s" in card["reason"].replace(" ", "")

    home.stop()
    home.role("slow", "cp half.txt whole.txt", sandbox={"timeout": "5m"})
    home.loops("retry", card["id"])
    home.start()

    home.wait(job["id"])
    assert origin.read(job["branch"], "whole.txt") == "begun\n"
    assert home.contexts("a")[1]["prior_attempts"][0]["reason"] in card["reason"]


@pytest.mark.docker
def test_running_out_of_memory_is_named_to_the_next_attempt(home, origin):
    greedy = "python3 -c 'hoard = b\"x\" * (400 << 20)'"

    home.run(pre(origin, task("a", by_attempt(greedy, "touch a.txt")), sandbox={"memory": "96m"}))

    [prior] = home.contexts("a")[1]["prior_attempts"]
    assert "memory" in prior["reason"] and "96" in prior["reason"]


@pytest.mark.parametrize("script, words", [
    ("true", "changed nothing"),
    (result("done", "All done, trust me"), "changed nothing"),
    (f"touch a.txt; {result('failed', 'The parser is beyond me')}", "The parser is beyond me"),
    ("touch a.txt; echo '{\"status\": ' > /task/out/result.json", "result"),
    ("touch a.txt; exit 9", "9"),
], ids=["silent", "boastful", "failed", "malformed", "exit code"])
def test_each_failure_has_its_own_reason_and_lands_nothing(home, origin, script, words):
    home.configure(max_strikes=1)
    home.run(pre(origin, task("first"), task("a", script, after=["first"])), "blocked")

    card = home.task("a")
    assert card["state"] == "gave_up" and words in card["reason"]
    assert origin.files(f"job/{card['job']}") == {"README.md", "first.txt"}


def test_no_change_with_a_summary_is_done(home, origin):
    home.run(pre(origin, task("a", "loops-guest no-change 'It was so already'")))

    assert home.task("a")["summary"] == "It was so already"
    assert origin.branches() == ["main"]


@pytest.mark.contract
def test_an_agent_that_hangs_after_its_result_still_lands(home, origin):
    script = f"touch a.txt; {result('done', 'Made it')}; {gate('never')}"

    job = home.run(pre(origin, task("a", script), sandbox={"grace": "200ms"}))

    assert "a.txt" in origin.files(job["branch"])
    assert len(home.runs("a")) == 1
