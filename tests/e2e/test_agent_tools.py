"""How a run of the built-in agent ends, and what its tools forgive and keep."""

import subprocess

import pytest

from harness.model_server import Reply, finish, say
from harness.specs import pre, task

HALF = Reply(calls=[("write", {"path": "first.txt", "content": "1\n"})])
REST = Reply(calls=[("write", {"path": "second.txt", "content": "2\n"})])
WHOLE = {"README.md", "first.txt", "second.txt"}


def work(home, origin, model, *replies, state="done", **keys):
    model.script(*replies)
    return home.run(pre(origin, task("a", assignee="backend"), **keys), state)


def results(request):
    """What the tools answered to the model's latest calls."""
    return [block for block in request.body["messages"][-1]["content"] if block["type"] == "tool_result"]


def failures(request):
    return [result["content"] for result in results(request) if result["is_error"]]


def edit(path, old, new):
    return "edit", {"path": path, "old_text": old, "new_text": new}


def stored(origin, job, names):
    show = ["git", "-C", origin.path, "show"]
    return {name: subprocess.check_output([*show, f"{job['branch']}:{name}"]) for name in names}


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_no_slip_of_the_model_ends_the_run(home, origin, model, provider):
    home.configure(model=f"{provider}/scripted")
    slips = [say(""), say(" \n"), say("<think>What was I doing?</think>"), say("Now the second file:"),
             say('<tool_call>{"name": "write", "arguments": {}}</tool_call>'),
             Reply(calls=[("finish", {"status": "done", "summary": "Half a"})], cut_short=True)]

    job = work(home, origin, model, *(reply for slip in slips for reply in (HALF, slip)), REST, finish())

    assert origin.files(job["branch"]) == WHOLE
    assert (home.task("a")["strikes"], len(home.runs("a"))) == (0, 1)


def test_words_end_the_run_only_straight_after_the_reminder(home, origin, model):
    job = work(home, origin, model, HALF, say("Next comes the second."), REST, say("That was it."),
               say("<think>Hmm, is it?</think>\nWrote both files."))

    assert origin.files(job["branch"]) == WHOLE
    assert "`finish`" in str(model.requests[-1].body["messages"][-1])
    message = origin.git("log", "-1", "--format=%B", job["branch"])
    assert "Wrote both files." in message and "Hmm" not in message


@pytest.mark.parametrize("slip", [say(""), say("Here is the sec", cut_short=True)], ids=["empty", "cut"])
def test_words_that_answer_a_request_to_go_on_do_not_end_the_run(home, origin, model, slip):
    job = work(home, origin, model, HALF, say("Next comes the second."), slip,
               say("Sorry, I will write it now."), REST, finish("Both."))

    assert origin.files(job["branch"]) == WHOLE


@pytest.mark.parametrize("fault", [say(""), Reply(status=400, text="That made no sense.")],
                         ids=["empty", "error"])
def test_a_model_that_breaks_down_halfway_lands_nothing(home, origin, model, fault):
    home.configure(max_strikes=1)
    model.otherwise = lambda request: fault

    work(home, origin, model, HALF, state="blocked")

    assert [branch for branch in origin.branches() if "first.txt" in origin.files(branch)] == []
    assert len(model.requests) <= 5


def test_a_finish_does_not_count_beside_a_call_that_failed(home, origin, model):
    job = work(home, origin, model, HALF, Reply(calls=[edit("second.txt", "1", "2"), *finish("Both.").calls]),
               REST, finish("Both."))

    assert origin.files(job["branch"]) == WHOLE
    assert len(failures(model.requests[2])) == 2


def test_a_finish_does_not_drop_the_calls_after_it(home, origin, model):
    job = work(home, origin, model, HALF, Reply(calls=finish("Both.").calls + REST.calls), finish("Both."))

    assert origin.files(job["branch"]) == WHOLE


@pytest.mark.parametrize("summary", [
    "Hmm, the template opened the tag.\n</think>\n\nWrote the file.",
    "Wrote the file.\n\n<think>\nHmm, should I say more?\n</think>",
    "[THINK]Hmm, it is there.[/THINK]Wrote the file.",
], ids=["unopened", "afterwards", "in-brackets"])
def test_reasoning_stays_out_of_the_summary(home, origin, model, summary):
    work(home, origin, model, HALF, finish(summary))

    assert home.task("a")["summary"] == "Wrote the file."


