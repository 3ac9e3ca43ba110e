"""A home on a small file system that fills up."""

import errno
import subprocess

import pytest

from harness.home import Home
from harness.specs import by_attempt, gate, pre, task


@pytest.fixture
def home(tmp_path, runtime, model):
    disk = tmp_path / "disk"
    disk.mkdir()
    mounting = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "none", disk], capture_output=True)
    if mounting.returncode != 0:
        pytest.skip("this user cannot mount a file system")
    try:
        made = Home(disk / "home", runtime, model)
        made.daemon_log = tmp_path / "daemon.log"
        made.configure(max_strikes=1, poll_interval="1s")
        yield made
        made.close()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def fill(home):
    ballast = home.root.parent / "ballast"
    with open(ballast, "wb", buffering=0) as file, pytest.raises(OSError) as refusal:
        while True:
            file.write(bytes(1 << 20))
    assert refusal.value.errno == errno.ENOSPC
    return ballast


WRITE = "head -c 4000000 /dev/zero > /tmp/big"


@pytest.mark.parametrize("room_comes", ["before it exits", "after it exits"])
def test_an_agent_that_fails_on_a_full_disk_gets_no_strike_and_keeps_its_work(home, origin, room_comes):
    first = f"echo begun > half.txt; {gate('write')}; {WRITE} || {{ sleep 1; {gate('exit')}; exit 1; }}"
    job = home.begin(pre(origin, task("a", by_attempt(first, "cp half.txt whole.txt"))))
    home.reach("write")
    ballast = fill(home)
    home.release("write")
    home.reach("exit")

    if room_comes == "after it exits":
        home.release("exit")
        home.wait_until(lambda: "No space left" in home.daemon_log.read_text(), "the daemon meets the fault")
        ballast.unlink()
    else:
        ballast.unlink()
        home.release("exit")

    assert origin.read(home.wait(job)["branch"], "whole.txt") == "begun\n"
    assert home.task("a")["strikes"] == 0
    assert "full" in home.contexts("a")[1]["prior_attempts"][0]["reason"]


def test_a_check_that_fails_on_a_full_disk_runs_again_without_the_agent(home, origin):
    verify = f"test ! -e a.txt || {{ {gate('write')}; {WRITE} || {{ sleep 1; {gate('exit')}; exit 1; }}; }}"
    job = home.begin(pre(origin, task("a"), verify=verify))
    home.reach("write")
    ballast = fill(home)
    home.release("write")
    home.reach("exit")
    ballast.unlink()
    home.release("exit")

    home.release("write")

    home.wait(job)
    assert (len(home.runs("a")), len(home.runs("a", "verify")), home.task("a")["strikes"]) == (1, 2, 0)


def test_a_spec_that_arrives_on_a_full_disk_is_taken_once_there_is_room(home, origin):
    home.start()
    waiting = home.write("queue/.job.json", pre(origin, task("a")))
    ballast = fill(home)
    waiting.rename(home.root / "queue/job.json")
    home.wait_until(lambda: "full" in home.daemon_log.read_text(), "the daemon has met the fault")

    ballast.unlink()

    [job] = home.wait_until(lambda: home.status()["jobs"], "the spec is taken")
    assert "a.txt" in origin.files(home.wait(job["id"])["branch"])
    assert not any(home.root.glob("queue/rejected/*"))
