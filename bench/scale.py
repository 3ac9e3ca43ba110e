"""The rows on size: a long history, large graphs, and memory."""

import json
import math
import random
import time
from collections.abc import Callable, Iterator

from rig import COPIES, Json, Rig, Row, chain, graph, independent, medians, ratio_row, rig, seconds, timed

UNSETTLED_TASKS = "SELECT 1 FROM tasks WHERE state != 'done' AND coalesce(detail ->> '$.why.reason', '') = ''"


def multiply_history(home: Rig, copies: int) -> None:
    """Copies the board's one finished job, with its tasks, attempts and history."""
    columns = {
        "jobs": "id || n, name, title, state, 1, changed_at - n * 3600000, detail, revision",
        "tasks": "id || n, job || n, parent, title, role, state, phase, detail, revision",
        "attempts": "id || n, job || n, task || n, kind, role, state, started_at - n * 3600000, detail",
        "history": "job || n, task || n, from_state, to_state, reason, at",
    }
    for table, values in columns.items():
        home.sql(f"{COPIES} INSERT INTO {table} SELECT NULL, {values} FROM copy, {table}", copies)


def long_history() -> Iterator[Row]:
    def start_up(home: Rig) -> float:
        start = time.perf_counter()
        with home.serving():
            return time.perf_counter() - start

    with rig("host") as full, rig("host") as empty:
        with full.serving():
            full.finish(independent("nothing", 5))
        multiply_history(full, 20_000)

        def row(name: str, count: int, sample: Callable[[Rig], float]) -> Row:
            ours, baseline = medians(count, lambda: sample(full), lambda: sample(empty))
            return ratio_row(f"{name} with 100,000 finished tasks; an empty board", ours, baseline, 1.5)

        yield row("Start-up until BOARD.md", 9, start_up)
        with full.serving(), empty.serving():
            yield row("`status`", 15, lambda home: timed(lambda: home.loops("status")))
            yield row("`health`", 15, lambda home: timed(lambda: home.loops("health")))
            yield row("Dispatching a chain of 10", 5, lambda home: home.job_time(chain("nothing", 10)))


def random_needs(dice: random.Random, count: int) -> list[list[int]]:
    return [dice.sample(range(i), min(i, dice.choice([0, 0, 1, 1, 2]))) for i in range(count)]


def accepting() -> Iterator[Row]:
    def accept(count: int) -> float:
        text = json.dumps(graph("nothing", random_needs(random.Random(count), count)))
        with rig("host") as home:
            home.loops("status")
            return timed(lambda: home.loops("submit", "-", stdin=text))

    large, small = medians(5, lambda: accept(1000), lambda: accept(100))
    yield ratio_row("Accepting and ordering 1,000 tasks; 100 tasks", large, small, 12)


def first_come_rounds(needs: list[list[int]]) -> int:
    done: set[int] = set()
    waiting: list[int] = []
    rounds = 0
    while len(done) < len(needs):
        waiting += [i for i, before in enumerate(needs) if done >= set(before) and i not in {*done, *waiting}]
        done |= set(waiting[:3])
        waiting = waiting[3:]
        rounds += 1
    return rounds


def least_rounds(needs: list[list[int]]) -> int:
    depths: list[int] = []
    for before in needs:
        depths.append(1 + max((depths[i] for i in before), default=0))
    return max(*depths, math.ceil(len(needs) / 3))


def schedule_length() -> Iterator[Row]:
    """Runs the graphs in lock step: each round, every running task is let go at once."""
    graphs = [random_needs(random.Random(seed), 18) for seed in range(8)]
    rounds = 0
    with rig("host") as home:
        home.role("gated", 'touch at; until [ -e "$LOOPS_TASK_DIR/go" ]; do sleep 0.01; done; rm at')
        with home.serving():
            for needs in graphs:
                job = home.loops("submit", "-", stdin=json.dumps(graph("gated", needs))).strip()
                while home.sql("SELECT 1 FROM tasks WHERE job = ? AND state != 'done'", job):
                    home.loops("resume")
                    time.sleep(0.25)
                    home.loops("pause")
                    for folder in home.home.glob("state/attempts/*/task"):
                        (folder / "go").touch()
                    while home.sql("SELECT 1 FROM attempts WHERE state != 'closed'"):
                        time.sleep(0.01)
                    rounds += 1
    bound, first_come = sum(map(least_rounds, graphs)), sum(map(first_come_rounds, graphs))
    yield Row("8 seeded graphs of 18 equal tasks on 3 slots; the lower bound, and first come first served",
              f"{rounds} rounds", f"{bound} and {first_come}", f"{rounds / bound:.2f}",
              "1.05 at most, and never longer", rounds <= min(1.05 * bound, first_come))