def test_common_mistakes_in_a_call_are_forgiven(home, origin, model):
    origin.commit({"list.txt": "one\ntwo\nthree\n", "twice.txt": "a a\n", "blank.txt": "x = 1  \ny = 2\n",
                   "port.txt": "port 80\n", "short.txt": "one\ntwo\nthree\n"})
    mistakes = [
        ("Read", {"file_path": "list.txt", "offset": "2", "limit": 1.0}),
        ("functions.bash", {"cmd": ["sh", "-c", "echo listed > words.txt"], "timeout": "30"}),
        ("write_file", {"filename": "new/data.json", "contents": {"on": True}}),
        ("write", {"arguments": '{"path": "wrapped.txt", "content": "inner\\n"}'}),
        ("str_replace", {"path": "twice.txt", "old_str": "a", "new_str": "b", "replace_all": "True"}),
        edit("list.txt", "2\ttwo\n3\tthree", "2\tzwei\n3\tdrei"),
        edit("short.txt", "2\ttwo\n", ""),
        edit("blank.txt", "x = 1\ny = 2\n", "x = 3\n"),
        edit("port.txt", 80, 8080),
    ]

    job = work(home, origin, model, Reply(calls=mistakes),
               Reply(calls=[("finish", {"status": "Completed", "message": "Changed.", "tasks": "[]"})]))

    assert failures(model.requests[1]) == []
    assert results(model.requests[1])[0]["content"].startswith("2\ttwo\n[")
    expected = {"words.txt": b"listed\n", "new/data.json": b'{\n  "on": true\n}\n', "wrapped.txt": b"inner\n",
                "twice.txt": b"b b\n", "list.txt": b"one\nzwei\ndrei\n", "blank.txt": b"x = 3\n",
                "port.txt": b"port 8080\n", "short.txt": b"one\nthree\n"}
    assert stored(origin, job, expected) == expected


def test_a_call_that_cannot_be_guessed_changes_nothing_and_says_why(home, origin, model):
    files = {"twice.txt": b"a\na\n", "code.py": b"if a:\n\tb()\n", "old.txt": b"caf\xe9\n"}
    origin.commit(files)
    refused = {
        "occurs 2 times": edit("twice.txt", "a", "b"),
        "only in white space": edit("code.py", "if a:\n    b()", "c()"),
        "`new_text`": ("edit", {"path": "code.py", "old_text": "b()"}),
        "`content`": ("write", {"path": "code.py"}),
        "Latin-1 lacks": edit("old.txt", "café", "чай"),
        "no tool named": ("browse", {}),
        "`first_line`": ("read", {"path": "code.py", "first_line": "the top"}),
    }

    job = work(home, origin, model, Reply(calls=list(refused.values())), HALF, finish("Done."))

    for words, answer in zip(refused, failures(model.requests[1]), strict=True):
        assert words in answer
    assert stored(origin, job, files) == files


def test_every_tool_keeps_the_encoding_and_the_line_ends(home, origin, model):
    forms = {
        "crlf": lambda text: text.replace("\n", "\r\n").encode(),
        "marked": lambda text: text.encode("utf-8-sig"),
        "latin": lambda text: text.encode("latin-1"),
        "little": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
        "big": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    }

    def files(text):
        return {f"{tool}-{name}": form(text) for name, form in forms.items() for tool in ("edit", "write")}

    origin.commit(files("café\nthé\n") | {"mixed": b"a\r\nb\nc\r\n", "euro": b"\x80 5\n\x93old\x94\n"})
    calls = [("read", {"path": f"edit-{name}"}) for name in forms]
    calls += [edit(f"edit-{name}", "café\nthé", "crème\nbrûlée\nthé") for name in forms]
    calls += [("write", {"path": f"write-{name}", "content": "crème\nbrûlée\nthé\n"}) for name in forms]
    calls += [edit("mixed", "b", "b\nB"), edit("euro", "old", "new")]

    job = work(home, origin, model, Reply(calls=calls), finish("Done."))

    for shown in results(model.requests[1])[:len(forms)]:
        assert shown["content"].endswith("1\tcafé\n2\tthé\n")
    expected = files("crème\nbrûlée\nthé\n")
    expected |= {"mixed": b"a\r\nb\nB\nc\r\n", "euro": b"\x80 5\n\x93new\x94\n"}
    assert stored(origin, job, expected) == expected


def test_one_stray_byte_does_not_turn_new_text_into_latin_1(home, origin, model):
    stray = b"# \xa9 1999\n"
    origin.commit({"menu.txt": stray + "café\nthé\ncrème\nsoup\n".encode()})

    job = work(home, origin, model, Reply(calls=[edit("menu.txt", "soup", "purée")]), finish("Done."))

    assert stored(origin, job, ["menu.txt"])["menu.txt"] == stray + "café\nthé\ncrème\npurée\n".encode()
