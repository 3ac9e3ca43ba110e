"""A temporary home with its daemon, and the ways of timing and reporting."""

import json
import os
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Json = dict[str, Any]

LOOPS = Path(__file__).resolve().parents[1] / os.environ.get("LOOPS_BUILD", "build") / "loops"
GIT = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0"]
COPIES = "WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < ?)"


@dataclass
class Row:
    measure: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool


def ratio_row(measure: str, ours: float, baseline: float, most: float) -> Row:
    return Row(measure, seconds(ours), seconds(baseline), f"{ours / baseline:.2f}", f"{most} at most",
               ours / baseline <= most)


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def run(*words: str | Path, stdin: str = "") -> str:
    return subprocess.run(words, input=stdin, check=True, stdout=subprocess.PIPE, text=True).stdout


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(count: int, *samplers: Callable[[], float]) -> list[float]:
    """Takes the samples in turns, so that a slow spell of the machine hits all alike."""
    samples = [[sampler() for sampler in samplers] for _ in range(count)]
    return [statistics.median(column) for column in zip(*samples)]


def graph(role: str, needs: list[list[int]]) -> Json:
    return {"tasks": [{"title": f"t{i}", "assignee": role, "depends_on": [f"t{j}" for j in before]}
                      for i, before in enumerate(needs)]}


def chain(role: str, count: int) -> Json:
    return graph(role, [[i - 1] if i else [] for i in range(count)])


def independent(role: str, count: int) -> Json:
    return graph(role, [[] for _ in range(count)])


class Rig:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.pid = 0
        run(LOOPS, "init", self.home)
        self.role("commit", "echo $TASK_ID > $TASK_ID")
        self.role("nothing", "true")

    def loops(self, *words: str, stdin: str = "") -> str:
        return run(LOOPS, "--home", self.home, *words, stdin=stdin)

    def role(self, name: str, command: str | list[str]) -> None:
        text = json.dumps({"agent": "command", "command": command})
        (self.home / f"roles/{name}.yaml").write_text(text)

    def sql(self, query: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.home / "state/board.db", timeout=60)) as board, board:
            return board.execute(query, values).fetchall()

    def wait(self, job: str) -> None:
        subprocess.run([LOOPS, "--home", self.home, "wait", job], check=True, capture_output=True)

    def finish(self, spec: Json) -> str:
        job = self.loops("submit", "-", stdin=json.dumps(spec)).strip()
        self.wait(job)
        return job

    def job_time(self, spec: Json) -> float:
        """From before `loops submit` starts until the board says that the job is done."""
        start = time.time()
        [(done,)] = self.sql("SELECT changed_at FROM jobs WHERE id = ?", self.finish(spec))
        return float(done) / 1000 - start

    def resident_mib(self, field: str = "VmRSS") -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024

    def cpu(self, children: bool = False) -> float:
        """The seconds that all of the daemon's threads have used, and perhaps its ended children."""
        clock = ~self.pid << 3 | 2  # What clock_getcpuclockid gives.
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[13:15]
        return time.clock_gettime(clock) + children * sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    @contextmanager
    def serving(self) -> Iterator[None]:
        (self.home / "BOARD.md").unlink(missing_ok=True)
        with subprocess.Popen([LOOPS, "--home", self.home, "serve"], stderr=subprocess.DEVNULL) as daemon:
            try:
                self.pid = daemon.pid
                while not (self.home / "BOARD.md").exists() and daemon.poll() is None:
                    time.sleep(0.001)
                yield
            finally:
                daemon.terminate()


@contextmanager
def rig(runtime: str, **settings: object) -> Iterator[Rig]:
    with TemporaryDirectory(prefix="loops-bench-") as folder:
        made = Rig(Path(folder))
        text = json.dumps({"runtime": runtime, "web": {"listen": "127.0.0.1:0"}} | settings)
        (made.home / "config/loops.yaml").write_text(text)
        yield made
