"""What a person does to a job under way."""

import pytest

from harness.specs import by_attempt, gate, pre, task


@pytest.mark.contract
def test_a_question_blocks_and_its_answer_resumes_with_the_work_kept(home, origin):
    script = by_attempt("echo draft > a.txt; loops-guest blocked 'Metres or feet?'", "echo final >> a.txt")
    job = home.run(pre(origin, task("a", script)), "blocked")

    card = home.task("a")
    assert (card["state"], card["strikes"]) == ("blocked", 0) and "Metres or feet?" in card["reason"]
    home.wait_until(lambda: f"loops unblock {card['id']}" in home.board(), "the board names the command")
    assert "Metres or feet?" in home.board()

    home.loops("unblock", card["id"], "-m", "Metres.")

    home.wait(job["id"])
    assert origin.read(job["branch"], "a.txt") == "draft\nfinal\n"
    assert [comment["body"] for comment in home.contexts("a")[1]["comments"]] == ["Metres."]


@pytest.mark.contract
def test_cancelling_a_task_stops_it_and_what_depends_on_it(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('never')}"), task("b", after=["a"]),
                         task("c")))
    [folder] = home.reach("never")

    home.loops("cancel", home.task("a")["id"])

    assert origin.files(home.wait(job)["branch"]) == {"README.md", "c.txt"}
    assert home.states() == {"a": "cancelled", "b": "cancelled", "c": "done"}
    home.wait_until(lambda: not folder.exists() and not home.containers(), "the sandbox is removed")


def test_cancelling_a_job_while_the_daemon_is_down_drops_a_late_result(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}")))
    [folder] = home.reach("work")
    home.stop()

    home.loops("cancel", job)
    home.release("work")
    home.start()

    home.wait(job, "cancelled")
    home.wait_until(lambda: not folder.exists() and not home.containers(), "the sandbox is removed")
    assert home.states() == {"a": "cancelled"}
    assert origin.branches() == ["main"]


def test_skipping_a_task_releases_what_depends_on_it(home, origin):
    home.configure(max_strikes=1)
    job = home.run(pre(origin, task("a", "touch a.txt; false"), task("b", after=["a"])), "blocked")

    home.loops("skip", home.task("a")["id"])

    assert origin.files(home.wait(job["id"])["branch"]) == {"README.md", "b.txt"}
    assert home.states() == {"a": "skipped", "b": "done"}


def test_a_pause_lets_running_work_end_and_starts_no_more(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}"), task("b", after=["a"])))
    home.reach("work")

    home.loops("pause")
    home.release("work")
    home.wait_for_state("b", "ready")
    other = home.submit(pre(origin, task("c")))
    home.wait_for_state("c", "ready")

    assert home.states() == {"a": "done", "b": "ready", "c": "ready"}
    assert home.task("b")["attempts"] == []
    home.loops("resume")
    home.wait(job)
    home.wait(other)
