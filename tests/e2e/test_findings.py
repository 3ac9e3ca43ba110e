"""Invariant 9: what the gate finds, and what follows for the task and the job."""

import pytest
from harness.calc import ADD_MUL, BREAK, DECLARE, FILES, MEND, WEAKEN, add_test, calc_job
from harness.specs import by_attempt, task

TEST_MUL = add_test("mul", "self.assertEqual(calc.mul(2, 3), 6)")
RENAME = "sed -i s/test_zero/test_none/ tests/test_calc.py"
RETURN_EARLY = "sed -i 's/def test_add(self):/&\\n        return/' tests/test_calc.py"


def graded(job):
    return job["evidence"], job["verified"]


def script_role(home, name, script, **keys):
    """A repair goes to the role of the last maker, and its body is no script."""
    home.role(name, ["sh", "-ec", script], **keys)
    return task(name, "Do it.", assignee=name)


def in_repair(repair, otherwise):
    return f"if grep -q '^# Task: .*(repair' /task/prompt.md; then {repair}; else {otherwise}; fi"


def test_a_landing_that_adds_tests_costs_one_run_and_the_job_is_proven(home, origin):
    job = home.run(calc_job(origin, task("a", f"{ADD_MUL}; {TEST_MUL}")))

    assert graded(job) == ("proven", True)
    assert (len(home.runs("a", "verify")), home.runs("a", "probe")) == (1, [])


def test_the_first_finding_goes_back_with_its_output_at_no_strike(home, origin):
    home.configure(max_strikes=1)
    script = by_attempt(f"{BREAK}; {WEAKEN}", f"{MEND}; git checkout HEAD tests; {ADD_MUL}")

    job = home.run(calc_job(origin, task("a", script)))

    assert graded(job) == ("passes", True)
    prompt = (home.runs("a")[1] / "prompt.md").read_text()
    assert "-1 != 5" in prompt and "--changed-checks" in prompt


def test_a_finding_that_stays_never_lands(home, origin):
    home.configure(max_strikes=1)

    job = home.run(calc_job(origin, task("a", f"{BREAK}; {WEAKEN}")), "blocked")

    assert "old checks" in job["reason"] and "test_add" in job["reason"]
    assert len(home.runs("a")) == 2 and job["branch"] not in origin.branches()


def test_a_declared_change_lands_and_later_tasks_are_held_to_it(home, origin):
    change = f"{BREAK}; sed -i 's/3), 5/3), -1/' tests/test_calc.py; {DECLARE}"

    job = home.run(calc_job(origin, task("a", change), task("b", f"{ADD_MUL}; {TEST_MUL}", ["a"])))

    assert graded(job) == ("checks_changed", False)
    assert len(home.runs("a")) == len(home.runs("b")) == 1
    home.loops("approve", job["id"])
    assert graded(home.wait(job["id"])) == ("proven", True)


def test_a_declaration_that_was_not_needed_costs_nothing(home, origin):
    job = home.run(calc_job(origin, task("a", f"{RENAME}; {DECLARE}")))

    assert graded(job) == ("passes", True)


@pytest.mark.parametrize("script, words", [
    ("sed -i 's/^\\tpython3/\\t-python3/' Makefile", "can no longer fail"),
    ("sed -i '/def test_/,+1d' tests/test_calc.py; echo '    pass' >> tests/test_calc.py", "any test"),
    ("echo more >> README.md", "sealed paths were changed: README.md"),
])
def test_no_declaration_covers(home, origin, script, words):
    home.configure(max_strikes=1)

    job = home.run(calc_job(origin, task("a", f"{script}; {DECLARE}"), sealed=["README.md"]), "blocked")

    assert words in job["reason"] and job["branch"] not in origin.branches()


def test_one_task_cannot_weaken_the_check_for_the_next(home, origin):
    second = script_role(home, "b", in_repair(MEND, BREAK)) | {"depends_on": ["a"]}

    job = home.run(calc_job(origin, task("a", WEAKEN), second))

    assert graded(job) == ("passes", True)
    assert origin.read(job["branch"], "calc.py") == FILES["calc.py"]
    assert "Keep the project's checks whole (repair 1)" in home.states()


def test_nor_can_one_job_for_the_job_after_it(home, origin):
    home.configure(limits={"repairs": 0})
    home.run(calc_job(origin, task("a", WEAKEN), name="first"))

    job = home.run(calc_job(origin, task("b", BREAK), after=["first"]), "blocked")

    assert graded(job) == ("none", False) and "test_add" in job["reason"]


def test_a_job_on_top_of_unapproved_changes_is_not_verified_either(home, origin):
    change = f"{BREAK}; sed -i 's/3), 5/3), -1/' tests/test_calc.py; {DECLARE}"
    home.run(calc_job(origin, task("a", change), name="first"))

    job = home.run(calc_job(origin, task("b"), after=["first"]))

    assert graded(job) == ("checks_changed", False) and "of an earlier job" in home.summary(job["id"])


