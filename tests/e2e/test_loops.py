"""Goal loops, delegation and messages."""

import json
import re

import pytest

from harness.model_server import Reply, bash
from harness.specs import by_attempt, gate, pre, result, task

PROMISE = "All  done. <promise>it   works</promise>"


def loop(home, origin, *iterations, **keys):
    """A loop whose lead runs one script in each iteration."""
    home.role("boss", ["sh", "-ec", by_attempt(*iterations)])
    return {"mode": "loop", "title": "Make it work", "repo": origin.url, "assignee": "boss",
            "completion_promise": "it works"} | keys


def hand_out(*tasks):
    return result("done", "Handed out", tasks=list(tasks))


def finish(**arguments):
    return Reply(calls=[("finish", {"status": "done"} | arguments)])


def progress(home, job):
    return [json.loads(line) for line in (home.results(job["id"]) / "progress.jsonl").open()]


def test_the_default_profile_leads_the_built_in_agent_past_a_false_claim(home, origin, model):
    model.script(finish(summary="First a", tasks=[task("a")]), finish(summary=PROMISE),
                 finish(summary="Then b", tasks=[task("b")]), finish(summary=PROMISE))
    spec = {"mode": "loop", "title": "Make it work", "repo": origin.url, "completion_promise": "it works",
            "verify": "true", "until": "cat a.txt b.txt"}

    job = home.run(spec)

    assert {"a.txt", "b.txt"} <= origin.files(job["branch"])
    lead = home.task("Lead: Make it work")
    assert (lead["role"], lead["strikes"]) == ("lead", 0)
    third = (home.runs(lead["title"])[2] / "prompt.md").read_text()
    assert "`until` fails" in third and "b.txt: No such file" in third and "First a" in third
    assert [len(line["tasks"]) for line in progress(home, job)] == [1, 0, 1, 0]
    assert "`until` fails" in progress(home, job)[1]["verdict"]
    assert "## Iteration 4" in (home.results(job["id"]) / "log.md").read_text()


def test_a_log_that_cannot_be_written_holds_no_slot(home, origin):
    home.configure(max_parallel=1)
    job = home.submit(loop(home, origin, hand_out(task("a", gate("work"))), result("done", PROMISE)))
    (home.results(job) / "log.md").mkdir(parents=True)

    home.start()

    home.reach("work")
    assert home.states()["a"] == "running"


def test_a_promise_before_min_iterations_or_in_other_words_does_not_end_the_loop(home, origin):
    spec = loop(home, origin, f"touch a.txt; {result('done', PROMISE)}",
                result("done", "<promise>it nearly works</promise>"), result("no_change", PROMISE),
                min_iterations=2, soft_budget=2)

    job = home.run(spec)

    assert len(progress(home, job)) == 3
    prompts = [(run / "prompt.md").read_text() for run in home.runs("Lead: Make it work")]
    assert ["soft budget" in prompt for prompt in prompts] == [False, True, False]


def test_max_iterations_blocks_and_keeps_the_work(home, origin):
    spec = loop(home, origin, hand_out(task("a")), hand_out(task("b")), result("done", PROMISE),
                max_iterations=2)

    job = home.run(spec, "blocked")

    assert "max_iterations" in job["reason"]
    assert {"a.txt", "b.txt"} <= origin.files(job["branch"])
    home.loops("unblock", job["id"])
    home.wait(job["id"])


def test_three_iterations_with_nothing_landed_block_as_stuck_and_list_refusals(home, origin):
    fetch = "curl -s http://closed.invalid/ || true"
    job = home.run(loop(home, origin, f"{fetch}; {result('done', 'Thinking')}"), "blocked")

    reason = home.task("Lead: Make it work")["reason"]
    assert "stuck" in reason and "loops allow closed.invalid" in reason
    assert len(progress(home, job)) == 3


@pytest.mark.parametrize("keys, words", [({"completion_promise": ""}, "completion_promise"),
                                         ({"profile": "deep"}, "deepplan"),
                                         ({"min_iterations": 3, "max_iterations": 2}, "never end")])
def test_a_loop_that_could_not_run_is_refused(home, origin, keys, words):
    spec = json.dumps(loop(home, origin, "true", **keys))

    assert words in home.loops("check", "-", stdin=spec, code=2).stderr


