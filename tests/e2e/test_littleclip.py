"""The LittleCLIP protocol, as agents in Python and in Node see it."""

import json
from datetime import datetime

import pytest

from harness.littleclip import child, inputs, install, job, says


@pytest.fixture(autouse=True, params=["python", "node"])
def language(request, home):
    home.configure(runtime="host")
    install(home, request.param)
    return request.param


def column(entries, key):
    return [entry[key] for entry in entries]


PRINTED = {
    "the last line": ('{"output": "old"}\n{"output": "new"}\nbye\n', "done", "new"),
    "a line before a balanced object": ('{"output": "line"}\nso {"output": "amid"}', "done", "line"),
    "objects with no output": ('{"output": "mine"}\n{"level": "info"}\n', "done", "mine"),
    "braces in strings": ('a { b " {"output": "x } \\" {"} and {"n": 1}', "done", 'x } " {'),
    "a logged input": ('is {"output": "mine"}, saw {"child_tasks": [{"output": "no"}]}', "done", "mine"),
    "a fence": ('```json\n{\n  "output": "in",\n  "extra": [\n    {"a": 1}\n  ]\n}\n```', "done", "in"),
    "a BOM and CRLF": ('\ufeff{\r\n"output": "é"\r\n}\r\n', "done", "é"),
    "half a character": ('{"output": "\\ud83d\\ude00\\ud83d"}', "done", "😀\ufffd"),
    "nulls": (says(cost=None, status=None, message=None, next_tasks=None)["print"], "done", "ok"),
    "no result": ("  just words \n", "gave_up", "just words"),
    "nothing": ("", "gave_up", ""),
    "output not a string": ('{"output": 7}\n', "gave_up", '{"output": 7}'),
    "an unknown status": ('{"output": "", "status": "ok"}', "gave_up", '{"output": "", "status": "ok"}'),
    "error": (says("No luck", status="error")["print"], "gave_up", "No luck"),
}


def test_the_result_is_found_in_what_was_printed(home):
    home.run(job(*(child(title, {"print": row[0]}) for title, row in PRINTED.items())), "blocked")

    cards = {card["title"]: home.show(card["id"]) for card in home.tasks()}
    assert {title: (card["state"], card["summary"]) for title, card in cards.items()} == {
        title: row[1:] for title, row in PRINTED.items()}
    assert {len(card["attempts"]) for card in cards.values()} == {1}
    assert "no JSON object" in cards["no result"]["reason"]
    assert '"output" must be a string' in cards["output not a string"]["reason"]


def test_the_result_is_found_after_more_output_than_the_log_keeps(home):
    home.run(job(child("loud", says("Found") | {"noise": 100_000}), sandbox={"log": "64k"}))

    assert home.task("loud")["summary"] == "Found"


def test_children_fail_once_and_the_parent_decides(home):
    children = [child("fine", says("42", cost=0.25)), child("negative", says(cost=-5), status="todo"),
                child("error", says("Sorry", status="error", cost=0.5)),
                child("exit", says("Unread", cost=9) | {"exit": 3})]

    card = home.run(job(child("parent", says("Split", status="error", next_tasks=children), says("All in"))))

    seen = inputs(home, "parent")[1]["child_tasks"]
    assert [(each["title"], each["status"], each["output"]) for each in seen] == [
        ("fine", "done", "42"), ("negative", "done", "ok"), ("error", "error", "Sorry"),
        ("exit", "error", None)]
    assert [len(home.runs(each["title"])) for each in children] == [1, 1, 1, 1]
    assert (card["cost_usd"], home.task("error")["cost_usd"]) == (0.75, 0.5)


def test_doing_and_todo_run_again_up_to_the_limit_on_runs(home):
    home.configure(limits={"runs": 3})

    home.run(job(child("ends", says(status="doing"), says(status="todo"), says()),
                 child("endless", says(status="doing"))), "blocked")

    assert (home.states()["ends"], len(home.runs("ends")), len(home.runs("endless"))) == ("done", 3, 3)
    assert "limits.runs" in home.task("endless")["reason"]


def test_a_child_with_no_known_agent_waits_in_triage(home):
    children = [child("twin", agent=None), child("twin", agent="nobody"), child("twin", status="backlog"),
                {"title": "bare"}]
    card = home.run(job(child("parent", says(next_tasks=children), says())), "blocked")
    waiting = [each["id"] for each in home.tasks() if each["state"] == "triage"]
    assert len(waiting) == 4
    home.wait_until(lambda: all(f"loops assign {each}" in home.board() for each in waiting), "it says so")

    home.loops("cancel", waiting.pop())
    for each in waiting:
        home.loops("assign", each, "clip")

    home.wait(card["id"])
    *twins, bare = inputs(home, "parent")[1]["child_tasks"]
    assert column(twins, "status") == ["done"] * 3
    assert [bare[key] for key in ("status", "body", "output", "agent")] == ["error", None, None, None]


