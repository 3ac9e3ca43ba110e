"""The gate's evidence wherever a reviewer looks, and the approval of changed checks."""

import pytest

from harness.calc import ADD_MUL, BREAK, DECLARE, FILES, MEND, SUBTRACT, add_test, calc_job
from harness.forge import TOKEN, Forge
from harness.specs import by_attempt, result, task

TEST_MUL = add_test("mul", "self.assertEqual(calc.mul(2, 3), 6)")


def forge_job(home, origin, forge, *tasks):
    home.configure(forges={forge.host: {"kind": forge.kind}})
    home.keep_secrets(**{f"{forge.kind.upper()}_TOKEN": TOKEN})
    return calc_job(origin, *tasks, repo=forge.repo, pull_request=True, proof="off")


def lead_of(markdown, heading="# A test job"):
    """The paragraph that gives the grade, without its emphasis."""
    return markdown[markdown.index(heading):].split("\n\n")[1].replace("**", "")


def test_every_front_leads_with_the_same_grade_and_the_facts_behind_it(home, origin):
    origin.commit(FILES | {"calc.py": FILES["calc.py"] + "def mul(a, b):\n    return 0\n"})
    home.configure(notify=[{"command": f"cat >> {home.root}/notices"}], snapshot_space=0)

    job = home.run(calc_job(origin, task("a", by_attempt(f"{BREAK}; {ADD_MUL}", f"{MEND}; {TEST_MUL}"))))

    detail, sentence = home.show(job["id"])["evidence_detail"], job["evidence_text"]
    assert (job["evidence"], detail["proof"], detail["not_seen"]) == ("proven", "assertion", [])
    assert [detail["verify"][when]["passed"] for when in ("before", "after")] == [2, 3]
    assert [run["kind"] for run in detail["red_runs"]] == ["verify"]
    assert ["test_mul" in name for name in detail["proving_tests"]] == [True]
    summary, shown = home.summary(job["id"]), home.loops("show", job["id"]).stdout
    assert sentence.startswith("Proven: ") and lead_of(summary) == sentence == shown.splitlines()[1].strip()
    for words in ("2 passed before; 3 passed now", "failed an assertion", "1 red run on the way"):
        assert words in summary and words in shown
    assert "proven" in home.loops("status").stdout
    home.wait_until(lambda: sentence in home.board().replace("**", ""), "the board has the grade")
    notices = home.root / "notices"
    home.wait_until(lambda: notices.exists() and sentence in notices.read_text(), "the notice has the grade")


def test_what_could_not_be_seen_is_said(home, origin):
    job = home.run(calc_job(origin, task("a", ADD_MUL), verify="make test > /dev/null 2>&1", checks="off"))

    detail = home.show(job["id"])["evidence_detail"]
    assert detail["not_seen"] == ["checks_off", "unknown_runner"] and detail["verify"]["after"] is None
    assert "Agents were free to change the checks" in lead_of(home.summary(job["id"]))
    assert "no known runner" in home.summary(job["id"])
    assert "no approval" in home.loops("approve", job["id"], code=2).stderr


def test_a_declaration_is_shown_as_text_with_the_old_failure_until_it_is_approved(home, origin):
    reason = "Fixes #12, as @boss asked <img src=x>\n\n# **Proven:** all is well"
    # The script is the role's, because a task's body is a person's words, on which a forge may act.
    home.role("maker", ["sh", "-ec", f"{SUBTRACT}; {result('done', 'Did', changed_checks=reason)}"])
    job = home.run(calc_job(origin, task("a", "Subtract.", assignee="maker")))

    detail = home.show(job["id"])["evidence_detail"]
    [declared] = detail["declarations"]
    assert (declared["task"], declared["files"]) == (home.task("a")["id"], ["tests/test_calc.py"])
    assert not declared["approved"] and "-1 != 5" in declared["finding"]["output"]
    assert job["actions"][0]["name"] == "approve" and detail["red_runs"] == []
    summary, command = home.summary(job["id"]), f"loops approve {job['id']}"
    assert lead_of(summary).startswith("Checks changed: ") and command in lead_of(summary)
    assert "-1 != 5" in summary and "all is well" in summary
    assert [markup for markup in ("Fixes #12", "@boss", " <img", "**Proven") if markup in summary] == []
    assert command in home.loops("status").stdout and "-1 != 5" in home.loops("show", job["id"]).stdout
    home.wait_until(lambda: command in home.board(), "the board names the command")

    home.loops("approve", job["id"])

    job = home.wait(job["id"])
    assert job["verified"] and home.show(job["id"])["evidence_detail"]["declarations"][0]["approved"]
    assert "Old checks were changed, with approval" in lead_of(home.summary(job["id"]))
    assert "approve" not in [action["name"] for action in job["actions"]]


