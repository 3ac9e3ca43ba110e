"""Caps, the meter and provider trouble, through the real daemon."""

import json

import pytest

from harness.home import KEYS
from harness.model_server import Reply, bash, finish, say
from harness.specs import by_attempt, gate, pre, task

CALL = ("""curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" -d '"""
        + json.dumps({"model": "scripted", "max_tokens": 1000,
                      "messages": [{"role": "user", "content": "Go on."}]}) + "'")
CALL_USD = (20 * 2 + 1000 * 10) / 1e6


def all_it_may(request):
    return say("More.", input_tokens=20, output_tokens=request.body["max_tokens"])


def billed(model):
    return sum(20 * 2 + request.body["max_tokens"] * 10 for request in model.requests) / 1e6


def cost(home, *words):
    return json.loads(home.loops("cost", *words, "--json").stdout)


def wait_for_words(home, words):
    home.wait_until(lambda: words in home.loops("status", "--json").stdout, f"the status says '{words}'")


def test_three_greedy_agents_stop_at_the_cap_and_resume_with_their_work(home, origin, model):
    model.otherwise = all_it_may
    greedy = [task(name, by_attempt(f"echo draft > {name}; {gate('go')}; while {CALL}; do :; done; exit 1",
                                    f"{CALL}; echo final >> {name}")) for name in "abc"]
    job = home.begin(pre(origin, *greedy, budget_usd=0.25))
    home.release("go", 3)

    card = home.wait(job, "blocked")

    assert 0.25 - CALL_USD < billed(model) <= 0.25
    assert card["cost_usd"] == pytest.approx(billed(model))
    assert [(each["state"], each["strikes"]) for each in home.tasks()] == [("blocked", 0)] * 3
    home.wait_until(lambda: f"loops budget {job}" in home.board(), "the board gives the command")
    home.loops("budget", job, "1")
    branch = home.wait(job)["branch"]
    assert [origin.read(branch, name) for name in "abc"] == ["draft\nfinal\n"] * 3


def test_spend_survives_a_kill_and_a_cut_call_is_charged_as_an_estimate(home, origin, model):
    model.script(say("One.", input_tokens=20, output_tokens=1000), say("Never heard.", hold=model.hold()))
    model.otherwise = all_it_may
    job = home.begin(pre(origin, task("a", f"while :; do {CALL} || sleep 0.1; done"), budget_usd=0.045))
    home.wait_until(lambda: len(model.requests) == 2, "the second call is under way")

    home.kill()
    home.start()

    home.wait(job, "blocked")
    spent = cost(home, job)
    assert (spent["calls"], spent["estimated_calls"]) == (len(model.requests), 1)
    assert billed(model) <= spent["cost_usd"] <= 0.045


def test_the_days_cap_holds_work_until_it_is_raised(home, origin, model):
    home.configure(budget={"day_usd": 0.001})
    job = home.begin(pre(origin, task("a", assignee="backend")))

    wait_for_words(home, "budget.day_usd")

    assert model.requests == []
    assert home.job(job)["state"] == "running"
    model.script(bash("touch a.txt"), finish())
    home.configure(budget={"day_usd": 5})
    home.wait(job)
    assert home.task("a")["strikes"] == 0


def test_a_model_with_no_price_waits_for_one(home, origin, model):
    home.configure(model="anthropic/novel")
    job = home.begin(pre(origin, task("a", assignee="backend")))

    wait_for_words(home, "anthropic/novel: {input: USD, output: USD}")

    assert model.requests == []
    model.script(bash("touch a.txt"), finish())
    home.write("config/prices.yaml", {"anthropic/novel": {"input": 1, "output": 5}})
    assert home.wait(job)["cost_usd"] == pytest.approx(2 * (100 * 1 + 20 * 5) / 1e6)
    assert home.task("a")["strikes"] == 0


def test_a_rate_limit_passes_by_itself(home, origin, model):
    model.script(Reply(status=429, error_type="rate_limit_error", headers={"retry-after": "1"}))
    model.otherwise = all_it_may

    home.run(pre(origin, task("a", f"{CALL}; touch a.txt")))

    card = home.task("a")
    assert "rate limit" in card["attempts"][0]["reason"]
    assert card["strikes"] == 0


@pytest.mark.parametrize("status, words, mend", [
    (401, "mend ANTHROPIC_API_KEY in config/.env",
     lambda home: home.keep_secrets(ANTHROPIC_API_KEY="sk-ant-new-70c2e9b1")),
    (404, "does not know the model scripted", lambda home: home.configure(model="anthropic/claude-opus-5-6")),
], ids=["dead key", "unknown model"])
def test_work_resumes_once_the_settings_are_mended(home, origin, model, status, words, mend):
    good = [bash("touch a.txt"), finish()]

    def answer(request):
        if (request.headers["x-api-key"], request.body["model"]) == (KEYS["ANTHROPIC_API_KEY"], "scripted"):
            return Reply(status=status, text="No.")
        return good.pop(0)

    model.otherwise = answer
    job = home.begin(pre(origin, task("a", assignee="backend")))

    wait_for_words(home, words)
    mend(home)

    home.wait(job)
    assert home.task("a")["strikes"] == 0
    assert cost(home, job)["calls"] == 2


def test_cost_reports_by_job_role_model_and_day(home, origin, model):
    home.write("roles/frontend.yaml", {"model": "openai/scripted"})
    model.script(bash("touch a.txt"), finish(), bash("touch b.txt", output_tokens=980), finish())

    job = home.run(pre(origin, task("a", assignee="backend"), task("b", assignee="frontend", after=["a"])))

    spent = cost(home)
    groups = {key: {name: round(each["cost_usd"], 6) for name, each in spent[key].items()}
              for key in ("by_job", "by_role", "by_model", "by_day")}
    assert groups["by_job"] == {job["id"]: 0.0112}
    assert groups["by_role"] == {"backend": 0.0008, "frontend": 0.0104}
    assert groups["by_model"] == {"anthropic/scripted": 0.0008, "openai/scripted": 0.0104}
    assert sum(groups["by_day"].values()) == pytest.approx(0.0112)
    assert "openai/scripted" in home.loops("cost").stdout
