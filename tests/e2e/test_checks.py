"""`setup`, `verify` and `until` mean what they would in CI, and a job shows what came of it."""

import json
import shlex

import pytest

from harness.model_server import Reply, bash
from harness.specs import pre, result, task

FAILING = [
    "false\ntrue", "false; true", "false | cat", "false && true\ntrue", "! true\ntrue", "(exit 3)\ntrue",
    "false && true\n# The end.\n", "x=$(false)\ntrue", "true &&\n  false &&\n  true\ntrue",
    "for n in 1 2; do\n  test $n = 2\ndone", "cat <<END\ntext\nEND\n! true\ntrue",
    "f() {\n  false\n  true\n}\nf", "no-such-program | cat\ntrue",
]
PASSING = [
    "false || true\ntrue", "set +e\nfalse\ntest $? = 1", "test a \\\n  = a\n\n# Why not?\ntrue\n",
    "if false\nthen\n  false\nfi\ntrue", "test \"$(cat <<END\na\nb\nEND\n)\" = 'a\nb'", "true &\nwait",
    "case a in\n  a) true ;;\n  *) false ;;\nesac\ntrue", "#!/bin/bash\nlist=(\n  a\n)\n[[ $list == a ]]",
    "exit 0\nfalse", "echo a |\n  grep a # It's there.\ntrue",
]


def finish():
    return Reply(calls=[("finish", {"status": "done", "summary": "Finished"})])


def test_a_script_stops_at_its_first_failure_and_only_there(home, origin):
    scripts = FAILING + PASSING
    lines = (f"loops-guest check {shlex.quote(script)} >&2 && echo passed || echo failed"
             for script in scripts)

    job = home.run(pre(origin, task("a", "{\n" + "\n".join(lines) + "\n} > verdicts.txt")))

    verdicts = dict(zip(scripts, origin.read(job["branch"], "verdicts.txt").split()))
    assert verdicts == dict.fromkeys(FAILING, "failed") | dict.fromkeys(PASSING, "passed")


@pytest.mark.parametrize("key", ["setup", "verify", "until"])
def test_each_command_of_a_job_sees_a_failure_that_is_not_its_last(home, origin, key):
    home.configure(limits={"repairs": 1}, max_strikes=1)

    job = home.run(pre(origin, task("a"), **{key: "[[ $CI == true ]]\nexit 7 | cat\ntrue"}), "blocked")

    assert "code 7" in home.loops("show", job["id"]).stdout


def test_the_built_in_agents_own_check_is_as_strict_as_the_gate(home, origin, model):
    model.script(bash("touch wrong"), finish(), bash("mv wrong right"), finish())

    job = home.run(pre(origin, task("a", assignee="backend"), verify="! test -e wrong\ntrue"))

    assert "line 1 failed" in model.requests[2].text
    assert (origin.files(job["branch"]), home.task("a")["strikes"]) == ({"README.md", "right"}, 0)


def test_a_check_can_compare_with_the_base_on_origin(home, origin):
    origin.commit({"release.txt": "1\n"}, branch="release/1")
    changes = "git diff --name-only origin/release/1...HEAD"
    verify = f"{changes}\ngit fetch --quiet origin release/1\ngit fetch --quiet --prune\n{changes}"

    home.run(pre(origin, task("a", f"{changes} > a.txt"), task("b", f"{changes} > b.txt", after=["a"]),
                 base_branch="release/1", verify=verify))

    assert (home.runs("b", "verify")[0] / "stdout.log").read_text().split() == ["a.txt", "b.txt"] * 2
    assert origin.read(home.job(home.task("b")["job"])["branch"], "b.txt") == "a.txt\n"


def test_a_checker_and_the_summary_get_every_request_and_criterion(home, origin):
    home.role("maker", "touch $TASK_ID")
    home.role("reviewer", result("done", "Good"), kind="checker")
    shelf = task("shelf", "Put up a shelf", assignee="maker", acceptance_criteria=["It is level"])
    books = task("books", "Sort the books", ["shelf"], assignee="maker", acceptance_criteria=["A is first"])

    job = home.run(pre(origin, shelf, books, task("review", assignee="reviewer", after=["books"])))

    judged = home.contexts("review")[0]["judged_tasks"]
    assert {each["body"]: each["acceptance_criteria"] for each in judged} == {
        "Put up a shelf": ["It is level"], "Sort the books": ["A is first"]}
    for text in ((home.runs("review")[0] / "prompt.md").read_text(), home.summary(job["id"])):
        for words in ("Put up a shelf", "It is level", "Sort the books", "A is first"):
            assert words in text


