"""The decomposer and the built-in agent, against a scripted model."""

import pytest

from harness.home import KEYS
from harness.model_server import Reply, bash, finish, plan, say
from harness.specs import auto, pre, task

WIRES = {
    "anthropic": ("/v1/messages", "x-api-key", KEYS["ANTHROPIC_API_KEY"]),
    "openai": ("/v1/responses", "Authorization", f"Bearer {KEYS['OPENAI_API_KEY']}"),
}


@pytest.mark.parametrize("provider", WIRES)
def test_an_auto_spec_with_every_key_is_planned_and_carried_out(home, origin, model, provider):
    origin.commit({"AGENTS.md": "Shelve books by their colour.\n", "shelves/index.txt": "empty\n"})
    home.configure(model=f"{provider}/scripted")
    model.script(
        plan({"title": "Keep a waiting list", "body": "One name a line.", "assignee": "backend"},
             {"title": "Show the list", "body": "As a page.", "assignee": "frontend",
              "depends_on": ["Keep a waiting list"]}),
        bash("echo first > waiting.txt; expr 6000 + 789"), finish("The list is kept."),
        bash("cp waiting.txt page.txt"), finish("The list is shown."))
    home.start()
    home.drop("reserve.json", {
        "mode": "auto", "title": "Reserve a book", "body": "Readers queue for books that are on loan.",
        "repo": origin.url, "base_branch": "main",
        "metadata": {"priority": "high", "acceptance_criteria": ["The first to ask is served first"]}})

    [job] = home.wait_until(lambda: home.status()["jobs"], "the spec is a job")
    job = home.wait(job["id"])

    assert origin.read(job["branch"], "page.txt") == "first\n"
    assert [card["role"] for card in home.tasks()] == ["backend", "frontend"]
    assert home.contexts("Show the list")[0]["task"]["priority"] == "high"
    planning, opening, after_the_tool, _, _ = model.requests
    for words in ("books that are on loan", "served first", "shelves", "devops"):
        assert words in planning.text
    for words in ("One name a line", "books that are on loan", "served first", "by their colour"):
        assert words in opening.text
    assert "6789" in after_the_tool.text
    path, header, key = WIRES[provider]
    assert {(each.path, each.headers[header], each.body["model"]) for each in model.requests} == {
        (path, key, "scripted")}
    assert job["cost_usd"] == pytest.approx(5 * (100 * 2 + 20 * 10) / 1e6)


def test_a_faulty_plan_goes_back_for_repair(home, origin, model):
    model.script(plan(task("a", after=["a ghost"])),
                 say(f"Here it is:\n```json\n{plan(task('a')).text}\n```"))

    job = home.run(auto(origin))

    assert "a.txt" in origin.files(job["branch"])
    repair = model.requests[1].body["messages"][-1]
    assert repair["role"] == "user" and "a ghost" in str(repair["content"])


def test_a_job_that_cannot_be_planned_is_blocked_after_few_calls(home, origin, model):
    model.otherwise = lambda request: say("I would rather not.")

    job = home.run(auto(origin), "blocked")

    assert home.tasks() == []
    assert len(model.requests) <= 9
    model.script(plan(task("a")))
    home.loops("retry", job["id"])
    home.wait(job["id"])


def test_roles_come_from_files_then_keywords_then_the_default(home, origin):
    home.role("baker", "true", match={"files": ["*.dough"], "keywords": ["knead"]})
    home.role("brewer", "true", match={"keywords": ["ferment"]})
    home.loops("pause")
    home.begin(pre(origin, {"title": "Ferment it", "files": ["rye.dough"]}, {"title": "Ferment hops"},
                   {"title": "Something else"}))

    home.wait_until(home.tasks, "the tasks are on the board")
    assert [card["role"] for card in home.tasks()] == ["baker", "brewer", "backend"]


def test_provider_keys_never_enter_a_sandbox_or_a_record(home, origin, model):
    model.script(bash("env; cat /task/context.json /task/prompt.md; echo hello > a.txt"), finish())

    home.run(pre(origin, task("a", assignee="backend")))

    seen_inside = model.requests[-1].text
    assert "ANTHROPIC_API_KEY=" in seen_inside and "OPENAI_API_KEY=" in seen_inside
    records = [file for file in home.root.rglob("*") if file.is_file() and file.name != ".env"]
    for key in KEYS.values():
        assert key not in seen_inside
        assert [file for file in [*records, home.daemon_log] if key.encode() in file.read_bytes()] == []


def test_a_rate_limit_costs_no_strike(home, origin, model):
    limited = Reply(status=429, error_type="rate_limit_error", text="Slow down", headers={"retry-after": "1"})
    model.script(limited, bash("echo hello > a.txt"), finish())

    home.run(pre(origin, task("a", assignee="backend")))

    assert home.task("a")["strikes"] == 0
