"""Slots, order, and a daemon that dies."""

import pytest

from harness.model_server import bash, finish, say
from harness.specs import gate, pre, task


def held(title, **keys):
    return task(title, f"echo ran >> {title}.txt; {gate('work')}", **keys)


def test_three_run_at_once_and_no_more_even_across_a_restart(home, origin):
    job = home.begin(pre(origin, *(held(title) for title in "abcde")))
    home.reach("work", 3)
    assert sorted(home.states().values()) == ["ready"] * 2 + ["running"] * 3

    home.kill()
    home.start()
    for _ in range(2):
        home.release("work")
        assert len(home.reach("work", 3)) == 3
        assert len(home.containers()) <= 3
    home.release("work", 3)

    assert len(origin.commits(home.wait(job)["branch"])) == 5
    assert [len(home.runs(title)) for title in "abcde"] == [1] * 5


def test_ready_tasks_go_by_priority(home, origin):
    home.configure(max_parallel=1)
    home.begin(pre(origin, *(held(name, priority=name) for name in ("low", "high", "medium"))))

    for expected in ("high", "medium", "low"):
        [folder] = home.reach("work")
        assert (folder / f"workspace/{expected}.txt").exists()
        home.release("work")


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_an_agent_outlives_the_daemon_and_runs_once(home, origin, end):
    job = home.begin(pre(origin, held("a"), task("b", after=["a"])))
    home.reach("work")

    getattr(home, end)()
    home.start()
    home.release("work")

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n"
    assert (len(home.task("a")["attempts"]), home.task("a")["strikes"]) == (1, 0)


def test_an_agent_that_ends_while_the_daemon_is_down_is_collected(home, origin):
    job = home.begin(pre(origin, task("a", f"{gate('work')}; echo ran >> a.txt; touch /task/out/at-end")))
    home.reach("work")
    home.kill()
    home.release("work")
    home.reach("end")
    home.wait_until(lambda: all(each["State"] == "exited" for each in home.containers()), "it has exited")

    home.start()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n"
    assert len(home.task("a")["attempts"]) == 1


@pytest.mark.contract(cut=False)
def test_the_built_in_agent_carries_on_after_its_model_call_is_cut(home, origin, model):
    model.script(bash("echo ran >> a.txt"), say("Never heard.", hold=model.hold()), finish())
    job = home.begin(pre(origin, task("a", assignee="backend")))
    home.wait_until(lambda: len(model.requests) == 2, "the agent waits for the model")

    home.kill()
    home.start()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n"
    assert len(home.task("a")["attempts"]) == 1


@pytest.mark.contract
def test_a_check_outlives_the_daemon_and_the_work_lands_once(home, origin):
    job = home.begin(pre(origin, task("a"), verify=f"test ! -e a.txt || {gate('check')}"))
    home.reach("check")

    home.kill()
    home.start()
    home.release("check")

    assert len(origin.commits(home.wait(job)["branch"])) == 1
    assert (len(home.runs("a")), len(home.runs("a", "verify"))) == (1, 1)


def test_a_home_has_one_daemon(home):
    home.start()

    assert "already" in home.loops("serve", code=1).stderr
