"""`loops trial --save`: from a repository to its entry in the settings."""

import json
import os
import pty
import subprocess

import pytest

from harness.home import LOOPS, PATIENCE
from harness.model_server import Reply, say
from harness.specs import pre, task
from harness.trials import leftovers

TEST = """import os, unittest
class Shop(unittest.TestCase):
    def test_colour(self):
        self.assertEqual(os.environ.get("COLOUR"), "green")
"""
SHOP = {"tests/__init__.py": "", "tests/test_shop.py": TEST, ".gitignore": "__pycache__\n"}
EXAMPLE = {".env.example": "COLOUR=green\nKEY=${SHOP_KEY}\n"}
VERIFY = "python3 -m unittest discover"


def settings(home):
    return (home.root / "config/loops.yaml").read_bytes()


def save(home, url, *words, code=0):
    return json.loads(home.loops("trial", url, "--save", "--json", *words, code=code).stdout)


def draft(**entry):
    return Reply(calls=[("try_entry", {"setup": "true", "verify": VERIFY} | entry)])


def test_one_command_leads_to_a_checked_branch(home, origin, model):
    origin.commit(SHOP | EXAMPLE)
    home.keep_secrets(SHOP_KEY="key-7c41e09b")
    before = b"\xef\xbb\xbf# Mine.\r\n" + settings(home).replace(b"\n", b"\r\n")
    home.write("config/loops.yaml", before).chmod(0o640)

    report = save(home, origin.url)

    assert report["saved"] and report["tests"]["passed"] == 1 and not model.requests and not leftovers(home)
    assert report["entry"] == {"verify": VERIFY, "env": {"COLOUR": "green"}}
    assert settings(home).startswith(before) and settings(home).endswith(b"COLOUR: green\r\n")
    assert (home.root / "config/loops.yaml").stat().st_mode & 0o777 == 0o640
    job = home.run(pre(origin, task("a", "echo 'PRICE = 3' > shop.py")))
    assert "the checks pass" in (home.root / "results" / job["id"] / "SUMMARY.md").read_text()


def test_an_entry_under_another_spelling_keeps_its_own_keys(home, origin):
    origin.commit(SHOP | {".env.example": "COLOUR=red\nSIZE=2\n"})
    own = f"repos:\n  file://{origin.url}/:  # The shop.\n    env:\n      COLOUR: green\n"
    before = settings(home).decode() + own
    home.write("config/loops.yaml", before)

    save(home, origin.url)
    once = settings(home)
    save(home, origin.url)

    assert once.decode() == f"{before}      SIZE: 2\n    verify: {VERIFY}\n" and settings(home) == once


def test_the_commands_of_ci_are_tried_when_the_usual_ones_fail(home, origin):
    steps = [{"run": "make test-shop"}, {"run": "make deploy"}]
    origin.commit(SHOP | {
        "Makefile": f"test-shop:\n\tCOLOUR=green {VERIFY}\n",
        ".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": {"test": {"steps": steps}}})})

    report = save(home, origin.url)

    assert report["entry"] == {"verify": "make test-shop"}
    assert [miss["verify"] for miss in report["misses"]] == [VERIFY]


@pytest.mark.parametrize("words, cause", [
    (["--verify", "false", "--yes"], "did not pass"),
    (["--verify", "true"], "no count of tests"),
    (["--verify", "python3 -m unittest || true", "--yes"], "ran no test"),
    (["--budget", "0"], "did not pass")])
def test_nothing_is_saved_without_passing_tests(home, origin, model, words, cause):
    before = settings(home)

    assert cause in home.loops("trial", origin.url, "--save", *words, code=1).stderr
    assert settings(home) == before and not model.requests


def test_a_model_mends_its_draft_and_the_user_has_the_last_word(home, origin, model):
    origin.commit(SHOP)
    before = settings(home)
    good = draft(env={"COLOUR": "green"})
    model.script(draft(env={"COLOUR": "${SHOP_KEY}"}), draft(verify="true"), good, good)

    report = save(home, origin.url, code=1)

    assert report["passed"] and report["drafted_by"] == "anthropic/scripted" and settings(home) == before
    asked = [json.dumps(request.body["messages"][-1]) for request in model.requests]
    assert "AssertionError" in asked[0] and "plain value" in asked[1] and "no count of tests" in asked[2]
    assert report["usd"] == pytest.approx(3 * 0.0004) and "trial" in home.loops("cost").stdout

    near, far = pty.openpty()
    os.write(near, b"y\n")
    subprocess.run([LOOPS, "trial", origin.url, "--save"], env=home.environment, stdin=far, stdout=far,
                   timeout=PATIENCE, check=True)
    assert b"COLOUR: green" in settings(home)
    os.close(near)
    os.close(far)


def test_a_model_stops_at_its_budget_or_gives_its_reason(home, origin, model):
    model.script(Reply(calls=[("list_files", {})], input_tokens=24_900))
    capped = save(home, origin.url, "--yes", "--budget", "0.05", code=1)
    assert len(model.requests) == 1 and "budget of $0.05 is reached" in " ".join(capped["notes"])

    model.script(say("It has no tests."))
    assert "It has no tests." in " ".join(save(home, origin.url, "--yes", code=1)["notes"])


@pytest.mark.docker
def test_a_cap_that_the_tests_meet_is_raised(home, origin):
    origin.commit(SHOP | EXAMPLE | {"tests/test_big.py": "HELD = b'x' * (70 << 20)\n"})
    home.configure(sandbox={"memory": "60m"})

    report = save(home, origin.url)

    assert report["entry"]["sandbox"]["memory"] in ("120m", "256m") and b"memory: " in settings(home)


def test_a_job_with_no_check_is_told_the_command(home, origin):
    command = f"loops trial {origin.url} --save"

    added = home.loops("add", "Tidy up", "--repo", origin.url)

    assert command in added.stderr and command in home.loops("show", added.stdout.strip(), "--json").stdout
    assert not home.loops("add", "Tidy up", "--repo", origin.url, "--verify", "true").stderr