def memory() -> Iterator[Row]:
    with rig("host") as home, home.serving():
        time.sleep(1)
        idle = home.resident_mib()
        sizes = []
        for _ in range(10):
            home.finish(independent("commit", 100))
            sizes.append(home.resident_mib())
        own = home.resident_mib("RssAnon")
    yield Row("The daemon's resident memory after 1,000 tasks; idle, and after 100",
              f"{sizes[-1]:.1f} MiB, {own:.1f} of them its own", f"{idle:.1f} and {sizes[0]:.1f} MiB",
              f"{sizes[-1] - sizes[0]:+.1f} MiB", "25 MiB, and flat", sizes[-1] <= min(25, sizes[0] + 2))


def growth_row(measure: str, large: float, small: float, peak: float) -> Row:
    return Row(measure, f"{seconds(large)}, {peak:.0f} MiB", seconds(small), f"{large / small:.2f}",
               "11 at most, and under 64 MiB", large <= 11 * small and peak < 64)


def waiting_spec(number: int) -> Json:
    """A job that waits for another job, for a person, or in line for a slot."""
    kinds: list[Json] = [{"after": ["first"]}, {"approve_plan": True}, {}]
    return independent("rationed", 1) | kinds[number % 3]


def open_jobs() -> Iterator[Row]:
    def costs(count: int) -> tuple[float, float, float]:
        with rig("host") as home:
            role = {"agent": "command", "command": "true", "max_runs_per_minute": 1}
            (home.home / "roles/rationed.yaml").write_text(json.dumps(role))
            first = independent("nothing", 1) | {"name": "first", "approve_plan": True}
            home.loops("submit", "-", stdin=json.dumps(first))
            for number in range(count):
                (home.home / f"queue/{number}.json").write_text(json.dumps(waiting_spec(number)))
            with home.serving():
                while home.sql(UNSETTLED_TASKS):
                    time.sleep(0.1)
                intake = home.cpu()
                for _ in range(10):
                    home.finish(independent("nothing", 1))
                return intake, (home.cpu() - intake) / 10, home.resident_mib("VmHWM")

    (intake, step, peak), (small_intake, small_step, _) = costs(1000), costs(100)
    yield growth_row("CPU to take in 1,000 jobs that wait; 100 jobs", intake, small_intake, peak)
    yield growth_row("CPU for a job of one task beside those 1,000; beside the 100", step, small_step, peak)


def many_tasks() -> Iterator[Row]:
    def costs(spec: Json) -> tuple[float, float]:
        with rig("host") as home:
            home.role("rewrite", "echo $TASK_ID > file")
            with home.serving():
                before = home.cpu()
                home.finish(spec)
                return home.cpu() - before, home.resident_mib("VmHWM")

    for name, shape, role in (("independent tasks", independent, "nothing"),
                              ("tasks that land in a chain", chain, "rewrite")):
        (large, peak), (small, _) = costs(shape(role, 1000)), costs(shape(role, 100))
        yield growth_row(f"CPU for a job of 1,000 {name}; of 100", large, small, peak)


def large_diff() -> Iterator[Row]:
    """One task writes the files. Two more and a checker then start from them together."""
    def costs(megabytes: int, file_size: int) -> tuple[float, float]:
        with rig("host") as home:
            home.role("write", f"head -c {megabytes * 750_000} /dev/urandom | base64 -w 39"
                               f" | split -b {file_size} -a 5 -d")
            checker = {"agent": "command", "command": "true", "kind": "checker"}
            (home.home / "roles/check.yaml").write_text(json.dumps(checker))
            spec = graph("commit", [[], [0], [0], [0]])
            spec["tasks"][0]["assignee"], spec["tasks"][3]["assignee"] = "write", "check"
            with home.serving():
                before = home.cpu(children=True)
                job = home.finish(spec)
                assert (home.home / f"results/{job}/changes.patch").stat().st_size > megabytes * 1_000_000
                return home.cpu(children=True) - before, home.resident_mib("VmHWM")

    for name, file_size in (("10 kB", 10_000), ("10 MB", 10_400_000)):
        (large, peak), (small, _) = costs(100, file_size), costs(10, file_size)
        yield growth_row(f"CPU for a diff of 100 MB in files of {name}; of 10 MB", large, small, peak)
