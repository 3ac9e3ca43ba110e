"""Nothing is lost or run twice when streams, the daemon, the API server or a node fail."""

import hashlib
import random

import pytest

from harness.kube.faults import Fault, Harm, Way
from harness.model_server import bash, finish, say
from harness.specs import by_attempt, gate, pre, task

MEGABYTE = 1_000_000


def in_pod(pod, name):
    """The files of that name in the pod's volumes."""
    return list(pod.folder.glob(f"volumes/**/{name}"))


def release_in_pod(pod, name):
    """Opens a gate with no daemon to carry the file."""
    [context] = in_pod(pod, "context.json")
    (context.parent / f"go-{name}").touch()


def ran_once(home, kube):
    card = home.task("a")
    return (card["strikes"], len(card["attempts"]), len(kube.created)) == (0, 1, 1)


def lose_node(kube, pod):
    """Also cuts the streams, which the daemon would give up only after a long silence."""
    kube.lose(pod.node)
    kube.go_away()
    kube.come_back()


@pytest.mark.parametrize("harm", Harm, ids=lambda harm: harm.name.lower())
def test_files_arrive_whole_both_ways_through_harmed_streams(home, origin, kube, harm):
    dice = random.Random(harm.name)
    given = dice.randbytes(MEGABYTE).hex()
    origin.commit({"given": given})
    left = {"prepare": [Way.DOWN], "relay": [Way.DOWN, Way.UP]}
    faults = []

    def fault_for(stream):
        # A stream that was too short for its fault leaves it to the next one.
        ways = left[stream.container.name]
        ways[:] = [way for way in ways if (stream.container.name, way) not in struck()]
        if ways:
            faults.append((stream.container.name, Fault(harm, ways[0], dice.randrange(50_000, 300_000))))
            return faults[-1][1]

    def struck():
        return {(name, fault.way) for name, fault in faults if fault.has_struck}

    kube.fault_for = fault_for
    job = home.run(pre(origin, task("a", "sha256sum given >> sum; rev given > made")))

    assert origin.read(job["branch"], "sum").split() == [hashlib.sha256(given.encode()).hexdigest(), "given"]
    assert origin.read(job["branch"], "made").strip() == given[::-1]
    assert len(struck()) == 3 and ran_once(home, kube)


def test_the_built_in_agent_carries_on_when_a_stream_is_cut_under_its_model_call(home, origin, kube, model):
    model.script(bash("echo ran >> a.txt"), say("Never heard.", hold=model.hold()), finish())
    job = home.begin(pre(origin, task("a", assignee="backend")))
    home.wait_until(lambda: len(model.requests) == 2, "the agent waits for the model")

    kube.go_away()
    kube.come_back()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n" and ran_once(home, kube)


