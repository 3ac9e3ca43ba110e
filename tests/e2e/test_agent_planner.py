"""The planner's tools for reading the repository."""

import json

import pytest

from harness.home import KEYS
from harness.model_server import Reply, plan
from harness.specs import auto, task

CODE = {"src/shop/cart.py": "import tax\n\n\ndef total_price(items):\n    return sum(items)\n",
        "src/shop/tax.py": "RATE = 19\n", "src/shopping.txt": "The Total_Price is shown.\n",
        "logo.bin": b"\0total_price"}


def look(*calls):
    return Reply(calls=list(calls))


def read(path, **keys):
    return "read", {"path": path} | keys


def results(request):
    return [block for block in request.body["messages"][-1]["content"] if block["type"] == "tool_result"]


def answers(request):
    return [result["content"] for result in results(request)]


def must_answer(request):
    return request.body.get("tool_choice") == {"type": "none"}


def test_the_planner_lists_searches_and_reads_the_base_branch(home, origin, model):
    origin.commit(CODE, branch="develop")
    model.script(look(("list", {"path": "./src/shop/"}), ("search", {"text": "total_price"}),
                      ("search", {"text": "total_price", "path": "*.py"}),
                      ("grep", {"pattern": "total_price(", "path": "src/shop"}),
                      read("/src/shop/cart.py", first_line="4", lines=1)), plan(task("a")))

    job = home.run(auto(origin, base_branch="develop"))

    assert [tool["name"] for tool in model.requests[0].body["tools"]] == ["list", "search", "read"]
    listed, anywhere, by_pattern, in_folder, shown = answers(model.requests[1])
    assert "cart.py" in listed and "tax.py" in listed and "shopping" not in listed
    line = "src/shop/cart.py:4: def total_price(items):"
    assert sorted(anywhere.splitlines()) == [line, "src/shopping.txt:1: The Total_Price is shown."]
    assert by_pattern == in_folder == line + "\n"
    assert shown.startswith("4\tdef total_price(items):\n[")
    assert "a.txt" in origin.files(job["branch"])


@pytest.mark.parametrize("form", ["responses", "chat_completions"])
def test_the_planner_reads_in_the_other_formats_and_each_turn_is_charged(home, origin, model, form):
    origin.commit(CODE)
    home.configure(model="openai/scripted", providers={"openai": {"format": form}})
    model.script(look(read("src/shop/tax.py")), plan(task("a")))

    job = home.run(auto(origin))

    assert ["RATE = 19" in request.text for request in model.requests] == [False, True]
    assert job["cost_usd"] == pytest.approx(2 * (100 * 2 + 20 * 10) / 1e6)


def test_a_bad_call_is_answered_and_reaches_nothing_else(home, origin, model, tmp_path):
    (tmp_path / "outside.txt").write_text("Not the repository's.\n")
    key = KEYS["OPENAI_API_KEY"]
    origin.commit(CODE | {"src/settings.py": f"KEY = '{key}'\n"})
    bad = [read("missing.py"), read("src/shop"), read("logo.bin"), read("src/shop/tax.py", first_line=9),
           read(str(tmp_path / "outside.txt")), read("../../../../outside.txt"), ("read", {}), ("search", {}),
           ("write", {"path": "made.txt", "content": "x"}), ("bash", {"command": "touch made.txt"})]
    model.script(look(*bad), look(read("src/settings.py"), ("search", {"text": "KEY ="})), plan(task("a")))

    job = home.run(auto(origin))

    assert [result["is_error"] for result in results(model.requests[1])] == [True] * len(bad)
    assert ["KEY = " in answer for answer in answers(model.requests[2])] == [True, True]
    assert key not in model.requests[2].text and "Not the repository's" not in model.requests[2].text
    assert origin.files(job["branch"]) - origin.files("main") == {"a.txt"}


def test_the_planner_reads_what_an_agent_can_read(home, origin, model):
    origin.commit({"old.txt": "the café\n".encode("latin-1"), "wide.rc": "the café\r\n".encode("utf-16")})
    model.script(look(read("old.txt"), read("wide.rc"), ("search", {"text": "café"})), plan(task("a")))

    home.run(auto(origin))

    assert [answer.count("the café") for answer in answers(model.requests[1])] == [1, 1, 2]


def test_a_search_shows_the_match_in_a_long_line(home, origin, model):
    origin.commit({"src/routes.js": f"const routes = [{'1, ' * 200}checkoutRoute];\n"})
    model.script(look(("search", {"text": "checkoutroute"})), plan(task("a")))

    home.run(auto(origin))

    assert "checkoutRoute" in answers(model.requests[1])[0]


@pytest.mark.parametrize("calls, turns", [(1, 12), (25, 2)])
def test_reading_ends_after_so_many_turns_or_calls(home, origin, model, calls, turns):
    model.otherwise = lambda request: (
        plan(task("a")) if must_answer(request) else look(*[read("README.md")] * calls))

    home.run(auto(origin))

    assert [must_answer(request) for request in model.requests] == [False] * turns + [True]
    assert model.requests[-1].text.count("1\\t# Example") == min(40, calls * turns)


def test_reading_leaves_room_in_a_small_window(home, origin, model):
    home.configure(providers={"anthropic": {"context_window": 16_000, "max_output": 2000}})
    origin.commit({"long.txt": "a line of the long file\n" * 20_000})
    model.otherwise = lambda request: (
        plan(task("a")) if must_answer(request) else look(read("long.txt"), ("search", {"text": "line"})))

    home.run(auto(origin))

    assert "a line of the long file" in answers(model.requests[1])[0]
    assert max(len(request.data) for request in model.requests) < 3 * 14_000


def test_a_repair_keeps_what_was_read(home, origin, model):
    origin.commit(CODE)
    model.script(look(read("src/shop/tax.py")), plan(task("a", after=["a ghost"])), plan(task("a")))

    home.run(auto(origin))

    repair = model.requests[2]
    assert "RATE = 19" in repair.text and must_answer(repair)
    assert "a ghost" in json.dumps(repair.body["messages"][-1])


def test_a_model_without_tools_still_plans(home, origin, model):
    model.script(Reply(status=400, text="scripted does not support tools"), plan(task("a")))

    job = home.run(auto(origin))

    assert ["tools" in request.body for request in model.requests] == [True, False]
    assert "a.txt" in origin.files(job["branch"])
