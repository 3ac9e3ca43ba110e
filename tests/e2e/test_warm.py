"""Warm sandboxes: what they start with, and what must never come of it."""

import json
import os
import random
import shlex

import pytest

from harness.specs import gate, pre, result, task

MAKEFILE = """\
OBJECTS := $(patsubst src/%.in,out/%.o,$(shell find src -name '*.in' | sort))
out/all: $(OBJECTS) $(shell find src -type d)
\t@cat $(OBJECTS) > $@; echo linked
out/%.o: src/%.in shared.h
\t@mkdir -p $(@D); { echo $<; ls -lL $< | cut -c4; cat $^; } > $@; echo built $*
"""
PROJECT = {"Makefile": MAKEFILE, ".gitignore": "out/\n", "shared.h": "shared\n", "src/a.in": "a\n",
           "src/b.in": "b\n", "src/deep/c.in": "c\n"}


@pytest.fixture
def project(origin):
    origin.commit(PROJECT)
    return origin


def printed(folder):
    return (folder / "stdout.log").read_text().splitlines()


def checks(home, title):
    return [printed(folder) for folder in home.runs(title, "verify")]


@pytest.mark.contract
def test_make_builds_just_what_differs_and_the_tip_once_from_cold(home, project):
    job = home.run(pre(project, task("edit", "make; git diff-index --quiet HEAD; echo A > src/a.in"),
                       task("remove", "echo a > src/a.in; rm -r src/deep", after=["edit"]),
                       verify="make -s", checks="off"))

    assert printed(home.runs("edit")[0]) == ["make: 'out/all' is up to date."]
    assert checks(home, "edit") == [["built a", "linked"]] and checks(home, "remove") == [["linked"]]
    assert printed(home.results(job["id"]) / "checks/verify-1") == ["built a", "built b", "linked"]


def test_the_home_comes_too_and_nothing_that_an_agent_built_reaches_a_check(home, project):
    setup = "test -e ~/tool || { echo installed; echo genuine > ~/tool; }"
    forge = "echo forged | tee -a ~/tool out/a.o out/all out/extra; touch new.txt"
    verify = "make -s; test -z \"$(grep -r forged out ~/tool)\""

    home.run(pre(project, task("a", forge), task("b", after=["a"]), setup=setup, verify=verify))

    for title in "ab":
        [check] = home.runs(title, "verify")
        assert (check / "setup.log").read_text() == "" and printed(check) == []


def test_its_files_are_neither_committed_nor_reported_even_without_a_gitignore(home, project):
    setup = "test -d env || { mkdir env; touch env/pyvenv.cfg; echo code > env/package.py; }"

    job = home.run(pre(project, task("a", "test -e out/all; rm .gitignore; echo own > out/own; git add env"),
                       setup=setup, verify="make -s", checks="off"))

    assert project.files(job["branch"]) - project.files("main") == {"out/own"}
    assert len(home.runs("a")) == 1 and "env/" not in home.summary(job["id"])


def test_an_agent_builds_its_artifacts_from_cold(home, project):
    job = home.run(pre(project, task("a", "test ! -e out; make", artifacts=["out/"]), verify="make -s"))

    assert "out/all" in project.files(job["branch"])