def test_a_snapshot_is_sent_once_to_a_pod_however_often_its_stream_is_cut(home, origin, kube):
    setup = f"test -e ~/built || head -c {4 * MEGABYTE} /dev/urandom > ~/built"
    # Each of a pod's first streams gets a part of it through.
    kube.fault_for = lambda stream: (
        Fault(Harm.CUT, Way.DOWN, 3 * MEGABYTE // 2) if stream.container.name == "relay" else None)
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}"), setup=setup, verify="true"))
    home.reach("work")
    [pod] = [pod for pod in home.containers() if in_pod(pod, "at-work")]

    def streams():
        return [stream for stream in kube.streams if stream.container is pod.containers["relay"]]

    before = len(streams())
    sent = sum(stream.passed[Way.DOWN] for stream in streams())
    kube.go_away()
    kube.come_back()
    home.wait_until(lambda: len(streams()) > before, "the daemon is back")
    home.kill()
    home.start()
    home.release("work")
    home.wait(job)

    assert 4 * MEGABYTE < sent < 6 * MEGABYTE
    assert sum(stream.passed[Way.DOWN] for stream in streams()) - sent < MEGABYTE
    assert sum(stream.fault.has_struck for stream in streams()) >= 2
    assert sum(stream.passed[Way.UP] for stream in streams()) < MEGABYTE


@pytest.mark.parametrize("absent", ["daemon", "API server"])
def test_a_pod_works_on_alone_and_holds_its_result(home, origin, kube, absent):
    job = home.begin(pre(origin, task("a", f"echo ran >> a.txt; {gate('work')}; echo on >> a.txt; echo bye")))
    home.reach("work")
    [pod] = home.containers()
    leave, come_back = (home.kill, home.start) if absent == "daemon" else (kube.go_away, kube.come_back)

    leave()
    release_in_pod(pod, "work")
    home.wait_until(lambda: in_pod(pod, "exit.json"), "the agent has ended")
    come_back()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\non\n"
    assert (home.runs("a")[0] / "stdout.log").read_text() == "bye\n" and ran_once(home, kube)


def test_a_pod_keeps_its_deadline_with_no_daemon(home, origin, kube):
    home.configure(max_strikes=1)
    job = home.begin(pre(origin, task("a", "sleep 600"), sandbox={"timeout": "2s"}))
    [pod] = home.wait_until(home.containers, "the pod is made")
    home.wait_until(lambda: in_pod(pod, "stdout.log"), "the agent runs")
    home.kill()

    home.wait_until(lambda: in_pod(pod, "exit.json"), "the sandbox has ended by itself")

    home.start()
    home.wait(job, "blocked")
    assert "timed out" in home.task("a")["reason"]


def test_a_daemon_that_is_killed_as_it_makes_the_pod_leaves_one_that_runs_once(home, origin, kube):
    kube.before = lambda verb, resource: verb == "create" and not kube.created and home.kill()
    home.start()
    job = home.submit(pre(origin, task("a", "echo ran >> a.txt")))
    while not kube.created:
        kube.listener.thread.join(0.05)

    home.start()

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n"
    assert sum(bool(pod.containers["sandbox"].thread) for pod in kube.created) == 1


def resumed(home, origin, job):
    """What the second run found of the first one's work."""
    branch = home.wait(job)["branch"]
    assert home.task("a")["strikes"] == 0
    home.wait_until(lambda: not home.containers(), "no pod is left")
    return origin.read(branch, "found.txt")


DRAFT = by_attempt(f"echo draft > a.txt; {gate('never')}", "cp a.txt found.txt")


def test_an_eviction_with_grace_costs_no_strike_and_no_work(home, origin, kube):
    job = home.begin(pre(origin, task("a", DRAFT)))
    home.reach("never")

    kube.created[0].drain()

    assert resumed(home, origin, job) == "draft\n"


@pytest.mark.parametrize("loss", ["eviction", "deletion", "node"])
def test_a_sudden_loss_costs_no_strike_and_no_work_from_before_the_checkpoint(home, origin, kube, loss):
    home.configure(kubernetes={"checkpoint": "1s", "node_timeout": "1s"})
    job = home.begin(pre(origin, task("a", DRAFT)))
    [folder] = home.reach("never")
    home.wait_until((folder / "workspace/a.txt").exists, "a checkpoint has the work")
    [pod] = home.containers()

    {"eviction": pod.evict, "deletion": lambda: pod.delete(0), "node": lambda: lose_node(kube, pod)}[loss]()

    assert resumed(home, origin, job) == "draft\n"
    assert loss != "node" or kube.created[1].node is not pod.node


def test_a_node_that_comes_back_in_time_costs_nothing(home, origin, kube):
    job = home.begin(pre(origin, task("a", f"echo ran >> a.txt; {gate('work')}")))
    home.reach("work")
    [pod] = home.containers()

    lose_node(kube, pod)
    tried = kube.calls["get", "pods/exec"]
    home.wait_until(lambda: kube.calls["get", "pods/exec"] > tried, "the daemon has missed the node")
    kube.regain(pod.node)
    home.release("work")

    assert origin.read(home.wait(job)["branch"], "a.txt") == "ran\n" and ran_once(home, kube)


def test_a_memory_kill_is_named_to_the_next_run_and_keeps_the_work(home, origin, kube):
    job = home.begin(pre(origin, task("a", DRAFT), sandbox={"memory": "96m"}))
    home.reach("never")

    kube.created[0].containers["sandbox"].kill_for_memory()

    assert origin.read(home.wait(job)["branch"], "found.txt") == "draft\n"
    [prior] = home.contexts("a")[1]["prior_attempts"]
    assert "memory" in prior["reason"] and "96" in prior["reason"]


def test_a_pod_that_is_placed_on_a_dead_node_is_made_again_elsewhere(home, origin, kube):
    dead, sound = kube.nodes
    dead.is_dead = True
    home.configure(kubernetes={"node_timeout": "2s"})
    job = home.begin(pre(origin, task("a")))
    home.wait_until(lambda: kube.created and kube.created[0].node, "a pod is placed")
    dead.is_lost = True

    home.wait(job)

    assert [pod.node for pod in kube.created] == [dead, sound]
    assert home.task("a")["strikes"] == 0
