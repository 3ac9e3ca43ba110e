"""The command line's output and exit codes."""

import json

from harness.model_server import bash, finish, say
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
    model.script(say(json.dumps({"tasks": [{"title": "Greet"}]})), bash("echo hello > a.txt"), finish())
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


def test_tasks_are_added_and_copied_and_stdin_gives_one_text(home, origin):
    job = home.submit(pre(origin, task("a", "mktemp a.XXXX")))
    first = home.task("a")["id"]

    home.loops("add-task", job, "b", "--role", "nobody", code=2)
    home.loops("add-task", job, "b", "--role", "shell", "--body", "-", stdin="touch b")
    home.loops("duplicate", first)
    assert "not both" in home.loops("edit", first, "--title", "-", "--body", "-", stdin="c", code=2).stderr
    assert home.task("a")["body"] == "mktemp a.XXXX"

    home.start()
    assert sorted(name[0] for name in origin.files(home.wait(job)["branch"])) == ["R", "a", "a", "b"]


def test_removing_a_job_that_was_never_pushed_takes_force(home):
    job = home.submit(pre(None, task("a")))
    assert "not a finished job" in home.loops("remove", job, "--force", code=2).stderr
    home.start()
    home.wait(job)
    home.wait_until(lambda: "--force" in home.loops("remove", job, code=2).stderr, "only its work keeps it")
    assert "is a task" in home.loops("remove", home.task("a")["id"], "--force", code=2).stderr

    home.loops("remove", job, "--force")

    assert home.status()["jobs"] == [] and not home.results(job).exists()


def test_a_job_that_only_asked_a_question_is_removed_without_force(home, origin):
    job = home.begin(pre(origin, task("a", "loops-guest blocked Why?")))
    home.wait(job, "blocked")
    home.loops("cancel", job)

    def refusal():
        return home.loops("remove", job, code=None).stderr

    home.wait_until(lambda: "sandboxes" not in refusal(), "its sandbox has gone")
    assert home.status()["jobs"] == [] and not home.results(job).exists()


def test_a_child_is_not_copied_past_the_sibling_that_it_waits_for(home, origin):
    children = [task("first", "loops-guest blocked Why?"), task("second", after=["first"])]
    home.wait(home.begin(pre(origin, task("lead", result("done", "Split up", tasks=children)))), "blocked")

    assert home.task("first")["id"] in home.loops("duplicate", home.task("second")["id"], code=2).stderr


def test_json_masks_a_secret_that_it_would_have_to_escape(home):
    secret = 'hidden"and\\more'
    home.submit(pre(None, task("a", f"echo {secret}")))
    home.environment["ANTHROPIC_API_KEY"] = secret

    assert home.task("a")["body"] == "echo [secret]"
