"""The package under its real unit, on cgroup v2, with each engine."""

import json

import pytest

from harness.home import SOURCE
from harness.model_server import ModelServer, bash, finish, plan, say
from harness.specs import by_attempt, pre, task
from harness.vm_server import ENGINES, ORIGIN, Server

pytestmark = pytest.mark.vm


@pytest.fixture(scope="module")
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture(scope="module", params=ENGINES)
def vps(request, tmp_path_factory, model):
    with Server(request.param, tmp_path_factory.mktemp("vm"), model) as server:
        server.use_scripts()
        yield server


def example(name):
    return json.loads((SOURCE / "examples" / name).read_text())


def run_task(vps, script, **keys):
    """Gives the cards of the job, which must be done, and of its one task."""
    job = vps.run_job(pre(None, task("a", script), repo=ORIGIN, **keys))
    assert job["state"] == "done", job
    [card] = [card for card in vps.status()["tasks"] if card["job"] == job["id"]]
    return job, vps.show(card["id"])


def test_doctor_finds_no_fault(vps, model):
    model.script(say("ok"))
    assert vps.run("stat --file-system --format=%T /sys/fs/cgroup").stdout == "cgroup2fs\n"

    vps.run("cd /; sudo -Hu agent-loops loops doctor")


def test_the_example_goes_from_the_queue_to_a_pushed_branch(vps):
    vps.put("queue/pre.json", json.dumps(example("pre.json") | {"name": "example"}))
    vps.wait_until(lambda: vps.succeeds("loops show example"), "the spec is a job")

    vps.user("loops wait example")

    changed = vps.git(f"diff --name-only main {vps.show('example')['branch']}")
    assert changed.split() == ["UNITS.md", "data/units.csv", "lengths/table.py"]
    vps.wait_until(lambda: not vps.containers(), "the containers are gone", pause=3)


def test_a_model_plans_a_job_and_drives_its_agent(vps, model):
    model.script(plan({"title": "Greet", "body": "Add a greeting.", "assignee": "backend"}),
                 bash("echo hello > greeting.txt"), finish())

    job = vps.run_job({"mode": "auto", "title": "Greet", "body": "Add a greeting.", "repo": ORIGIN})

    assert job["state"] == "done", job
    assert vps.git(f"show {job['branch']}:greeting.txt") == "hello\n"


def test_a_sandbox_has_its_caps_and_no_network_and_a_memory_kill_is_named(vps):
    look = ("cd /sys/fs/cgroup; { cat memory.max cpu.max pids.max; ls /sys/class/net; "
            "grep CapEff /proc/self/status; } > /workspace/seen.txt")
    hog = "python3 -c \"b'x' * 2**29\""

    job, card = run_task(vps, by_attempt(hog, look), sandbox={"memory": "96m", "cpus": 0.9, "pids": 200})

    assert "ran out of memory (the limit is 96 MB)" in card["attempts"][0]["reason"]
    assert vps.git(f"show {job['branch']}:seen.txt").splitlines() == [
        str(96 << 20), "90000 100000", "200", "lo", "CapEff:\t0000000000000000"]


def test_a_service_that_begins_as_root_is_reached_and_leaves_nothing_behind(vps):
    serve = ("mkdir /data; chown 999 /data; cd /data; exec setpriv --reuid 999 --regid 999 --clear-groups "
             "sh -c 'echo served > page; exec python3 -m http.server 80'")
    shop = {"image": "agent-loops/base", "command": ["sh", "-ec", serve], "ports": [80]}

    job, _ = run_task(vps, "curl -fsS http://shop/page > page.txt", services={"shop": shop})

    assert vps.git(f"show {job['branch']}:page.txt") == "served\n"
    vps.wait_until(lambda: not vps.containers(), "the containers are gone", pause=3)
    vps.wait_until(lambda: not vps.user(f"ls state/attempts; {vps.client} volume ls --quiet"),
                   "the folders and volumes are gone", pause=3)
