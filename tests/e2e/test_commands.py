"""The command line's output and exit codes."""

import json

from harness.model_server import bash, say
from harness.specs import pre, result, task


def test_run_dispatches_by_itself_and_its_exit_code_says_how_the_job_ended(home, origin):
    home.loops("run", home.write("fine.json", pre(origin, task("a"))), code=0)
    spec = home.write("asking.json", pre(origin, task("b", result("blocked", "Why?"))))
    asking = home.loops("run", spec, code=3)

    assert home.states() == {"a": "done", "b": "blocked"}
    assert "Why?" in asking.stdout + asking.stderr


def test_bad_input_exits_with_2_and_changes_nothing(home):
    wrong = home.write("wrong.json", pre(None, task("a", after=["missing"])))

    for command in ("check", "submit", "run"):
        assert "missing" in home.loops(command, wrong, code=2).stderr
    for words in (["frobnicate"], ["show"], ["show", "zzzzzz"], ["check", "no-such-file.json"]):
        assert home.loops(*words, code=2).stderr
    home.loops("check", home.write("fine.json", pre(None, task("a"))))
    assert home.status()["jobs"] == []


def test_a_mistyped_setting_names_the_nearest_one(home):
    home.configure(max_paralel=2)

    error = home.loops("serve", code=2).stderr

    assert "loops.yaml" in error and "max_parallel" in error


def test_help_and_version(home):
    assert "unblock" in home.loops("--help").stdout
    assert any(character.isdigit() for character in home.loops("--version").stdout)


def test_add_makes_a_job_from_flags(home, origin, model):
    model.script(say(json.dumps({"tasks": [{"title": "Greet"}]})), bash("echo hello > a.txt"), say("Done."))
    home.start()

    job = home.loops("add", "Greet", "--repo", origin.url, "--body", "-", stdin="In French.").stdout.strip()

    assert "a.txt" in origin.files(home.wait(job)["branch"])
    assert "In French." in model.requests[0].text


def test_the_reading_commands_show_a_finished_job(home, origin):
    script = f"echo chatter; echo hello > a.txt; {result('done', 'Said hello')}"
    job = home.run(pre(origin, task("a", script)))

    [card] = home.tasks()
    assert job.keys() >= {"id", "title", "state", "reason", "branch", "cost_usd"}
    assert card.items() >= {
        "job": job["id"], "parent": None, "title": "a", "role": "shell", "state": "done",
        "branch": f"task/{card['id']}", "depends_on": [], "strikes": 0, "cost_usd": 0}.items()
    shown = home.show(card["id"][:-1])
    assert (shown["summary"], shown["comments"], len(shown["attempts"])) == ("Said hello", [], 1)
    assert [move["to"] for move in shown["history"]][-3:] == ["ready", "running", "done"]
    assert "A test job" in home.loops("status").stdout
    assert "Said hello" in home.loops("show", card["id"]).stdout
    assert "chatter" in home.loops("logs", card["id"]).stdout
    for each in (job, card):
        assert "+hello" in home.loops("diff", each["id"]).stdout
