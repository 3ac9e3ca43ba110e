"""The store of snapshots: who may use one, the reuse of a base's check, and the bound on disk."""

import json

import pytest

from harness.specs import pre, result, task

BUILD = "test -e ~/built || { echo building; head -c 1000000 /dev/zero > ~/built; }"
NOTHING = result("no_change", "All is well")
REPORT = "echo '<testsuite><testcase name=\"one\"/><testcase name=\"two\"/></testsuite>' > report.xml"


def run(home, origin, script="", **keys):
    title = f"t{len(home.tasks())}"
    return home.run(pre(origin, task(title, script), **{"setup": BUILD, "verify": "true"} | keys))["id"]


def base_check(home, job):
    return home.results(job) / "checks/base_check-1"


def was_reused(home, job):
    return not (base_check(home, job) / "setup.log").exists()


def stored(home):
    return set(home.root.glob("state/snapshots/*"))


def test_a_job_on_the_same_commit_reuses_the_check_of_the_base(home, origin):
    first = run(home, origin, verify=REPORT)
    second = run(home, origin, verify=REPORT)

    assert not was_reused(home, first) and was_reused(home, second)
    assert f"this check passed in job {first}" in (base_check(home, second) / "stdout.log").read_text()
    assert f"in job {first}" in home.summary(second)
    assert json.loads((base_check(home, second) / "tests.json").read_text())["passed"] == ["one", "two"]
    assert (home.runs("t1")[0] / "setup.log").read_text() == ""


def test_a_reused_check_still_holds_the_work_to_its_tests(home, origin):
    home.configure(max_strikes=1)
    verify = f"{REPORT}; test ! -e fewer || sed -i 's/<testcase name=\"two\".>//' report.xml"
    run(home, origin, verify=verify)

    job = home.run(pre(origin, task("cheat", "touch fewer"), setup=BUILD, verify=verify), "blocked")

    assert was_reused(home, job["id"]) and "two" in home.task("cheat")["reason"]


def test_anything_that_could_change_the_outcome_has_it_run_again(home, origin):
    home.loops("trial", origin.url, "--setup", BUILD, "--verify", "true")
    changes = [{}, {"sandbox": {"memory": "1g"}}, {"allow": ["example.org"]}, {"verify": ":"},
               {"setup": f"{BUILD}; :"}, {"env": {"MODE": "other"}}]
    jobs = [run(home, origin, NOTHING, **keys) for keys in changes]
    origin.commit({"new.txt": ""})

    assert not [job for job in [*jobs, run(home, origin, NOTHING)] if was_reused(home, job)]


def test_a_secret_is_not_kept_and_what_it_fetched_is_only_for_jobs_that_have_it(home, origin):
    secret = "tok-5d1e7c90ab34"
    home.keep_secrets(TOKEN=secret)
    setup = ("mkdir -p ~/.cache/tool; ls ~/.cache; touch ~/.cache/private ~/.cache/tool/index; "
             "echo $TOKEN | tee ~/.npmrc > ~/.cache/tool/login")
    run(home, origin, setup=setup, env={"TOKEN": "${TOKEN}"})

    [snapshot] = stored(home)
    assert [file.name for file in (snapshot / "home").rglob("*") if file.is_file()] == ["private"]
    assert not [file for file in snapshot.rglob("*") if file.is_file() and secret in file.read_text()]
    assert (base_check(home, run(home, origin, setup=setup)) / "setup.log").read_text() == "tool\n"


def test_the_least_recently_used_goes_first(home, origin):
    home.configure(snapshot_space="2500k")
    for name in "abac":
        run(home, origin, NOTHING, env={"NAME": name})

    assert len(stored(home)) == 2
    again = [run(home, origin, NOTHING, env={"NAME": name}) for name in "ab"]
    assert [was_reused(home, job) for job in again] == [True, False]


@pytest.mark.parametrize("space, kept", [("0", 0), ("500k", 1)])
def test_with_too_little_space_sandboxes_start_cold(home, origin, space, kept):
    home.configure(snapshot_space=space)
    run(home, origin)

    assert len(stored(home)) == kept and (home.runs("t0")[0] / "setup.log").read_text() == "building\n"


def test_a_short_disk_removes_them(home, origin):
    home.loops("trial", origin.url, "--setup", BUILD)
    assert stored(home)

    home.configure(min_free_space="4t")
    home.start()

    home.wait_until(lambda: not stored(home), "the snapshot is gone")


@pytest.mark.parametrize("damage", ["power cut", "lost file"])
def test_one_that_is_not_whole_means_a_cold_start(home, origin, damage):
    run(home, origin, NOTHING)
    home.stop()
    [snapshot] = stored(home)
    if damage == "power cut":
        record = snapshot / "snapshot.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | {"boot": "an earlier one"}))
        (snapshot / "durable").unlink(missing_ok=True)
    (snapshot / "home/built").write_text("")

    job = run(home, origin, "test -s ~/built; touch a.txt")

    assert was_reused(home, job) == (damage == "lost file") and len(home.runs("t1")) == 1