def test_a_job_that_changed_nothing_is_shown_with_each_reason_until_it_is_archived(home, origin):
    job = home.run(pre(origin, task("a", result("no_change", "The shelf is up already")),
                       task("b", result("no_change", "The books are in order"))))
    home.wait_until(lambda: "## Changed nothing" in home.board(), "the page shows the job")

    assert job["changed_nothing"] and origin.branches() == ["main"]
    assert "Ready for review" not in home.board()
    for text in (home.board(), home.loops("status").stdout, home.loops("show", job["id"]).stdout):
        assert "The shelf is up already" in text and "The books are in order" in text

    home.loops("archive", job["id"])
    home.wait_until(lambda: job["id"] not in home.board(), "the page drops the job")


def test_a_job_whose_tasks_undo_each_other_changed_nothing(home, origin):
    job = home.run(pre(origin, task("a"), task("b", f"rm a.txt; {result('done', 'Not needed')}", ["a"])))

    assert job["changed_nothing"] and origin.branches() == ["main"]
    assert "Not needed" in job["reason"]
    assert job["branch"] not in home.loops("status").stdout + home.summary(job["id"])


def test_a_red_base_offers_to_become_the_goal_and_partial_repairs_then_land(home, origin):
    job = home.run(pre(origin, task("a"), task("b", after=["a"]), verify="cat a.txt\ncat b.txt"), "blocked")
    offer = f"loops retry {job['id']} --fix-verify"
    assert offer in job["reason"] and offer in home.loops("status").stdout
    home.wait_until(lambda: offer in home.board(), "the page shows the offer")

    home.loops(*offer.split()[1:])

    branch = home.wait(job["id"])["branch"]
    assert [home.task(title)["strikes"] for title in "ab"] == [0, 0]
    assert origin.passes(branch, "cat a.txt b.txt")
    assert "passed `cat a.txt cat b.txt`" in home.summary(job["id"])


def test_one_flag_asks_for_red_tests_to_be_fixed(home, origin):
    home.configure(repos={origin.url: {"verify": "test -e mended"}})
    home.role("mender", "touch mended")
    home.start()

    job = home.loops("add", "Mend the tests", "--repo", origin.url, "--role", "mender", "--fix-verify")

    assert "mended" in origin.files(home.wait(job.stdout.strip())["branch"])


@pytest.mark.parametrize("made", ["a", "b"])
def test_fixing_verify_needs_both_it_and_the_jobs_own_goal(home, origin, made):
    home.configure(limits={"repairs": 1}, max_strikes=1)

    job = home.run(pre(origin, task(made), fix_verify=True, verify="cat a.txt\nexit 0", until="cat b.txt"),
                   "blocked")

    assert f"{'b' if made == 'a' else 'a'}.txt: No such file" in home.loops("show", job["id"]).stdout


def test_fixing_verify_is_refused_where_it_makes_no_sense(home, origin):
    spec = json.dumps(pre(origin, task("a"), fix_verify=True))
    assert 'no "verify"' in home.loops("submit", "-", stdin=spec, code=2).stderr

    job = home.run(pre(origin, task("a"), setup="false", verify="false"), "blocked")
    assert "--fix-verify" not in job["reason"]


@pytest.mark.parametrize("words", [[], ["--setup", " ", "--verify", " "]])
def test_a_trial_that_ran_nothing_does_not_pass(home, origin, words):
    done = home.loops("trial", origin.url, "--json", *words, code=1)

    assert not json.loads(done.stdout)["passed"] and "no `setup` and no `verify`" in done.stdout


def test_a_trial_runs_verify_though_the_entry_makes_it_a_goal(home, origin):
    home.configure(repos={origin.url: {"verify": "exit 7 | cat\ntrue", "fix_verify": True}})

    report = json.loads(home.loops("trial", origin.url, "--json", code=1).stdout)

    assert "code 7" in report["verify"]["reason"]