def test_history_has_each_run_with_its_trigger(home, language, tmp_path):
    install(home, language, sandbox={"timeout": "3s"})
    home.configure(system_prompt="Be brief.")
    first = says("é" * 1001, message="A caveat", cost=0.5, next_tasks=[child("child")])
    card = home.run(job(child("a", first, says(status="doing"), {"await": str(tmp_path / "never")},
                              says() | {"exit": 2}, says())), "blocked")
    assert "timed out" in home.task("a")["reason"]
    home.loops("retry", card["id"])
    home.wait(card["id"], "blocked")
    home.loops("retry", card["id"])
    home.wait(card["id"])

    given = inputs(home, "a")[-1]
    runs = given["execution_history"]
    keys = ("run", "status", "exit_code", "output", "agent_message", "cost", "spawned_children", "trigger")
    assert [tuple(run[key] for key in keys) for run in runs] == [
        (1, "doing", 0, "é" * 1000, "A caveat", 0.5, 1, {"kind": "tick"}),
        (2, "doing", 0, "ok", None, 0, 0, {"kind": "retrigger", "by_task_id": home.task("child")["id"]}),
        (3, "error", None, None, None, 0, 0, {"kind": "tick"}),
        (4, "error", 2, None, None, 0, 0, {"kind": "manual"})]
    assert datetime.fromisoformat(runs[2]["started_at"]) < datetime.fromisoformat(runs[2]["finished_at"])
    assert runs[2]["duration_ms"] >= 3000
    assert given["system_prompt"] == "Be brief."
    assert {"name": "clip", "description": "A script"} in given["available_agents"]
    assert "backend" in column(given["available_agents"], "name")
    stderr = json.loads((home.runs("a")[0] / "stderr.log").read_text())
    assert given["task_id"] == stderr["task_id"] == home.task("a")["id"]
    assert "A caveat" in home.loops("show", given["task_id"]).stdout
    assert home.task("a")["attempts"][0]["message"] == "A caveat"


def test_a_message_is_delivered_on_exactly_one_run(home, tmp_path):
    held = says(status="doing") | {"mark": str(tmp_path / "started"), "await": str(tmp_path / "go")}
    card = home.begin(job(child("a", held, says(status="error"), says())))
    home.wait_until((tmp_path / "started").exists, "the first run is under way")
    home.loops("comment", home.task("a")["id"], "To the task")
    home.loops("comment", card, "To the job")
    (tmp_path / "go").touch()
    home.wait(card, "blocked")
    home.loops("unblock", card, "-m", "Again")
    home.wait(card)

    given = inputs(home, "a")
    assert [column(each["human_messages"], "content") for each in given] == [
        [], ["To the task", "To the job"], ["Again"]]
    assert column(given[2]["execution_history"], "human_messages") == [[], given[1]["human_messages"]]


def test_children_and_siblings_are_the_latest_twenty(home):
    wordy = {"print": json.dumps({"output": "😀" * 900}, ensure_ascii=False)}
    early = [child(f"c{number}", wordy) for number in range(21)]

    home.run(job(child("parent", says(next_tasks=early), says(next_tasks=[child("last")]), says())))

    children = inputs(home, "parent")[2]["child_tasks"]
    assert column(children, "title") == column(early[2:], "title") + ["last"]
    assert (children[0]["body"], children[0]["output"]) == (early[2]["body"][:400], "😀" * 800)
    siblings = inputs(home, "last")[0]["sibling_tasks"]
    assert column(siblings, "title") == column(early[1:], "title")
    assert (siblings[0]["body"], siblings[0]["output"]) == (early[1]["body"], "😀" * 900)


def test_the_rate_limit_survives_a_restart_and_a_deferred_run_consumes_nothing(home, language):
    install(home, language, max_runs_per_minute=None)
    card = home.begin(job(child("a", *[says(status="doing")] * 10, says())))
    home.wait_until(lambda: "max_runs_per_minute of 10" in home.task("a")["reason"] if home.tasks() else None,
                    "it is deferred")
    home.loops("comment", card, "Still unread")
    home.kill()

    install(home, language, "other")
    home.run(job(child("b", agent="other")))

    assert len(home.task("a")["attempts"]) == 10
    install(home, language)
    home.wait(card)
    assert column(inputs(home, "a")[10]["human_messages"], "content") == ["Still unread"]
