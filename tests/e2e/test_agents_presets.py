"""Presets, with a small script in place of an agent program."""

import json
import shlex

import pytest

from harness.home import RUN_THE_BODY
from harness.specs import by_attempt, pre, task

RULES = {
    "results": [{"when": {"type": "end", "ok": True}, "done": "{{words}}"},
                {"when": {"type": "end"}, "failed": "{{words}}"}],
    "transcript": [{"when": {"type": "step"}, "show": "$ {{tool.command}}"},
                   {"when": {"type": "end"}, "show": "{{words}}"}],
}


def emit(**event):
    return f"printf '%s\\n' {shlex.quote(json.dumps(event))}"


def end(words, ok=True):
    return emit(type="end", ok=ok, words=words)


def add_agent(home, role=None, **keys):
    home.write("config/agents/toy.yaml", {"command": ["python3", "-IS", "-c", RUN_THE_BODY]} | RULES | keys)
    home.write("roles/toy.yaml", {"description": "A toy", "agent": "toy"} | (role or {}))


def test_placeholders_reach_the_program_as_text(home, origin):
    body = """It's "$(touch ran)" `touch ran` \\n {{model}}"""
    add_agent(home, role={"env": {"COLOUR": "the role's"}}, results=[],
              command=["sh", "-c", 'printf %s "$1" > prompt.txt; cat ~/a\\ b/toy.conf > seen.txt; '
                       'echo "$COLOUR|$SHAPE|$ANTHROPIC_BASE_URL" >> seen.txt', "toy", "{{prompt}}"],
              env={"COLOUR": "the preset's", "SHAPE": "$HOME {{api}}/{{ model }}"},
              files={"a b/toy.conf": "url = '{{base_url}}' %s\n"})

    job = home.run(pre(origin, task("a", body, assignee="toy")))

    assert origin.files(job["branch"]) == {"README.md", "prompt.txt", "seen.txt"}
    assert body in origin.read(job["branch"], "prompt.txt")
    conf, seen = origin.read(job["branch"], "seen.txt").splitlines()
    colour, shape, url = seen.split("|")
    assert (colour, shape, conf) == ("the role's", "$HOME anthropic/scripted", f"url = '{url}' %s")


def test_events_give_the_result_and_read_as_a_transcript(home, origin):
    add_agent(home)
    step = emit(type="step", tool={"command": "make shelves"})
    script = by_attempt(f"{step}; exit 3", f"{step}; touch a.txt", end("The saw broke.", ok=False),
                        f"{step}; {emit(type='noise')}; echo plain; {end('Shelves are up.')}")
    home.configure(max_strikes=5)  # A last try would start without a.txt.

    job = home.run(pre(origin, task("a", script, assignee="toy")))

    card = home.task("a")
    assert [each["reason"] for each in card["attempts"][:3]] == [
        "the agent exited with code 3: $ make shelves",
        "the agent failed: it ended without saying how its run went", "the agent failed: The saw broke."]
    assert card["summary"] == "Shelves are up."
    assert home.loops("logs", card["id"]).stdout.endswith("$ make shelves\nplain\nShelves are up.\n")
    assert '{"type": "noise"}' in home.loops("logs", card["id"], "--raw").stdout
    assert "a.txt" in origin.files(job["branch"])


def test_an_agent_that_printed_its_result_and_hangs_is_stopped(home, origin):
    add_agent(home, role={"sandbox": {"grace": "200ms"}})

    job = home.run(pre(origin, task("a", f"touch a.txt; {end('Done.')}; sleep 600", assignee="toy")))

    assert "a.txt" in origin.files(job["branch"])
    assert home.task("a")["strikes"] == 0


def test_an_explicit_result_wins_and_a_checker_needs_one(home, origin):
    add_agent(home, role={"kind": "checker"})
    script = by_attempt(end("Looks fine."), f"loops-guest done 'It holds.'; {end('Oops.', ok=False)}")

    home.run(pre(origin, task("a", script, assignee="toy")))

    card = home.task("a")
    assert (card["attempts"][0]["reason"], card["summary"]) == ("the checker gave no verdict", "It holds.")


def test_a_missing_program_costs_no_strike(home, origin):
    add_agent(home, command=["no-such-agent"])
    job = home.begin(pre(origin, task("a", f"touch a.txt; {end('Done.')}", assignee="toy")))

    home.wait_until(lambda: "no-such-agent" in home.board(), "the board names the program")
    add_agent(home)

    home.wait(job)
    assert home.task("a")["strikes"] == 0


@pytest.mark.docker
def test_a_layer_is_built_onto_the_jobs_image(home, origin):
    add_agent(home, layer="test-toy", command=["sh", "/opt/toy"])
    home.write("images/test-toy/Dockerfile", "ARG BASE\nFROM $BASE\nCOPY toy /opt/toy\n")
    home.write("images/test-toy/toy", f"git --version > a.txt; {end('Done.')}\n")

    job = home.run(pre(origin, task("a", assignee="toy")))

    assert origin.read(job["branch"], "a.txt").startswith("git version")
    home.write("images/test-toy/Dockerfile", "ARG BASE\nFROM $BASE\nCOPY missing /opt/toy\n")
    assert "agent-loops/test-toy" in home.loops("image", "build", "--missing", code=1).stderr