def test_a_tracked_link_or_file_wins_over_the_snapshot(home, project, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    setup = "test -e deps || test -L deps || { mkdir deps; touch deps/package; }"
    project.commit({".gitignore": "out/\ndeps/\n"})
    script = f"rm -r deps; ln -s {outside} deps; echo mine > out/a.o; git add -f out/a.o"

    home.run(pre(project, task("a", script), setup=setup, checks="off",
                 verify="test ! -L deps || { cat out/a.o; ls out; }; make -s"))

    assert checks(home, "a")[0][:5] == ["mine", "a.o", "all", "b.o", "deep"] and not list(outside.iterdir())


def test_a_file_that_setup_rewrote_is_new(home, project):
    setup = "test -e skip || { echo B > src/b.in; touch -d 2001-01-01 src/b.in; }"

    home.run(pre(project, task("a", "touch skip"), setup=setup, verify="make -s", checks="off"))

    assert checks(home, "a") == [["built b", "linked"]]


def test_a_setup_that_cannot_be_repeated_costs_no_strike(home, project):
    home.configure(max_strikes=1)

    job = home.run(pre(project, task("a"), task("b", after=["a"]), setup="mkdir out", verify="make -s"))

    assert job["evidence"] == "passes"
    assert [[run["outcome"] for run in home.task(title)["attempts"] if run["kind"] == "agent"]
            for title in "ab"] == [["interrupted", "done"], ["done"]]


def test_stale_output_that_passes_warm_is_caught_on_the_tip_even_after_a_restart(home, project):
    home.configure(limits={"repairs": 0})
    verify = f"test -e src/b.in || test ! -e out || {gate('warm')}; make -s; test -e out/b.o"
    job = home.begin(pre(project, task("a", "rm src/b.in"), verify=verify, checks="off"))
    home.reach("warm")
    home.kill()
    home.release("warm")
    home.start()

    card = home.wait(job, "blocked")

    assert home.states()["a"] == "done" and (card["hold"], card["evidence"]) == ("checks", "none")


def test_the_cold_run_is_repeated_after_a_repair_that_finds_nothing_to_mend(home, project):
    setup = f"test -e out || test ! -e a.txt || {{ {gate('registry')}; test ! -e /task/outage; }}"
    home.role("once", f"if test -e a.txt; then {result('no_change', 'All is well')}; else touch a.txt; fi")
    job = home.begin(pre(project, task("a", assignee="once"), setup=setup, verify="make -s", checks="off"))
    (home.reach("registry")[0] / "task/outage").touch()
    home.release("registry")
    home.wait_for_state("Make `verify` pass on a fresh checkout (repair 1)", "running")
    for _ in ("the repair", "the second cold run"):
        home.release("registry")

    assert home.wait(job)["evidence"] == "passes" and len(home.tasks()) == 2


def test_a_job_that_stops_does_not_say_that_a_warm_tip_passes(home, project):
    home.configure(max_strikes=1)

    job = home.run(pre(project, task("a"), task("b", "false"), verify="make -s"), "blocked")

    assert "passed only in a warm sandbox" in home.summary(job["id"])


def test_a_file_from_the_snapshot_lands_once_it_is_no_longer_ignored_and_is_staged(home, project):
    project.commit({".gitignore": "out/\npins.lock\n"})
    build = "test -e pins.lock || echo pins > pins.lock"

    job = home.run(pre(project, task("a", f"echo out/ > .gitignore; {build}; git add -A"), verify=build))

    assert project.read(job["branch"], "pins.lock") == "pins\n"


def test_a_report_from_the_snapshot_is_not_the_new_runs(home, project):
    report = shlex.quote("<testsuite><testcase name='t'/></testsuite>")
    verify = f"test -e out || {{ mkdir out; echo {report} > out/r.xml; touch -d tomorrow out/*; }}"

    home.run(pre(project, task("a"), verify=verify))

    warm, cold = home.runs("a", "verify")
    assert not (warm / "tests.json").exists() and (cold / "tests.json").exists()


def test_a_job_stays_warm_after_a_sync(home, project):
    home.role("build", "make; touch $TASK_ID")
    job = home.run(pre(project, task("a", assignee="build"), verify="make -s", checks="off"))
    project.commit({"src/b.in": "B\n"})
    home.loops("sync", job["id"])
    home.wait(job["id"])
    earlier = home.states()

    home.loops("comment", job["id"], "Go on", "--reopen")
    home.wait(job["id"])

    [later] = home.states().keys() - earlier
    assert printed(home.runs(later)[0]) == ["built b", "linked"]


def test_a_snapshot_from_before_the_clock_was_set_back_is_not_used(home, project):
    job = home.begin(pre(project, task("a", f"{gate('work')}; touch a.txt"), verify="make -s", checks="off"))
    home.reach("work")
    [record] = home.root.glob("state/snapshots/*/snapshot.json")
    written = json.loads(record.read_text())
    record.write_text(json.dumps(written | {"newest_ns": written["newest_ns"] + 3600 * 10**9}))

    home.release("work")
    home.wait(job)

    assert "built a" in checks(home, "a")[0]


def test_the_host_runtime_stays_cold(home, project):
    home.configure(runtime="host")
    home.role("look", "test ! -e out && touch a.txt")

    home.run(pre(project, task("a", assignee="look"), verify="make -s", checks="off"))

    assert "built a" in checks(home, "a")[0]


def random_time(dice):
    return dice.choice(["2001-01-01", "'1 hour ago'", "now", "'1 hour'", "2100-01-01"])


def random_change(dice, sources):
    """Shell for one change, which is noted in `sources` too."""
    old = dice.choice(sorted(sources))
    new = f"src/{dice.choice(['', 'deep/', 'deep/er/', 'other/'])}{dice.choice('abcd')}.in"
    other = dice.choice(sorted(sources))
    kind = dice.choice(["write", "write", "remove", "rename", "swap", "link", "mode", "time", "header"])
    if kind in ("remove", "rename") and len(sources) > 1 and old != new:
        sources.remove(old)
        sources.update([new] if kind == "rename" else [])
        return f"rm {old}" if kind == "remove" else f"mkdir -p $(dirname {new}); mv {old} {new}"
    if kind == "swap" and old != other:
        return f"mv {old} swap; mv {other} {old}; mv swap {other}"
    others = {"link": f"ln -sfr {dice.choice(['README.md', '.gitignore'])} {old}",
              "mode": f"test -L {old} || chmod +x {old}",
              "time": f"touch -h -d {random_time(dice)} {old}",
              "header": f"echo {dice.choice(['shared', 'common'])} > shared.h"}
    if kind in others:
        return others[kind]
    sources.add(new)
    return f"mkdir -p $(dirname {new}); rm -f {new}; echo {dice.choice('abc')} > {new}"


@pytest.mark.parametrize("seed", range(1, int(os.environ.get("LOOPS_TEST_SEEDS", 3)) + 1))
def test_a_warm_check_and_a_cold_one_agree(home, project, seed):
    dice = random.Random(seed)
    sources = {path for path in PROJECT if path.startswith("src/")}
    before = "; ".join(f"touch -d {random_time(dice)} {path}" for path in [*sorted(sources), "src"])
    after = "; ".join(f"touch -d {random_time(dice)} out/{name}" for name in "a.o b.o deep/c.o all".split())
    verify = (f"if [ ! -e t0 ]; then {before}; make -s; {after}; "
              "else test -e out || echo cold; make -s >&2; cat out/all; fi")
    titles = [f"t{number}" for number in range(5)]
    tasks = [task(title, "\n".join([*(random_change(dice, sources) for _ in range(2)), f"touch {title}"]),
                  after=titles[:number][-1:]) for number, title in enumerate(titles)]

    job = home.run(pre(project, *tasks, verify=verify, checks="off"))

    for title, commit in zip(titles, project.commits(job["branch"]), strict=True):
        [warm] = home.runs(title, "verify")
        assert project.passes(commit, f" make -s && diff out/all {warm}/stdout.log"), title
