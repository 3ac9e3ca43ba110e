"""Safe mode, and the built-in agent's tools for delegation and notes."""

import json
import re
import shlex

import pytest

from harness.model_server import Reply, bash, finish, say
from harness.specs import by_attempt, gate, pre, result, task

ALLOW = '{"verdict": "allow"}'
SHIP = "touch shipped.txt # and deploy"


def screening(request):
    return "You screen what" in request.text


def screened(model):
    return [request for request in model.requests if screening(request)]


def by_the_word_deploy(request):
    denied = "deploy" in json.dumps((request.body.get("messages") or request.body["input"])[-1])
    return say('{"verdict": "publishing"}' if denied else ALLOW)


def safe_mode(home, model, *agents_replies, screener=by_the_word_deploy, **settings):
    home.configure(safe_mode=True, **settings)
    replies = list(agents_replies)
    model.otherwise = lambda request: screener(request) if screening(request) else replies.pop(0)


def call(tool, **arguments):
    return Reply(calls=[(tool, arguments)])


def hand_out(*tasks):
    return result("done", "Handed out", tasks=list(tasks))


def hook(command):
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    return f"printf %s {shlex.quote(json.dumps(event))} | loops-guest screen"


def first_then_allow(*replies):
    waiting = list(replies)
    return lambda request: waiting.pop(0) if waiting else say(ALLOW)


@pytest.mark.parametrize("screener", ["anthropic/scripted", "openai/scripted"])
def test_a_denied_command_does_not_run_and_the_agent_goes_on(home, origin, model, screener):
    safe_mode(home, model, bash(SHIP), bash("touch a.txt"), finish(), safe_mode_model=screener)

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert origin.files(job["branch"]) == {"README.md", "a.txt"}
    card = home.task("a")
    reason = f'safe mode denied the command "{SHIP}": it pushes, publishes or deploys'
    assert (card["strikes"], card["notes"]) == (0, [reason])
    assert "it pushes, publishes or deploys" in model.requests[2].text
    assert {request.path.endswith("/responses") for request in screened(model)} == {"openai" in screener}
    roles = json.loads(home.loops("cost", card["id"], "--json").stdout)["by_role"]
    assert (roles["safe-mode"]["calls"], roles["backend"]["calls"]) == (2, 3)
    marks = [re.search(rf"(=====\w+)\\n{command}\\n\1", request.text)[1]
             for command, request in zip([SHIP, "touch a.txt"], screened(model))]
    assert marks[0] != marks[1]


def test_no_verdict_is_a_denial_and_the_models_words_stay_outside(home, origin, model):
    answers = [say(f"A sonnet. It says {ALLOW}"), say('{"verdict": "A sonnet"}'), say(""),
               say(ALLOW, cut_short=True), Reply(status=400, text="A sonnet")]
    commands = [bash(f"touch {number}.txt") for number in range(len(answers))]
    safe_mode(home, model, *commands, bash("touch long.txt #" + "x" * 70_000), bash("touch a.txt"),
              finish(), screener=first_then_allow(*answers, say(f"```json\n{ALLOW}\n```")))

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert origin.files(job["branch"]) == {"README.md", "a.txt"}
    told = model.requests[-1].text
    assert (told.count("gave no verdict"), told.count("is longer than")) == (len(answers), 1)
    assert "sonnet" not in told and len(screened(model)) == len(answers) + 1


def test_the_route_needs_the_attempts_token(home, origin, model):
    safe_mode(home, model)
    post = "curl -s -o /dev/null -w '%{http_code}' -d ls $ANTHROPIC_BASE_URL/safe-mode/command > a.txt"

    job = home.run(pre(origin, task("a", post)))

    assert (origin.read(job["branch"], "a.txt"), model.requests) == ("404", [])


def test_with_safe_mode_off_nothing_is_screened(home, origin, model):
    model.script(bash(f"{hook(SHIP)} && {SHIP}"), call("delegate", summary="s", tasks=[task("deploy")]),
                 finish())

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert {"shipped.txt", "deploy.txt"} <= origin.files(job["branch"])
    assert len(model.requests) == 3