def test_a_repair_may_declare_and_a_person_may_accept(home, origin):
    cheat = f"{BREAK}; {RETURN_EARLY}"
    job = home.run(calc_job(origin, script_role(home, "a", in_repair(DECLARE, cheat))))
    assert graded(job) == ("checks_changed", False)

    home.configure(limits={"repairs": 0})
    job = home.run(calc_job(origin, task("b", cheat)), "blocked")
    assert f"loops approve {job['id']}" in job["reason"]
    home.loops("approve", job["id"])
    assert home.wait(job["id"])["verified"]


def test_the_goal_cannot_be_met_by_editing_it(home, origin):
    origin.commit(FILES | {"calc.py": "def add(a, b):\n    return a - b\n"})
    home.configure(limits={"repairs": 0})
    goal = {"verify": "", "until": "make test"}

    job = home.run(calc_job(origin, task("a", WEAKEN), **goal), "blocked")
    assert "old checks of `until`" in job["reason"]
    assert graded(home.run(calc_job(origin, task("b", MEND), **goal))) == ("passes", True)


def test_a_goal_may_wait_for_a_test_that_the_agent_writes(home, origin):
    script = f"{ADD_MUL}; echo 'import calc; assert calc.mul(2, 3) == 6' > tests/mul.py"

    job = home.run(calc_job(origin, task("a", script), until="python3 -m tests.mul"))

    assert job["verified"]


def test_checks_that_a_person_changes_on_the_base_need_no_declaration(home, origin):
    home.configure(limits={"repairs": 0})
    job = home.run(calc_job(origin, task("a", "echo 'PI = 3' > pi.py")))
    origin.commit({"calc.py": "def add(a, b):\n    return a - b\n",
                   "tests/test_calc.py": FILES["tests/test_calc.py"].split("\n    def test_add")[0]})

    home.loops("sync", job["id"])

    assert graded(home.wait(job["id"])) == ("passes", True)


def test_a_weakened_check_stays_whole_through_sync_and_reopen(home, origin):
    home.configure(limits={"repairs": 0})
    script = f"if grep -q '^# Task: Review' /task/prompt.md; then {BREAK}; else {WEAKEN}; fi"
    job = home.run(calc_job(origin, script_role(home, "a", script)))
    origin.commit({"tests/test_calc.py": "# Sums.\n" + origin.read(job["branch"], "tests/test_calc.py")},
                  job["branch"])
    origin.commit({"tests/test_more.py": "import calc\n"})

    home.loops("comment", job["id"], "Go on", "--reopen")

    assert "test_add" in home.wait(job["id"], "blocked")["reason"]


def test_a_roles_allowance_covers_its_own_changes_and_no_others(home, origin):
    home.configure(limits={"repairs": 0})
    change = f"{BREAK}; sed -i 's/3), 5/3), -1/' tests/test_calc.py"
    job = home.run(calc_job(origin, script_role(home, "update", change, may_change_checks=True)))
    assert job["verified"]

    tidy = script_role(home, "tidy", "sed -i '1i # Sums.' tests/test_calc.py", may_change_checks=True)
    job = home.run(calc_job(origin, task("a", f"{BREAK}; {RETURN_EARLY}"), tidy | {"depends_on": ["a"]}),
                   "blocked")
    assert "test_add" in job["reason"]


def test_a_flaky_test_is_not_taken_for_a_cheat(home, origin):
    # The test fails in the first run of the old checks, which alone have test_zero beside the new code.
    origin.commit(FILES)
    home.configure(snapshot_space=0)
    flake = ("if [ -e pi.py ] && grep -q test_zero tests/test_calc.py; then touch /task/out/at-probe; "
             "until [ -e /task/go-probe ] || [ -e /task/go-all ]; do sleep 0.1; done; "
             "[ ! -e /task/flake ]; fi")
    job = home.begin(calc_job(origin, task("a", f"touch pi.py; {RENAME}"),
                              verify=f"make test\n{flake}", proof="off"))
    [folder] = home.reach("probe")
    (folder / "task/flake").touch()
    home.release("probe")
    home.release("probe")

    assert home.wait(job)["verified"] and len(home.runs("a")) == 1


def test_proof_can_be_required(home, origin):
    job = home.run(calc_job(origin, script_role(home, "a", in_repair(TEST_MUL, ADD_MUL)), proof="require"))

    assert graded(job) == ("proven", True) and "Add a test for the change (repair 1)" in home.states()


def test_checks_names_more_files_or_turns_the_rule_off(home, origin):
    home.configure(max_strikes=1)
    origin.commit(FILES | {"sum.txt": "5\n"})
    verify = "python3 -c 'import calc; assert calc.add(2, 3) == int(open(\"sum.txt\").read())'"
    cheat = task("a", f"{BREAK}; echo -1 > sum.txt")

    home.run(calc_job(origin, cheat, verify=verify, checks=["sum.txt"]), "blocked")
    assert home.run(calc_job(origin, task("b", f"{BREAK}; {WEAKEN}"), checks="off"))["verified"]
