"""`loops trial --strength`: the share of undone pieces that `verify` notices."""

import json
import signal
import subprocess

import pytest

from harness.home import LOOPS, PATIENCE
from harness.origin import Origin
from harness.specs import gate
from harness.trials import leftovers

VERIFY = "python3 -B -m unittest"
TESTS = """import unittest
import shop


class Shop(unittest.TestCase):
    def test_price(self):
        self.assertEqual(shop.price(), 2)
"""


def shop(price, label, top=""):
    return f"{top}def price():\n    return {price}\n\n\n\ndef label():\n    return '{label}'\n"


def strength(home, origin, *words, code=0):
    done = home.loops("trial", origin.url, "--strength", "--json", *words, code=code)
    assert not leftovers(home)
    return json.loads(done.stdout)["strength"]


@pytest.fixture
def project(tmp_path):
    """Its second commit has two pieces of code, and the tests guard the first."""
    made = Origin(tmp_path / "shop.git", {"shop.py": shop(1, "old")})
    made.commit({"shop.py": shop(2, "new"), "test_shop.py": TESTS, "README.md": "Shop\n"})
    return made


def test_it_gives_the_share_and_the_lines_where_verify_is_blind(home, project):
    commit = project.tip("main")
    project.commit({"shop.py": shop(2, "new", top="# A comment moves the lines.\n")})

    found = strength(home, project, "--verify", VERIFY)

    assert (found["end"], found["commits"], found["pieces"], found["tried"]) == ("complete", 2, 2, 2)
    assert (found["noticed"], found["share"]) == (1, 0.5)
    assert found["blind"] == [{"path": "shop.py", "judged": 2, "unnoticed": [
        {"path": "shop.py", "line": 8, "lines": 1, "commit": commit, "subject": "Add files"}]}]
    assert project.branches() == ["main"]


def test_the_screen_says_the_same_and_no_undone_tree_reaches_the_cache(home, project):
    setup = "mkdir -p ~/.cache; cp shop.py ~/.cache/kept"

    printed = home.loops("trial", project.url, "--strength", "--setup", setup, "--verify", VERIFY).stdout

    assert "noticed 1 of 2 pieces undone (50%)" in printed and "shop.py  1 of 2 unnoticed" in printed
    assert f"line 7  {project.tip('main')[:8]}  Add files" in printed
    [kept] = home.root.glob("state/snapshots/*/home/.cache/kept")
    assert kept.read_text() == shop(2, "new")


def test_a_run_that_hangs_is_cut_and_has_noticed(home, project):
    home.configure(sandbox={"timeout": "3s"})

    found = strength(home, project, "--verify", "grep -q new shop.py || sleep 600")

    assert [run["verdict"] for run in found["runs"]] == ["unnoticed", "hang"]


def test_a_run_that_the_time_limit_cuts_is_no_verdict(home, project):
    found = strength(home, project, "--time-limit", "4s", "--verify", "grep -q 2 shop.py || sleep 600")

    assert (found["end"], found["pieces"], found["tried"], found["share"]) == ("time_limit", 2, 0, None)


def test_a_check_that_fails_with_nothing_undone_gets_no_figure(home, project):
    once = "test ! -e ~/.cache/pip || { echo not twice; false; }; mkdir -p ~/.cache/pip/ran"

    found = strength(home, project, "--verify", once)

    assert (found["end"], found["share"]) == ("control_failed", None) and "not twice" in found["output"]


@pytest.mark.parametrize("words, code, end", [(["--setup", "true"], 0, "no_verify"),
                                              (["--verify", "false"], 1, "trial_failed"),
                                              (["--verify", "true"], 0, "no_history")])
def test_it_says_why_it_measured_nothing(home, origin, words, code, end):
    found = strength(home, origin, *words, code=code)

    assert (found["end"], found["share"]) == (end, None) and found["reason"]


def test_commits_without_code_give_no_pieces(home, origin):
    origin.commit({"README.md": "More\n", "tests/test_a.py": "assert True\n"})

    printed = home.loops("trial", origin.url, "--strength", "--verify", "true").stdout

    assert "Strength: not measured" in printed and "no change to code" in printed


@pytest.mark.parametrize("words", [["--shell", "--strength"], ["--time-limit", "1m"],
                                   ["--time-limit", "0", "--strength"], ["--time-limit", "5", "--strength"]])
def test_options_that_do_not_fit_are_refused(home, origin, words):
    assert words[0] in home.loops("trial", origin.url, *words, code=2).stderr


def test_an_interrupt_shows_what_was_found_and_clears_up(home, project):
    words = [LOOPS, "trial", project.url, "--strength", "--verify", f"grep -q new shop.py || {gate('label')}"]
    process = subprocess.Popen(words, env=home.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                               text=True)
    home.wait_until(lambda: list(home.root.glob("state/trials/*/state/attempts/*/out/at-label")),
                    "the second piece is being tried")

    process.send_signal(signal.SIGINT)

    printed, _ = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1 and "noticed 0 of 1 piece" in printed and "interrupted" in printed
    assert not leftovers(home)