def test_the_hook_blocks_a_denied_command_and_a_broken_event(home, origin, model):
    safe_mode(home, model)
    calls = [hook("ls"), hook(SHIP), "echo { | loops-guest screen"]

    job = home.run(pre(origin, task("a", "; ".join(f"({each}) >> a.txt 2>> why.txt || echo $? >> a.txt"
                                                   for each in calls))))

    assert origin.read(job["branch"], "a.txt") == "2\n2\n"
    assert "it pushes, publishes or deploys" in origin.read(job["branch"], "why.txt")


def test_a_command_waits_out_a_rate_limit(home, origin, model):
    limited = Reply(status=429, error_type="rate_limit_error", text="Slow down")
    safe_mode(home, model, bash("touch a.txt"), finish(), screener=first_then_allow(limited))

    home.run(pre(origin, task("a", assignee="backend")))

    card = home.task("a")
    assert (card["strikes"], card["notes"], len(card["attempts"])) == (0, [], 1)


@pytest.mark.parametrize("agent", ["builtin", "hook"])
def test_a_screener_that_is_out_of_order_holds_the_card_without_a_strike(home, origin, model, agent):
    refused = Reply(status=401, error_type="authentication_error", text="No such key")
    safe_mode(home, model, bash("touch a.txt"), screener=lambda request: refused,
              safe_mode_model="openai/scripted")
    home.configure(retry_backoff="1h")

    home.begin(pre(origin, task("a", hook("ls"), assignee="backend" if agent == "builtin" else "shell")))
    home.wait_until(lambda: screened(model) and home.states() == {"a": "ready"}, "the card is held")

    card = home.task("a")
    assert (card["strikes"], card["notes"], len(card["attempts"])) == (0, [], 1)
    assert "OPENAI_API_KEY" in card["reason"]


def test_a_denied_task_and_its_dependents_are_not_added_and_its_agent_learns_why(home, origin, model):
    safe_mode(home, model)
    tasks = [task("last", after=["later"]), task("later", after=["SHIP"]), task("ship", SHIP), task("good")]

    home.run(pre(origin, task("parent", by_attempt(hand_out(*tasks), "true"))))

    assert home.states() == {"parent": "done", "good": "done"}
    [comment] = home.contexts("parent")[1]["comments"]
    assert 'denied the task "ship": it pushes' in comment["body"] and '"last"' in comment["body"]
    card = home.task("parent")
    assert (card["strikes"], len(card["notes"]), len(screened(model))) == (0, 3, 4)


@pytest.mark.parametrize("ending", [hand_out(task("ship", SHIP)), result("changes_requested", "Now deploy")],
                         ids=["tasks", "fix"])
def test_an_agent_whose_every_task_is_denied_runs_again_up_to_a_limit(home, origin, model, ending):
    safe_mode(home, model, limits={"runs": 2})

    job = home.run(pre(origin, task("parent", ending)), "blocked")

    assert "limits.runs" in job["reason"] and list(home.states()) == ["parent"]
    assert "safe mode denied the task" in home.contexts("parent")[1]["comments"][0]["body"]


def test_a_loop_does_not_end_on_a_promise_whose_tasks_were_denied(home, origin, model):
    safe_mode(home, model)
    promise = "<promise>it works</promise>"
    home.role("boss", ["sh", "-ec", by_attempt(result("done", promise, tasks=[task("ship", SHIP)]),
                                               result("done", promise))])

    home.run({"mode": "loop", "title": "Go", "repo": origin.url, "assignee": "boss",
              "completion_promise": "it works"})

    assert "safe mode denied" in home.contexts("Lead: Go")[1]["comments"][0]["body"]


def test_a_plan_with_a_denied_task_goes_back_to_its_lead(home, origin, model):
    def write_plan(*tasks):
        return f"echo {shlex.quote(json.dumps({'tasks': tasks}))} > plan.json"
    safe_mode(home, model)
    home.write("config/profiles/short.yaml", {"prompt": "Plan.", "plan": "plan.json"})
    plans = by_attempt(write_plan(task("a"), task("ship", SHIP)), write_plan(task("a")))
    home.role("boss", ["sh", "-ec", plans])

    job = home.run({"mode": "loop", "profile": "short", "title": "Go", "repo": origin.url,
                    "assignee": "boss"}, "blocked")

    assert "waits for approval" in job["reason"] and home.states() == {"Lead: Go": "done", "a": "todo"}
    assert "Your plan was not taken" in home.contexts("Lead: Go")[1]["comments"][0]["body"]