def test_deepplan_hands_on_artifacts_lands_nothing_and_runs_its_plan_once_approved(home, origin, model):
    def analyst(request):
        if len(request.body["messages"]) > 1:
            return finish(summary="Written")
        prompt = json.dumps(request.body)
        paths = re.search(r"must exist when you finish:((?:\\n- [\w./]+)+)", prompt)[1].split("\\n- ")[1:]
        plan = {"tasks": [task("second" if "Smaller, please" in prompt else "first")]}
        listing = "; ".join(f"find /task/in -type f | sort > {path}" for path in paths)
        return bash(f"mkdir -p findings critiques; {listing}; touch code.py; "
                    f"echo '{json.dumps(plan)}' > plan.json")
    model.otherwise = analyst

    job = home.run({"mode": "loop", "profile": "deepplan", "title": "Plan it", "repo": origin.url}, "blocked")

    artifacts = home.results(job["id"]) / "artifacts"
    assert len((artifacts / "draft.md").read_text().split()) == 3
    assert len((artifacts / "plan.md").read_text().split()) == 6
    assert (origin.branches(), home.states()["first"]) == (["main"], "todo")
    home.loops("check", artifacts / "plan.json")

    home.loops("comment", job["id"], "Smaller, please.")
    home.wait(job["id"], "blocked")
    home.loops("approve", job["id"])

    assert origin.files(home.wait(job["id"])["branch"]) == {"README.md", "second.txt"}


def test_a_waiting_parent_holds_no_slot_and_gets_its_childrens_results(home):
    home.configure(max_parallel=1)
    child = task("child", result("done", "The answer is 42"))

    home.run(pre(None, task("parent", by_attempt(hand_out(child), "true"))))

    assert home.contexts("parent")[1]["children"][0]["summary"] == "The answer is 42"


@pytest.mark.parametrize("limit, value", [("depth", 0), ("tasks", 1), ("runs", 2)])
def test_a_limit_stops_a_runaway_and_the_card_names_it(home, origin, limit, value):
    home.configure(limits={limit: value})

    job = home.run(pre(origin, task("parent", hand_out(task("child", "date +%N > a.txt")))), "blocked")

    assert f"limits.{limit}" in job["reason"]


def test_a_comment_on_the_job_reaches_a_running_built_in_agent_before_its_next_turn(home, origin, model):
    model.script(bash(f"touch a.txt; {gate('work')}"), finish(summary="Done"))
    job = home.begin(pre(origin, task("a", assignee="backend")))
    [folder] = home.reach("work")

    home.loops("comment", job, "Prefer tabs.")
    home.wait_until((folder / "task/messages.json").exists, "the comment is delivered")
    home.release("work")

    home.wait(job)
    assert "Prefer tabs." in json.dumps(model.requests[1].body)


@pytest.mark.contract
def test_a_note_reaches_the_siblings_once(home, origin):
    noting = f"echo 'The port is 8080' >> /task/out/notes; touch a.txt; {gate('work')}"
    job = home.begin(pre(origin, task("a", noting), task("b", after=["a"])))
    home.wait_until(lambda: home.task("b")["comments"], "the note is passed on")

    home.release("work")

    home.wait(job)
    assert [comment["body"] for comment in home.contexts("b")[0]["comments"]] == ["The port is 8080"]


def test_a_new_claim_runs_a_mended_until_on_the_same_tip(home, origin):
    home.configure(repos={origin.url: {"until": "false"}})
    job = home.run(loop(home, origin, result("done", PROMISE), max_iterations=1), "blocked")

    home.configure(repos={origin.url: {"until": "true"}})
    home.wait_until(lambda: "new settings" in home.daemon_log.read_text(), "the settings are in force")
    home.loops("unblock", job["id"])

    home.wait(job["id"])


def test_an_artifact_with_brackets_in_its_name_is_handed_on(home, origin):
    plan = json.dumps({"tasks": [task("a")]})
    home.write("config/profiles/own.yaml", {"plan": "plan.json", "artifacts": ["[id].md"]})
    script = f"touch '[id].md'; echo '{plan}' > plan.json"

    job = home.run(loop(home, origin, script, profile="own"), "blocked")

    assert (home.results(job["id"]) / "artifacts/[id].md").exists()


def test_an_artifact_may_be_a_file_in_one_attempt_and_a_folder_in_the_next(home, origin):
    plan = json.dumps({"tasks": [task("a")]})
    home.write("config/profiles/own.yaml", {"plan": "plan.json", "artifacts": ["notes"]})
    second = f"rm notes; mkdir notes; touch notes/a.md; echo '{plan}' > plan.json"

    job = home.run(loop(home, origin, "touch notes; exit 1", second, profile="own"), "blocked")

    assert (home.results(job["id"]) / "artifacts/notes/a.md").exists()
