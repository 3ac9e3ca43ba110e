"""Where a LittleCLIP agent runs, what it costs, and what a dead daemon does to it."""

import json
import shutil

import pytest

from harness.home import SOURCE
from harness.littleclip import child, inputs, install, job, says
from harness.model_server import say

WHERE = """import json, os
print(json.dumps({"output": "its folder" if os.path.exists("where.py") else "the checkout"}))
"""

DEEP = """import json, sys
given = json.load(sys.stdin)
depth = int(given["task_body"].split()[0])
below = [{"title": str(depth + 1), "body": f"{depth + 1} " + "é" * 600, "agent": "deep"}]
print(json.dumps({"output": "é" * 1200, "next_tasks": [] if given["child_tasks"] or depth == 11 else below}))
"""

DEEP_IN_NODE = """const given = JSON.parse(require("fs").readFileSync(0, "utf8"));
const depth = parseInt(given.task_body);
const below = [{title: String(depth + 1), body: `${depth + 1} ` + "é".repeat(600), agent: "deep"}];
const finished = given.child_tasks.length > 0 || depth === 11;
console.log(JSON.stringify({output: "é".repeat(1200), next_tasks: finished ? [] : below}));
"""

METERED = """import json, os, sys, urllib.request
ask = {"model": "scripted", "max_tokens": 1000, "messages": [{"role": "user", "content": "Hello"}]}
headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "content-type": "application/json"}
url = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
urllib.request.urlopen(urllib.request.Request(url, json.dumps(ask).encode(), headers)).read()
print(json.dumps({"output": "Asked", "cost": float(json.load(sys.stdin)["task_body"])}))
"""


def script_role(home, name, script, program="python3", file="run.py"):
    home.write(f"agents/{name}/{file}", script)
    home.role(name, f"{program} agents/{name}/{file}", agent="littleclip", max_runs_per_minute=0)


@pytest.mark.parametrize("place", ["sandbox", "host"])
def test_the_obvious_commands_find_the_agents_folder(home, origin, place):
    home.configure(runtime="host" if place == "host" else home.runtime)
    home.write("agents/x/where.py", WHERE)
    home.write("my agents/x/where.py", WHERE)
    rows = [("python where.py", "agents/x", "its folder"),
            (["python3", "-m", "where"], "my agents/x/", "its folder"),
            ("cd agents/x && python3 where.py", None, "its folder"),
            ("python3 ./agents/x/where.py", None, "the checkout"),
            ("python3 '/agent/where.py'", "my agents/x", "the checkout"),
            (["python3", "/agent/where.py"], "my agents/x", "the checkout")]
    for number, (command, folder, _) in enumerate(rows):
        home.role(f"r{number}", command, agent="littleclip", dir=folder)

    home.run(job(*(child(f"r{number}", agent=f"r{number}") for number in range(len(rows))), repo=origin.url))

    assert [home.task(f"r{number}")["summary"] for number in range(len(rows))] == [row[2] for row in rows]


def test_setup_does_not_use_up_the_agents_timeout(home):
    install(home, sandbox={"timeout": "3s"})
    only_for_the_agent = 'test -z "$LOOPS_ATTEMPT" || sleep 3.2'

    home.run(job(child("a", says("In time")), setup=only_for_the_agent))

    assert home.task("a")["summary"] == "In time"


def test_a_setup_that_hangs_is_stopped_at_the_timeout_of_the_settings(home):
    home.configure(sandbox={"timeout": "3s"})
    install(home, sandbox={"timeout": "1s"})

    home.run(job(child("a"), setup='test -z "$LOOPS_ATTEMPT" || sleep 600'), "blocked")

    assert "timed out after 3s" in home.task("a")["reason"]


def test_what_it_writes_in_the_checkout_lands(home, origin):
    script_role(home, "writer", """open("a.txt", "w").write("a"); print('{"output": "Written"}')""")

    card = home.run(job(child("a", agent="writer"), repo=origin.url))

    assert "a.txt" in origin.files(card["branch"])


@pytest.mark.parametrize("agent", [(DEEP,), (DEEP_IN_NODE, "node", "run.js")], ids=["python", "node"])
def test_ancestors_are_the_nearest_ten(home, agent):
    home.configure(runtime="host", limits={"depth": 11})
    script_role(home, "deep", *agent)

    home.run(job(child("0", agent="deep", body="0")))

    top, bottom = (json.loads((home.runs(title)[0] / "input.json").read_text()) for title in ("0", "11"))
    assert top["parent_context"] == []
    assert [each["title"] for each in bottom["parent_context"]] == [str(depth) for depth in range(10, 0, -1)]
    assert bottom["parent_context"][0] == {"id": home.task("10")["id"], "title": "10", "agent": "deep",
                                           "body": "10 " + "é" * 497, "output": "é" * 1000}


def test_a_reported_cost_is_not_added_to_the_metered_one(home, model):
    model.otherwise = lambda request: say("Hello", input_tokens=0, output_tokens=1000)
    script_role(home, "asker", METERED)

    home.run(job(child("more", agent="asker", body="0.5"), child("less", agent="asker", body="0.001")))

    assert [home.task(title)["cost_usd"] for title in ("more", "less")] == pytest.approx([0.5, 0.01])


@pytest.mark.parametrize("cap", ["task", "job", "day"])
def test_a_reported_cost_counts_against_each_cap(home, cap):
    home.configure(runtime="host", budget={f"{cap}_usd": 1})
    install(home)
    card = home.begin(job(child("a", *[says(status="doing", cost=0.5)] * 2, says(cost=0.5))))
    home.wait_until(lambda: any(f"the {cap}'s budget" in each["reason"] for each in home.tasks()), "it stops")
    assert len(inputs(home, "a")) == 2

    if cap == "day":
        home.configure(budget={"day_usd": 2})
    else:
        home.loops(*home.task("a")["command"].split()[1:])

    assert home.wait(card)["cost_usd"] == 1.5
    assert [run["run"] for run in inputs(home, "a")[-1]["execution_history"]] == [1, 2]


def test_a_chain_survives_kills_of_the_daemon_with_no_step_run_twice(home, tmp_path):
    home.configure(runtime="host")
    install(home)
    names = ["plan", "first", "review", "second", "close"]

    def step(name, **keys):
        return says(name, cost=0.25, **keys) | {"mark": str(tmp_path / name),
                                                "await": str(tmp_path / f"go-{name}")}

    card = home.begin(job(child("coordinator", step("plan", next_tasks=[child("first", step("first"))]),
                                step("review", next_tasks=[child("second", step("second"))]), step("close"))))
    for name in names:
        home.wait_until((tmp_path / name).exists, f"{name} has started")
        home.kill()
        (tmp_path / f"go-{name}").touch()
        home.start()

    assert home.wait(card)["cost_usd"] == 1.25
    assert [(tmp_path / name).read_text() for name in names] == ["started\n"] * len(names)


def test_the_example_delegates_and_lands_its_report(home):
    example = SOURCE / "examples/delegation"
    for folder in ("agents", "roles"):
        shutil.copytree(example / folder, home.root / folder, dirs_exist_ok=True)

    card = home.loops("submit", example / "job.json").stdout.strip()
    home.start()
    home.wait(card)

    report = (home.results(card) / "workspace/REPORT.md").read_text()
    assert report == "- Paragraph 1: 9 words\n- Paragraph 2: 6 words\n- Paragraph 3: 4 words\n"
