"""Two tasks that change the same thing."""

import pytest

from harness.specs import by_attempt, gate, pre, task

POEM = "".join(f"line {number}\n" for number in range(10))


def race(home, origin, winner, loser, *repairs):
    """Both tasks start from the base, and the winner lands first."""
    origin.commit({"poem.txt": POEM, "logo.bin": b"\0base"})
    job = home.begin(pre(origin, task("winner", f"{winner}; {gate('win')}"),
                         task("loser", by_attempt(f"{loser}; {gate('lose')}", *repairs))))
    home.reach("lose")
    home.release("win")
    home.wait_for_state("winner", "done")
    home.release("lose")
    return job


def test_changes_to_different_lines_merge_with_no_agent(home, origin):
    job = race(home, origin, "sed -i 's/line 0/first/' poem.txt", "sed -i 's/line 9/last/' poem.txt")

    assert origin.read(home.wait(job)["branch"], "poem.txt") == POEM.replace(
        "line 0", "first").replace("line 9", "last")
    assert len(home.runs("loser")) == 1


def test_an_edit_follows_a_rename(home, origin):
    job = race(home, origin, "mv poem.txt ode.txt", "echo coda >> poem.txt")

    branch = home.wait(job)["branch"]
    assert origin.read(branch, "ode.txt") == POEM + "coda\n"
    assert "poem.txt" not in origin.files(branch)


def test_a_conflict_goes_back_to_the_agent_with_its_markers(home, origin):
    job = race(home, origin, "echo sun >> poem.txt", "echo moon >> poem.txt; touch extra.txt",
               "grep '^<<<<<<<' poem.txt; sed -i '/^[<=>|]\\{7\\}/d' poem.txt")

    branch = home.wait(job)["branch"]
    assert sorted(origin.read(branch, "poem.txt").removeprefix(POEM).split()) == ["moon", "sun"]
    assert "extra.txt" in origin.files(branch)
    assert home.contexts("loser")[1]["conflicts"] == ["poem.txt"]
    assert home.task("loser")["strikes"] == 0


@pytest.mark.parametrize("winner, loser, path", [
    ("rm poem.txt", "echo coda >> poem.txt", "poem.txt"),
    ("echo coda >> poem.txt", "rm poem.txt", "poem.txt"),
    ("mv poem.txt ode.txt", "mv poem.txt song.txt", "ode.txt"),
    ("printf '\\0red' > logo.bin", "printf '\\0blue' > logo.bin", "logo.bin"),
], ids=["delete and edit", "edit and delete", "two renames", "binary"])
def test_conflicts_without_markers_are_named_and_repaired(home, origin, winner, loser, path):
    job = race(home, origin, winner, loser, f"echo settled > {path}")

    assert origin.read(home.wait(job)["branch"], path) == "settled\n"
    assert path in home.contexts("loser")[1]["conflicts"]


def test_markers_never_land_and_three_failed_resolutions_block(home, origin):
    job = race(home, origin, "echo sun >> poem.txt", "echo moon >> poem.txt", "echo tried >> notes.txt")

    branch = home.wait(job, "blocked")["branch"]

    card = home.task("loser")
    assert card["state"] == "blocked" and "poem.txt" in card["reason"]
    assert len(home.runs("loser")) == 4
    assert origin.read(branch, "poem.txt") == POEM + "sun\n"


def append_all(home, origin, path):
    """Six tasks that all add a line to one file, and resolve any conflict."""
    origin.commit({path: "start\n"})
    home.configure(max_parallel=6, limits={"conflicts": 1})
    names = list("abcdef")
    resolve = f"sed -i '/^[<=>|]\\{{7\\}}/d' {path}"
    tasks = [task(name, by_attempt(f"echo {name} >> {path}; {gate('work')}", resolve)) for name in names]
    job = home.begin(pre(origin, *tasks, verify=f"! grep '^<<<' {path}"))
    home.release("work", 6)

    assert sorted(origin.read(home.wait(job)["branch"], path).split()) == [*names, "start"]
    return sorted(len(home.runs(name)) for name in names)


def test_a_task_keeps_its_place_so_it_resolves_one_conflict_at_most(home, origin):
    assert append_all(home, origin, "list.txt") == [1, 2, 2, 2, 2, 2]


def test_additions_to_a_changelog_need_no_agent(home, origin):
    assert append_all(home, origin, "CHANGELOG.md") == [1] * 6


def test_tasks_whose_files_overlap_never_run_together(home, origin):
    job = home.begin(pre(
        origin,
        task("a", f"mkdir src; echo a > src/x.c; {gate('work')}", files=["src/*.c"], priority="high"),
        task("b", "echo b >> src/x.c", files=["src/x.c"]),
        task("c", files=["c.txt"], priority="low")))
    home.wait_for_state("c", "done")

    assert home.states()["b"] == "ready"
    home.release("work")
    assert origin.read(home.wait(job)["branch"], "src/x.c") == "a\nb\n"
    assert len(home.runs("b")) == 1
