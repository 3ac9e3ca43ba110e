"""Invariants 3 and 4, over seeded random graphs with conflicts, crashes, failed checks and restarts."""

import os
import random

import pytest

from harness.specs import by_attempt, pre, task

SEEDS = range(int(os.environ.get("LOOPS_TEST_SEEDS", 3)))
SHARED = ["red.log", "green.log", "blue.log"]
VERIFY = "test ! -e poison && ! grep -q '^[<=>]\\{7\\}' *.log"


def random_task(chance, name, earlier):
    after = chance.sample(earlier, chance.randint(0, min(2, len(earlier))))
    # Only the first attempt edits, so work that is dropped on the way is never made good.
    edits = [f"echo {name} >> {file}" for file in chance.sample(SHARED, chance.randint(1, 2))]
    edits.append(f"ls > {name}.saw")
    edits.append(chance.choice(["true", "true", "exit 1", "touch poison"]))
    repair = "rm -f poison; sed -i '/^[<=>|]\\{7\\}/d' *.log"
    return task(name, by_attempt("; ".join(edits), repair), after=after)


@pytest.mark.parametrize("seed", SEEDS)
def test_work_lands_once_and_after_what_it_depends_on(home, origin, seed):
    chance = random.Random(seed)
    names = [f"t{number}" for number in range(7)]
    tasks = [random_task(chance, name, names[:index]) for index, name in enumerate(names)]
    origin.commit({file: "" for file in SHARED})
    job = home.begin(pre(origin, *tasks, verify=VERIFY))

    for landed in sorted(chance.sample(range(1, len(names)), 2)):
        home.wait_until(lambda: list(home.states().values()).count("done") >= landed, f"{landed} are done")
        home.kill()
        home.start()
    branch = home.wait(job)["branch"]

    for each in tasks:
        saw = origin.read(branch, f"{each['title']}.saw").split()
        assert {f"{name}.saw" for name in each["depends_on"]} <= set(saw)
    for file in SHARED:
        assert sorted(origin.read(branch, file).split()) == [
            each["title"] for each in tasks if f">> {file}" in each["body"]]
    assert [origin.passes(commit, VERIFY) for commit in origin.commits(branch)] == [True] * len(names)