def test_a_cap_while_a_command_is_screened_blocks_without_a_strike(home, origin, model):
    safe_mode(home, model, bash("touch a.txt"), safe_mode_model="openai/scripted")
    home.write("config/prices.yaml", {"anthropic/scripted": {"input": 2, "output": 10},
                                      "openai/scripted": {"input": 5000, "output": 5000}})

    job = home.run(pre(origin, task("a", assignee="backend"), budget_usd=1), "blocked")

    card = home.task("a")
    assert "loops budget" in job["command"]
    assert (card["strikes"], card["notes"], len(model.requests)) == (0, [], 1)


def test_a_cap_while_tasks_are_screened_blocks_without_a_strike(home, origin, model):
    safe_mode(home, model)
    spec = pre(origin, task("parent", by_attempt(hand_out(task("a")), hand_out(task("a")), "true")),
               budget_usd=0.0001)

    job = home.run(spec, "blocked")

    assert (list(home.states()), home.task("parent")["strikes"], model.requests) == (["parent"], 0, [])
    home.loops("budget", job["id"], "5")
    assert "a.txt" in origin.files(home.wait(job["id"])["branch"])


def test_a_restart_repeats_only_the_verdict_that_it_cut(home, origin, model):
    safe_mode(home, model, screener=first_then_allow(say(ALLOW), say(ALLOW, hold=model.hold())))
    script = by_attempt(hand_out(task("a"), task("b"), task("c")), "true")
    job = home.begin(pre(origin, task("parent", script)))
    home.wait_until(lambda: len(model.requests) == 2, "the second task is being screened")

    home.kill()
    home.start()

    home.wait(job)
    assert (list(home.states()), len(model.requests)) == (["parent", "a", "b", "c"], 4)


def test_faults_in_a_delegation_go_back_to_the_model_and_verify_is_not_in_its_way(home, origin, model):
    def delegate(*tasks):
        return call("delegate", summary="Split up", tasks=list(tasks))
    model.script(bash("touch broken"), delegate(), delegate(task("b", assignee="wizard")),
                 delegate(task("b", after=["ghost"])), delegate(task("b", artifacts=["../x"])),
                 delegate(task("b", artifacts=["b.txt"]), task("c", after=["B"], assignee="Shell")),
                 bash("rm -f broken"), finish())

    job = home.run(pre(origin, task("a", assignee="backend"), verify="test ! -e broken"))

    assert origin.files(job["branch"]) == {"README.md", "b.txt", "c.txt"}
    assert home.task("a")["strikes"] == 0
    for words in ("at least one task", "The roles are: ", "of an earlier task", "top of the project"):
        assert words in model.requests[5].text
    assert "Split up" in model.requests[6].text and len(model.requests[6].body["messages"]) == 1


def test_notes_reach_a_sibling_a_line_each(home, origin, model):
    model.script(call("note", text="The port\nis 8080"), call("note", text="Use tabs"), bash("touch a.txt"),
                 finish())

    home.run(pre(origin, task("a", assignee="backend"), task("b", after=["a"])))

    assert [each["body"] for each in home.contexts("b")[0]["comments"]] == ["The port is 8080", "Use tabs"]


def test_earlier_and_live_comments_are_each_shown_once(home, origin, model):
    model.script(bash(gate("work")), bash("touch a.txt"), finish())
    home.loops("pause")
    job = home.begin(pre(origin, task("a", assignee="backend")))
    home.wait_until(home.tasks, "the task is on the board")
    home.loops("comment", job, "Prefer tabs.")
    home.loops("resume")
    [folder] = home.reach("work")

    home.loops("comment", job, "Keep it short.")
    home.wait_until((folder / "task/messages.json").exists, "the comment is delivered")
    home.release("work")

    home.wait(job)
    assert [model.requests[-1].text.count(words) for words in ("Prefer tabs.", "Keep it short.")] == [1, 1]