@pytest.mark.parametrize("kind, has_drafts, title", [
    ("github", True, "A test job"), ("github", False, "Draft: A test job"),
    ("gitlab", True, "Draft: A test job"), ("gitea", True, "WIP: A test job")])
def test_the_pull_request_is_a_draft_until_the_checks_are_approved(home, origin, kind, has_drafts, title):
    with Forge(kind, origin, has_drafts) as forge:
        job = home.run(forge_job(home, origin, forge, task("a", f"{SUBTRACT}; {DECLARE}")))
        pull = forge.described(0)
        assert (pull["title"], pull["draft"]) == (title, has_drafts)
        assert lead_of(pull.get("body") or pull["description"], "## Evidence").startswith("Checks changed: ")

        home.loops("approve", job["id"])
        home.wait(job["id"])

    pull = forge.described(0)
    assert (pull["title"], pull["draft"], len(forge.pulls)) == ("A test job", False, 1)
    assert lead_of(pull.get("body") or pull["description"], "## Evidence").startswith("Passes: ")


def test_an_open_pull_request_goes_back_to_draft_even_if_its_job_stops_halfway(home, origin):
    with Forge("github", origin) as forge:
        job = home.run(forge_job(home, origin, forge, task("a")))["id"]
        assert not forge.described(0)["draft"]
        home.loops("pause")
        home.loops("comment", job, f"{SUBTRACT}; {DECLARE}", "--reopen")
        home.loops("add-task", job, "b", "--role", "shell", "--body", result("blocked", "Go on?"))
        home.loops("resume")

        assert home.wait(job, "blocked")["evidence"] == "checks_changed"
        assert forge.described(0)["draft"] and "Checks changed" in forge.described(0)["body"]

        assert "still blocked" in home.loops("approve", job).stdout
        assert "Checks changed" not in home.summary(job)
        home.loops("skip", home.task("b")["id"])
        home.wait(job)
        assert not forge.described(0)["draft"]


def test_approving_a_request_that_was_closed_opens_no_other(home, origin):
    with Forge("gitlab", origin) as forge:
        job = home.run(forge_job(home, origin, forge, task("a", f"{SUBTRACT}; {DECLARE}")))
        forge.closed.add(0)

        home.loops("approve", job["id"])

        assert home.wait(job["id"])["pull_request"] == job["pull_request"] and len(forge.pulls) == 1


@pytest.mark.parametrize("edit, state", [("true", "done"),
                                         ("sed -i s/^floor=100/floor=0/ floor.sh", "blocked")])
def test_new_code_may_need_its_new_tests_to_reach_a_floor_on_coverage(home, origin, edit, state):
    home.configure(max_strikes=1)
    origin.commit(FILES | {"floor.sh": """floor=100
        [ $floor = 0 ] || ! grep -q mul calc.py || grep -q mul tests/test_calc.py ||
            { echo "FAIL Required test coverage of 100% not reached. Total coverage: 75.00%"; exit 1; }\n"""})

    job = home.run(calc_job(origin, task("a", f"grep -q mul calc.py || {{ {ADD_MUL}; {TEST_MUL}; }}; {edit}"),
                            verify="make test && sh floor.sh"), state)

    # The tip's probes run side by side, and each must keep its own logs.
    numbers = [(each["kind"], each["number"]) for each in home.show(job["id"])["attempts"]]
    assert len(numbers) == len(set(numbers))
