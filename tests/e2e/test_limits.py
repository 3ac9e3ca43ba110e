"""Caps on disk, silence and output. test_failures.py has the timeout, the memory and the grace."""

import os
import shutil
from pathlib import Path

import pytest

from harness.specs import by_attempt, gate, pre, task

FLOOD = int(os.environ.get("LOOPS_TEST_FLOOD_MB", 100)) * 1_000_000


@pytest.mark.parametrize("place", [".", "/tmp", "$HOME", pytest.param("/var/tmp", marks=pytest.mark.docker)])
def test_the_disk_cap_counts_every_place_that_can_be_written(home, origin, place):
    home.configure(max_strikes=1)
    hoard = f"head -c 12000000 /dev/zero > {place}/hoard; {gate('never')}"

    home.run(pre(origin, task("a", hoard), sandbox={"disk": "8m"}), "blocked")

    assert "disk cap" in home.task("a")["reason"]


def test_a_silent_agent_is_stopped_and_its_work_kept(home, origin):
    script = by_attempt("echo begun > half.txt; sleep 600", "cp half.txt whole.txt")

    job = home.run(pre(origin, task("a", script), sandbox={"idle": "3s"}))

    assert "idle" in home.contexts("a")[1]["prior_attempts"][0]["reason"]
    assert origin.read(job["branch"], "whole.txt") == "begun\n"


def test_output_and_changes_to_files_count_as_life(home, origin):
    def busy(title, step):
        return task(title, f"for i in $(seq 30); do {step}; sleep 0.2; done; touch {title}.txt")

    home.configure(max_strikes=1, sandbox={"idle": "4s"})
    job = home.run(pre(origin, busy("talks", "echo $i"), busy("writes", "echo $i > n")))

    assert {"talks.txt", "writes.txt"} <= origin.files(job["branch"])


def test_nothing_starts_under_the_free_space_floor(home, origin):
    home.configure(min_free_space=f"{shutil.disk_usage(home.root).total // 10**9 + 1}g")
    job = home.begin(pre(origin, task("a")))

    home.wait_until(lambda: "min_free_space" in home.board(), "the board gives the reason")
    assert not any(home.root.glob("state/attempts/*"))

    home.configure(min_free_space="10m")
    home.wait(job)


def peak_memory(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM:"))


def test_a_flood_of_output_keeps_its_ends_and_leaves_the_daemon_small(home, origin):
    home.run(pre(origin, task("quiet")))
    before = peak_memory(home.daemon)
    flood = f"echo first; yes 'one line of very many' | head -c {FLOOD}; echo last; touch a.txt"

    home.run(pre(origin, task("loud", flood)))

    [kept] = home.runs("loud")
    log = (kept / "stdout.log").read_text()
    assert log.startswith("first\n") and log.endswith("last\n") and "bytes left out" in log
    assert len(log) <= 10 << 20
    assert sum(file.stat().st_size for file in home.root.glob("state/board.db*")) < 10 << 20
    after = peak_memory(home.daemon)
    print(f"Peak memory: {before >> 10} kB before {FLOOD} bytes of output, and {after >> 10} kB after")
    # A sanitizer holds on to freed memory.
    if "san.so" not in Path(f"/proc/{home.daemon.pid}/maps").read_text():
        assert after - before < 8 << 20
