"""A daemon that is killed, and an engine that restarts. test_dispatch.py has the simplest cases."""

import json
import os
import random
import shlex
import shutil
import tempfile
import time
from itertools import accumulate
from pathlib import Path

import pytest

from harness import engine
from harness.model_server import say
from harness.own_engine import IMAGE, OwnEngine, Witness
from harness.specs import by_attempt, gate, pre, task

KILLS = int(os.environ.get("LOOPS_TEST_KILLS", 8))
SEED = int(os.environ.get("LOOPS_TEST_KILL_SEED", 1))


def agents_run(home):
    return len(list(home.root.glob("results/*/tasks/*")))


def random_tasks(dice, prefix, count):
    titles = [f"{prefix}{number}" for number in range(count)]
    return [task(title, f"echo ran >> {title}.txt; sleep {dice.random() / 2:.2f}",
                 after=dice.sample(titles[:index], min(index, dice.randrange(3))))
            for index, title in enumerate(titles)]


@pytest.mark.docker
def test_every_agent_runs_once_and_lands_once_under_random_kills(home, origin):
    """Invariants 1, 2, 4, 5 and 8."""
    dice = random.Random(SEED)
    plans = {"plain": random_tasks(dice, "p", KILLS * 3 // 2), "gated": random_tasks(dice, "g", KILLS // 2)}
    count = sum(map(len, plans.values()))
    home.drop("plain.json", pre(origin, *plans["plain"], name="plain"))
    home.drop("gated.json", pre(origin, *plans["gated"], name="gated", verify="true"))

    with Witness() as witness:
        # Kills follow the progress, so that they are spread over the run on a machine of any speed.
        for begun in sorted(dice.randrange(count) for _ in range(KILLS)):
            home.start()
            while (now := agents_run(home)) < begun:
                home.wait_until(lambda: agents_run(home) > now, "another agent has run")
            time.sleep(dice.random() ** 2)
            home.kill()
        home.start()
        home.wait_until(lambda: len(home.status()["jobs"]) == 2, "both specs are taken")
        jobs = {card["name"]: home.wait(card["id"]) for card in home.status()["jobs"]}
        home.wait_until(lambda: not home.containers() and not any(home.root.glob("state/attempts/*")),
                        "nothing is left")

    cards = {card["id"]: card for card in home.tasks()}
    ours = [event for event in witness.events if event[1] in {*cards, *(job["id"] for job in jobs.values())}]
    assert max(accumulate({"create": 1, "start": 0, "destroy": -1}[event[0]] for event in ours)) <= 3
    for card in cards.values():
        starts = [event for event in ours if event[:2] == ("start", card["id"])]
        with_checks = 2 if card["job"] == jobs["gated"]["id"] else 1
        assert (card["strikes"], len(starts), len(set(starts))) == (0, with_checks, with_checks), card
    for name, tasks in plans.items():
        branch = jobs[name]["branch"]
        assert len(origin.commits(branch)) == len(tasks)
        assert {origin.read(branch, f"{each['title']}.txt") for each in tasks} == {"ran\n"}


def test_a_deadline_holds_while_the_daemon_is_down(home, origin):
    home.configure(max_strikes=1)
    job = home.begin(pre(origin, task("a", gate("never")), sandbox={"timeout": "6s"}))
    [folder] = home.reach("never")
    home.kill()

    home.wait_until((folder / "run/exit.json").exists, "the sandbox has ended by itself")

    home.start()
    home.wait(job, "blocked")
    assert "timed out" in home.task("a")["reason"]


ASK_ONCE = """
import http.client, json, os, pathlib
line = http.client.HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].split("/")[2])
path = "/".join(["", *os.environ["ANTHROPIC_BASE_URL"].split("/")[3:], "v1/messages"])
question = {"model": "scripted", "max_tokens": 50, "messages": [{"role": "user", "content": "Hello?"}]}
line.request("POST", path, json.dumps(question), {"x-api-key": os.environ["ANTHROPIC_API_KEY"]})
pathlib.Path("/task/out/at-asked").touch()
print(json.load(line.getresponse())["content"][0]["text"])
"""


def test_a_model_call_waits_for_the_next_daemon(home, origin, model):
    model.script(say("Worth the wait."))
    job = home.begin(pre(origin, task("a", f"{gate('ask')}; python3 -c {shlex.quote(ASK_ONCE)} > a.txt")))
    home.reach("ask")
    home.kill()
    home.release("ask")
    home.reach("asked")

    home.start()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "Worth the wait.\n"
    assert (len(model.requests), len(home.runs("a"))) == (1, 1)


@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"])
def test_a_half_done_push_is_finished(home, origin, tmp_path, hook):
    """The daemon dies before the server has taken the branch, or before it has said so."""
    reached = tmp_path / "reached"
    origin.hook(hook, f"mkdir {reached} || exit 0\n"
                      f"while [ -d {reached} ] && [ ! -e {reached}/go ]; do sleep 0.1; done; exit 1")
    job = home.begin(pre(origin, task("a")))
    home.wait_until(reached.exists, "the push is under way")
    home.kill()
    (reached / "go").touch()

    home.start()

    assert len(origin.commits(home.wait(job)["branch"])) == 1
    assert len(home.runs("a")) == 1


def test_locks_that_a_kill_left_in_the_mirror_hold_nothing_up(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}")))
    home.reach("work")
    home.kill()
    [mirror] = home.root.glob("state/mirrors/*.git")
    for ref in (f"job/{job}", f"task/{home.task('a')['id']}"):
        lock = mirror / f"refs/heads/{ref}.lock"
        lock.parent.mkdir(exist_ok=True)
        lock.touch()

    home.start()
    home.release("work")

    assert "a.txt" in origin.files(home.wait(job)["branch"])
    assert len(home.runs("a")) == 1


@pytest.mark.docker
def test_a_stray_container_goes_and_another_homes_stays(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}")))
    home.reach("work")
    [real] = home.containers()
    home.kill()
    ours = real["Labels"]["agent-loops.home"]

    def plant(owner):
        connection = engine.Connection("docker")
        connection.request("POST", f"/containers/create?name=loops-{owner}-stray", json.dumps({
            "Image": real["Image"], "Cmd": ["true"], "NetworkDisabled": True,
            "Labels": {"agent-loops.home": owner, "agent-loops.attempt": "stray"},
            "HostConfig": {"Binds": [f"{home.root}/queue:/queue:ro"]},
        }), {"Content-Type": "application/json"})
        return json.load(connection.getresponse())["Id"]

    stray, foreign = plant(ours), plant(f"not-{ours}")
    home.start()

    home.wait_until(lambda: stray not in [each["Id"] for each in home.containers()], "the stray is gone")
    assert {each["Id"] for each in home.containers()} == {real["Id"], foreign}
    home.release("work")
    home.wait(job)


@pytest.fixture
def own_engine(runtime, monkeypatch):
    if os.geteuid() != 0 or not all(map(shutil.which, ("dockerd", "containerd", "unshare", "busybox"))):
        pytest.skip("an engine of its own needs root, dockerd, containerd and busybox")
    # pytest's folders are too deep for the engine's sockets.
    made = OwnEngine(Path(tempfile.mkdtemp(prefix="engine-", dir="/tmp")))
    monkeypatch.setenv("DOCKER_HOST", made.host)
    try:
        if not made.start():
            pytest.skip("an engine of its own does not start here")
        made.import_busybox()
        yield made
    finally:
        made.close()


@pytest.mark.docker
@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_restart_of_the_engine_costs_no_strike_and_no_work(own_engine, home, origin, end):
    home.configure(max_strikes=1, sandbox={"image": IMAGE})
    home.role("small", by_attempt(f"echo begun > half.txt; {gate('never')}", "cp half.txt whole.txt"))
    home.role("quick", "touch quick.txt")
    first = home.begin(pre(origin, task("a", assignee="small")))
    home.reach("never")

    getattr(own_engine, end)()
    second = home.submit(pre(origin, task("b", assignee="quick")))
    home.wait_until(lambda: "Docker" in home.task("b")["reason"], "the card says that the engine is away")
    assert own_engine.start()

    assert origin.read(home.wait(first)["branch"], "whole.txt") == "begun\n"
    assert "quick.txt" in origin.files(home.wait(second)["branch"])
    assert [card["strikes"] for card in home.tasks()] == [0, 0]
    home.wait_until(lambda: not home.containers(), "no container is left")
