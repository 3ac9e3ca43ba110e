"""`loops trial`: a repository's environment, tried with no model."""

import json
import os
import pty
import select
import signal
import subprocess

import pytest

from harness.home import LOOPS, PATIENCE
from harness.server import Server
from harness.specs import gate, pre, task
from harness.trials import leftovers


def trial(home, url, *words, code=0):
    return json.loads(home.loops("trial", url, "--json", *words, code=code).stdout)


def begin_trial(home, origin):
    """A trial that stands in its `setup`, and its sandbox's folder."""
    process = subprocess.Popen([LOOPS, "trial", origin.url, "--setup", gate("setup")], env=home.environment,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    [mark] = home.wait_until(lambda: list(home.root.glob("state/trials/*/state/attempts/*/out/at-setup")),
                             "the trial has begun")
    return process, mark.parents[1]


def test_a_trial_runs_the_entry_and_leaves_no_trace(home, origin, model):
    hog = "python3 -c 'import time; held = b\"x\" * (40 << 20); time.sleep(3)'"
    home.configure(repos={origin.url: {
        "setup": "export READY=yes", "verify": f"{hog} & {hog}; test $READY = yes",
        "sandbox": {"memory": "300m"}}})
    origin.hook("pre-receive", "touch was-pushed")

    report = trial(home, origin.url)

    assert report["passed"] and all(report[step]["ok"] for step in ("fetch", "push", "setup", "verify"))
    assert (report["base"], report["has_entry"], report["entry"]) == (origin.tip("main"), True, {})
    assert 80 << 20 < report["used"]["memory"] < report["caps"]["memory"] == 300 << 20
    assert origin.branches() == ["main"] and not (origin.path / "was-pushed").exists()
    assert not home.status()["jobs"] and not leftovers(home) and not model.requests
    assert not list(home.root.glob("results/*"))


@pytest.mark.parametrize("step", ["setup", "verify"])
@pytest.mark.parametrize("script, reason", [("exit 4", "exited with code 4"), ("sleep 600", "timed out")])
def test_a_failure_names_its_step_and_shows_its_output(home, origin, step, script, reason):
    home.configure(sandbox={"timeout": "3s"}, repos={origin.url: {"setup": "true", "verify": "true"}})

    report = trial(home, origin.url, f"--{step}", f"echo the shelf fell; {script}", code=1)

    assert reason in report[step]["reason"] and report["output"].startswith("the shelf fell")
    assert report["verify"] is None if step == "setup" else report["setup"]["ok"]


def test_a_trial_reports_a_fetch_or_a_push_that_fails(home, origin):
    assert not trial(home, f"{origin.url}-missing", code=1)["fetch"]["ok"]
    assert "Did you mean 'main'" in trial(home, origin.url, "--base", "mian", code=1)["fetch"]["reason"]

    home.environment |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_VALUE_0": origin.url,
                         "GIT_CONFIG_KEY_0": f"url.{origin.url}-read-only.pushInsteadOf"}
    report = trial(home, origin.url, "--verify", "true", code=1)

    assert "cannot push" in report["push"]["reason"] and report["verify"]["ok"]


@pytest.mark.parametrize("words", [["--image", "a b"], ["--base", "a..b"], ["--allow", "a b"],
                                   ["--shell", "--json"]])
def test_a_bad_flag_is_named(home, origin, words):
    assert words[0] in home.loops("trial", origin.url, *words, code=2).stderr


def test_a_host_that_is_not_public_is_refused_with_its_line(home, origin):
    with Server() as server:
        setup = f"curl --fail --silent --noproxy '' {server.url}/package"
        refused = home.loops("trial", origin.url, "--setup", setup, code=1).stdout
        assert f'allow: ["{server.host}"]' in refused and not server.requests

        report = trial(home, origin.url, "--setup", setup, "--allow", server.host)

    assert report["entry"] == {"setup": setup, "allow": [server.host]} and not report["refused"]


def test_the_entry_that_is_proposed_from_a_lockfile_can_be_pasted_into_the_settings(home, origin):
    # With no index, pip asks no server and fails.
    origin.commit({"requirements.txt": "--no-index\n"})

    printed = home.loops("trial", origin.url, code=1).stdout

    assert "proposed from requirements.txt" in printed and "pytest" in printed.split("setup   failed")[1]
    with open(home.root / "config/loops.yaml", "a") as settings:
        settings.write(printed[printed.index("repos:"):])
    assert trial(home, origin.url, "--setup", "", "--verify", "true")["has_entry"]


def test_a_daemon_leaves_a_trial_alone(home, origin):
    home.configure(poll_interval="200ms")
    process, folder = begin_trial(home, origin)

    home.run(pre(origin, task("a")))
    (folder / "task/go-all").touch()

    assert process.wait(PATIENCE) == 0, process.stdout.read()
    assert len(home.status()["jobs"]) == 1


def test_an_interrupted_trial_clears_up(home, origin):
    process, _ = begin_trial(home, origin)

    process.send_signal(signal.SIGINT)

    assert process.wait(PATIENCE) == 1 and "interrupted" in process.stdout.read()
    assert not leftovers(home)


def test_the_next_trial_clears_up_after_a_killed_one(home, origin):
    process, _ = begin_trial(home, origin)
    process.kill()
    process.wait()

    trial(home, origin.url, "--verify", "true")

    assert not leftovers(home)


def test_the_shell_has_what_a_failed_setup_exported(home, origin):
    printed = home.loops("trial", origin.url, "--shell", "--setup", "export COLOUR=green; false",
                         stdin="echo $COLOUR; cat README.md\n", code=1).stdout

    assert "setup exited with code 1\ngreen\n# Example\n" in printed


def test_on_a_terminal_the_shell_has_one_too(home, origin):
    near, far = pty.openpty()
    process = subprocess.Popen([LOOPS, "trial", origin.url, "--shell"], env=home.environment,
                               stdin=far, stdout=far, stderr=far)

    def read_until(words):
        seen = b""
        while words not in seen:
            assert select.select([near], [], [], PATIENCE)[0], seen
            seen += os.read(near, 4096)

    read_until(b"$ ")
    os.write(near, b"test -t 0 && sh -c 'echo $((6 * 7)) sleep; exec sleep 600'\r")
    read_until(b"42 sleep")
    os.write(near, b"\x03")
    read_until(b"$ ")
    os.write(near, b"exit\r")

    assert process.wait(PATIENCE) == 0 and not leftovers(home)
    os.close(near)
    os.close(far)


def test_a_token_in_the_url_is_neither_shown_nor_kept(home):
    with Server() as server:
        done = home.loops("trial", f"http://me:token-5d1e7c90@{server.host}/shop.git", code=1)

    assert server.requests and "token-5d1e7c90" not in done.stdout + done.stderr
    assert not list(home.root.glob("state/**/login"))
