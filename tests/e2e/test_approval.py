"""Where a job waits for a person's yes."""

import json

import pytest

from harness.model_server import plan
from harness.specs import auto, pre, task


def test_a_plan_waits_for_approval_and_a_comment_has_it_planned_again(home, origin, model):
    model.script(plan(task("grand")), plan(task("modest")))
    job = home.run(auto(origin, approve_plan=True), "blocked")
    home.wait_until(lambda: f"loops approve {job['id']}" in home.board(), "the board names the command")
    assert home.runs("grand") == []

    home.loops("comment", job["id"], "Think smaller.")

    home.wait_until(lambda: "modest" in home.states(), "there is a new plan")
    home.wait(job["id"], "blocked")
    assert "Think smaller." in model.requests[1].text and "grand" in model.requests[1].text
    assert home.runs("modest") == []

    home.loops("approve", job["id"])

    assert origin.files(home.wait(job["id"])["branch"]) == {"README.md", "modest.txt"}


@pytest.mark.parametrize("path, keys", [
    (".github/workflows/ci.yml", {}),
    ("deploy/live.conf", {"protected": ["deploy/**"]}),
])
def test_a_change_to_a_protected_path_holds_the_push(home, origin, path, keys):
    job = home.run(pre(origin, task("a", f"mkdir -p $(dirname {path}); touch {path}"), **keys), "blocked")

    assert path in job["reason"]
    [changed] = json.loads(home.loops("diff", job["id"], "--stat", "--json").stdout)["files"]
    assert changed["holds_push"]
    assert "has moved" in home.loops("approve", job["id"], "--tip", changed["from"], code=None).stderr
    assert origin.branches() == ["main"]

    home.loops("approve", job["id"], "--tip", changed["to"][:10])

    assert path in origin.files(home.wait(job["id"])["branch"])


def test_a_job_that_stops_for_a_question_does_not_push_a_protected_change(home, origin):
    home.configure(git={"push_task_branches": True})

    home.run(pre(origin, task("a", "touch .gitlab-ci.yml"),
                 task("b", "loops-guest blocked Why?", after=["a"])), "blocked")

    assert origin.branches() == ["main"]
