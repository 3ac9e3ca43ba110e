"""The morning's review outside the browser: the lists, the order of a diff, and Undo."""

import base64
import json

import pytest

from harness.api import Api
from harness.forge import TOKEN, Forge
from harness.specs import gate, pre, task

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
MIXED = (f"seq 5000 > Cargo.lock; echo {PIXEL} | base64 -d > a.png; echo words > README.md; mkdir -p tests; "
         "echo 'assert 1' > tests/test_z.py; echo 'z = 1' > z.py; echo 'y = 1' > made.py")
IN_ORDER = ["z.py", "tests/test_z.py", "README.md", "made.py", "Cargo.lock", "a.png"]


@pytest.fixture
def mixed(home, origin):
    origin.commit({".gitattributes": "made.py linguist-generated\r\n"})
    return home.run(pre(origin, task("a", MIXED)))["id"]


def files_in(patch):
    return [line.split(" b/")[-1] for line in patch.splitlines() if line.startswith("diff --git ")]


def test_every_front_gives_source_first_and_folds_what_nobody_reads(home, mixed):
    whole = home.loops("diff", mixed).stdout
    assert files_in(whole) == IN_ORDER and "+5000\n" in whole

    stat = home.loops("diff", mixed, "--stat").stdout.splitlines()
    assert [line.split()[0] for line in stat[:-1]] == IN_ORDER and "lockfile" in stat[4]
    assert files_in(home.loops("diff", mixed, "Cargo.lock").stdout) == ["Cargo.lock"]
    assert "has not changed Cargo.lok" in home.loops("diff", mixed, "Cargo.lok", code=None).stderr

    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call",
            "params": {"name": "diff", "arguments": {"id": mixed}}}
    reply = json.loads(home.loops("mcp", stdin=json.dumps(call)).stdout)
    brief = reply["result"]["structuredContent"]["patch"]
    assert files_in(brief) == IN_ORDER and "+z = 1" in brief and len(brief) < 1500


def test_the_api_gives_each_side_of_a_changed_file_and_no_other_commit(home, origin, mixed):
    home.stop()
    api = Api(home)
    files = api.get(f"/api/cards/{mixed}/changes")["files"]
    assert [file["fold"] for file in files] == ["none"] * 3 + ["generated", "lockfile", "binary"]
    side = f"/api/cards/{mixed}/file?commit={files[0]['to']}&path="

    assert api.get(side + "z.py")["text"] == "z = 1\n"
    assert base64.b64decode(api.get(side + "a.png")["base64"]) == base64.b64decode(PIXEL)
    api.call("GET", side + "../config", status=404)
    api.call("GET", f"/api/cards/{mixed}/file?commit=HEAD&path=z.py", status=404)


def test_an_agent_cannot_have_its_own_files_folded(home, origin):
    job = home.run(pre(origin, task("a", "echo '* linguist-generated' > .gitattributes; echo 1 > a.py")))

    files = json.loads(home.loops("diff", job["id"], "--stat", "--json").stdout)["files"]

    assert {file["fold"] for file in files} == {"none"}


def test_the_diff_of_a_running_agent_is_live(home, origin):
    script = f"seq 9 > Cargo.lock; echo early > new.py; {gate('midway')}; echo late > new.py"
    job = home.begin(pre(origin, task("a", script)))
    home.reach("midway")
    card = home.task("a")["id"]

    live = json.loads(home.loops("diff", card, "--json").stdout)

    assert live["live"] and "+early" in live["patch"] and files_in(live["patch"]) == ["new.py", "Cargo.lock"]
    home.release("midway")
    home.wait(job)
    ended = json.loads(home.loops("diff", card, "--json").stdout)
    assert not ended["live"] and "+late" in ended["patch"]


def test_status_leads_with_what_needs_you_and_an_archived_job_can_come_back(home, origin):
    ready = home.run(pre(origin, task("a", "seq 9; touch a"), parent_title="完了した仕事"))["id"]
    asked = home.run(pre(origin, task("b", "loops-guest blocked 'Which?'")), "blocked")["id"]

    status = home.loops("status").stdout
    places = [status.index(text) for text in ("Needs you", asked, "Ready for review", ready)]
    assert places == sorted(places)
    assert ready not in home.loops("status", asked).stdout
    assert [line.split()[0] for line in home.loops("list", "--state", "Done").stdout.splitlines()] == [ready]
    assert "blocked" in home.loops("list", "--state", "stuck", code=2).stderr
    tail = home.loops("logs", home.task("a")["id"], "--tail", "2").stdout
    assert tail.split()[-2:] == ["8", "9"] and "7" not in tail.split()

    home.loops("archive", ready)
    assert ready not in home.loops("inbox").stdout
    home.loops("unarchive", ready)
    assert ready in home.loops("inbox").stdout
    home.stop()
    metrics = Api(home).get("/metrics")
    assert 'loops_job_stops_total{state="done"} 1\n' in metrics and "loops_spend_usd_total 0\n" in metrics


def test_help_explains_a_command_and_never_runs_it(home):
    assert home.loops("help", "add").stdout == home.loops("add", "--help").stdout
    assert "image build" in home.loops("help", "image", "build").stdout
    assert "status" in home.loops("help", "stauts", code=2).stderr
    assert home.status()["jobs"] == []


def test_the_roles_and_the_settings_in_force_are_listed(home):
    home.configure(daily_notice="07:30")

    assert "shell" in [line.split()[0] for line in home.loops("roles").stdout.splitlines()]
    assert json.loads(home.loops("settings", "--json").stdout)["daily_notice"] == "07:30"
    assert "daily_notice: 07:30\n" in home.loops("settings").stdout
    home.configure(max_parallel="many")
    assert "max_parallel" in home.loops("roles", code=2).stderr


def test_add_takes_a_budget_and_asks_for_a_pull_request(home, origin):
    with Forge("gitea", origin) as forge:
        home.configure(forges={forge.host: {"kind": "gitea"}})
        home.keep_secrets(GITEA_TOKEN=TOKEN)
        job = home.loops("add", "A", "--body", "touch a", "--role", "shell", "--repo", forge.repo,
                         "--budget", "$2.50", "--pull-request").stdout.strip()
        home.start()
        home.wait(job)

    assert "$2.50" in home.loops("status", job).stdout and len(forge.pulls) == 1
