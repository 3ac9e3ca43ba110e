"""The daemon's copy of a pod's files stays true while the pod works."""

import threading

from harness.kube.faults import Fault, Harm, Way
from harness.specs import by_attempt, gate, pre, task


def test_a_checkpoint_comes_even_if_no_stream_lasts_until_it_is_due(home, origin, kube):
    home.configure(kubernetes={"checkpoint": "2s"})
    kube.fault_for = lambda stream: Fault(Harm.CUT, Way.UP, 600)
    home.begin(pre(origin, task("a", f"echo draft > a.txt; {gate('never')}")))
    [folder] = home.reach("never")

    home.wait_until((folder / "workspace/a.txt").exists, "a checkpoint has the work")


def test_a_checkpoint_takes_neither_a_closed_folder_for_empty_nor_setups_files_for_work(home, origin, kube):
    origin.commit({"src/deep/kept": "kept"})
    home.configure(kubernetes={"checkpoint": "1s"})
    build = f"chmod 0 src; echo half > built; {gate('setup')}; chmod 755 src; echo all >> built"
    setup = by_attempt(build, ":")
    job = home.begin(pre(origin, task("a", by_attempt(gate("never"), "touch a.txt")), setup=setup))
    [folder] = home.reach("setup")
    home.wait_until((folder / "workspace/built").exists, "a checkpoint is taken during setup")
    streams = len(kube.streams)
    home.configure(kubernetes={"checkpoint": "1h"})
    home.wait_until(lambda: len(kube.streams) > streams, "the new settings hold")
    home.release("setup")
    home.reach("never")

    kube.created[-1].delete(0)

    assert origin.files(home.wait(job)["branch"]) == {"README.md", "src/deep/kept", "a.txt"}


def test_an_outage_is_over_once_a_stream_works_however_long_the_last_files_take(home, origin, kube):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}")))
    home.reach("work")
    [pod] = home.containers()
    kube.go_away()
    (next(pod.folder.glob("volumes/**/context.json")).parent / "go-work").touch()
    home.wait_until(lambda: list(pod.folder.glob("volumes/**/exit.json")), "the agent has ended")
    home.wait_until(lambda: home.task("a")["reason"], "the card tells of the outage")
    streams, may_finish = len(kube.streams), threading.Event()
    kube.before = lambda *call: call == ("get", "pods") and kube.streams[streams:] and may_finish.wait(60)

    kube.come_back()

    home.wait_until(lambda: not home.task("a")["reason"], "the card no longer does")
    may_finish.set()
    assert "a.txt" in origin.files(home.wait(job)["branch"])


def test_a_live_diff_leaves_nothing_in_the_pod(home, origin, kube):
    home.begin(pre(origin, task("a", f"echo draft > a.txt; {gate('never')}")))
    home.reach("never")

    assert "+draft" in home.loops("diff", home.task("a")["id"]).stdout

    home.wait_until(lambda: not list(kube.created[0].folder.glob("volumes/**/visit-*")), "the patch is gone")


def test_what_a_power_cut_here_has_damaged_is_fetched_again(home, origin, kube):
    origin.commit({"emptied": "1\n", "missing": "2\n"})
    job = home.begin(pre(origin, task("a", f"echo ran >> a.txt; {gate('work')}")))
    [folder] = home.reach("work")
    home.kill()
    for name in ["workspace/emptied", "boot"]:
        (folder / name).write_text("")
    (folder / "workspace/missing").unlink()

    home.start()
    home.release("work")

    branch = home.wait(job)["branch"]
    assert [origin.read(branch, name) for name in ["a.txt", "emptied", "missing"]] == ["ran\n", "1\n", "2\n"]
