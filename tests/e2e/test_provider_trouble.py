"""The gateway tells one kind of trouble from another, and each kind gets its own answer."""

import pytest

from harness.model_server import Reply, bash, finish, plan, say
from harness.providers import (AT_ONCE, CALL_USD, broken_off, cost, curl, document, page, pauses, reworded,
                               stream, use, worker)
from harness.specs import auto, gate, pre, task

FAILING = Reply(status=500, error_type="api_error", text="The template broke", headers=AT_ONCE)
READING = Reply(calls=[("read", {"path": "README.md"})])


def limited(seconds):
    return Reply(status=429, error_type="rate_limit_error", headers={"retry-after": str(seconds)})


def test_a_command_that_ignores_a_pause_does_not_reach_the_provider(home, origin, model):
    model.script(limited(3600))
    script = f"{{ {curl('One')}; {curl('Two')}; }} > /task/out/seen; {gate('called')}"
    home.begin(pre(origin, task("a", script)))
    home.reach("called")

    home.begin(pre(origin, task("b", script)))

    assert [(each / "out/seen").read_text() for each in home.reach("called", 2)] == ["429 429 "] * 2
    assert len(model.requests) == 1 and "rate limit" in pauses(home)


def test_a_short_pause_is_waited_out_for_a_command(home, origin, model):
    model.script(limited(1), say("Hello."))

    job = home.run(pre(origin, task("a", f"{{ {curl('One')}; {curl('Two')}; }} > a.txt")))

    assert (origin.read(job["branch"], "a.txt"), pauses(home)) == ("429 200 ", "")


@pytest.mark.parametrize("name, reply, words", [
    ("anthropic", Reply(status=400, text="This organization has been disabled."), "has been disabled"),
    ("anthropic", Reply(status=400, text="Your credit balance is too low to access the API."), "no credit"),
    ("openai", Reply(status=403, error_type="unsupported_country_region_territory", text="Not in Narnia"),
     "refuses this account's calls (HTTP 403: Not in Narnia)"),
    ("openai", stream({"type": "response.failed", "response": {"error": {
        "code": "insufficient_quota", "message": "You exceeded your current quota"}}}), "no credit"),
    ("gemini", document(400, [{"error": {"code": 400, "status": "FAILED_PRECONDITION",
                                         "message": "User location is not supported"}}]), "User location"),
    ("openrouter", document(200, {"error": {"code": 402, "message": "Buy more"}}), "no credit"),
    ("deepseek", page("text/html", "<html>Sign in to the hotel's network</html>"), "not a model's reply"),
    ("anthropic", document(200, {"status": "ok"}), "not a model's reply"),
    ("openai", page("text/plain", ""), "not a model's reply"),
    ("gemini", document(200, {"choices": []}), "not a model's reply"),
], ids=["disabled", "no credit", "country", "quota in a stream", "error in a list", "credit in a 200",
        "web page", "other JSON", "empty body", "no choices"])
def test_a_fault_that_is_not_the_cards_pauses_with_its_cause_for_free(home, origin, strict, name, reply,
                                                                      words):
    home.configure(model=use(home, strict, name))
    strict.otherwise = lambda request: reply
    job = home.begin(auto(origin))

    assert words in home.wait_until(lambda: pauses(home), "the provider is paused")
    card = home.job(job)
    assert card["cost_usd"] == 0 and card["state"] != "blocked"


def test_a_key_that_needs_a_workspace_works_once_that_is_given(home, origin, model):
    refusal = Reply(status=400, text="The anthropic-workspace-id header is required with this key.")
    model.otherwise = lambda request: (
        worker(request) if request.headers["anthropic-workspace-id"] == "wrkspc_01Shelves" else refusal)
    job = home.begin(pre(origin, task("a", assignee="backend")))

    assert "ANTHROPIC_WORKSPACE_ID" in home.wait_until(lambda: pauses(home), "the provider is paused")
    home.keep_secrets(ANTHROPIC_WORKSPACE_ID="wrkspc_01Shelves")

    home.wait(job)
    assert (home.task("a")["strikes"], len(model.requests)) == (0, 3)


REFUSALS = {
    "Messages": ("anthropic", reworded(say("Well"), '"end_turn"', '"refusal", "stop_details": '
                                       '{"category": "cyber", "explanation": "Not this one"}')),
    "Responses": ("openai", stream({"type": "response.completed", "response": {
        "status": "completed", "usage": {"input_tokens": 100, "output_tokens": 20},
        "output": [{"type": "message", "content": [{"type": "refusal", "refusal": "Not this one"}]}]}})),
    "Chat Completions": ("deepseek", reworded(say("Not this oneNot this one"), '"content"', '"refusal"')),
    "a filter's 400": ("azure", Reply(status=400, error_type="content_filter", text="Not this one")),
}


@pytest.mark.parametrize("who", ["agent", "planner"])
@pytest.mark.parametrize("kind", REFUSALS)
def test_a_refusal_blocks_at_once_with_its_reason(home, origin, strict, kind, who):
    name, reply = REFUSALS[kind]
    home.configure(model=use(home, strict, name))
    strict.otherwise = lambda request: reply
    spec = auto(origin) if who == "planner" else pre(origin, task("a", assignee="backend"))

    job = home.run(spec, "blocked")

    assert "Not this one" in (job if who == "planner" else home.task("a"))["reason"]
    assert (len(strict.requests), pauses(home)) == (1, "")


def test_a_stalled_stream_is_cut_and_charged_in_full_only_once(home, origin, model):
    home.configure(providers={"anthropic": {"stall_timeout": "300ms"}})
    model.script(broken_off(model.hold()), broken_off(model.hold()), broken_off(), say("At last."))
    call = curl("Go on.", stream=True, max_tokens=10_000) + " || true"

    job = home.run(pre(origin, task("a", f"{call}; " * 4 + "touch a.txt")))

    reserved = 10_000 * 10 / 1e6
    assert len(model.requests) == 4 and reserved <= job["cost_usd"] < reserved + 5 * CALL_USD


def test_an_error_that_ends_each_stream_is_not_paid_for_again_and_again(home, origin, strict):
    home.configure(model=use(home, strict, "openrouter"), max_strikes=1)
    error = {"error": {"code": 400, "message": "The grammar of this request is invalid"}}
    strict.script(broken_off(last=error), broken_off(last=error), broken_off(last=error), finish())

    home.loops("wait", home.begin(pre(origin, task("a", assignee="backend"))), code=None)

    reserved = strict.requests[0].body["max_tokens"] * 10 / 1e6
    assert cost(home)["cost_usd"] < 2 * reserved


def test_an_agent_rides_out_a_broken_stream_and_an_error_in_one(home, origin, strict):
    home.configure(model=use(home, strict, "openai"))
    failed = {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Oops"}}}
    strict.script(FAILING, broken_off(), broken_off(last=failed), bash("touch a.txt"), finish("Whole."))

    home.run(pre(origin, task("a", assignee="backend")))

    card = home.task("a")
    assert (card["summary"], card["strikes"], len(card["attempts"])) == ("Whole.", 0, 1)
    assert card["cost_usd"] < strict.requests[0].body["max_output_tokens"] * 10 / 1e6


def test_a_request_that_always_draws_a_500_stops_only_its_own_card(home, origin, model):
    model.otherwise = lambda request: FAILING if "Bad bytes" in request.text else worker(request)
    poisoned = home.begin(pre(origin, task("a", f"[ \"$({curl('Bad bytes')})\" = '200 ' ]")))
    home.run(pre(origin, task("b", assignee="backend")))

    home.wait(poisoned, "blocked")

    card = home.task("a")
    assert "although it answers others" in card["reason"] and "The template broke" in card["reason"]
    assert (card["strikes"], home.task("b")["strikes"], pauses(home)) == (0, 0, "")


def test_a_plan_that_always_draws_a_500_blocks_its_job(home, origin, model):
    model.otherwise = lambda request: FAILING if "Bad bytes" in request.text else say("ok")

    job = home.run(auto(origin, body="Bad bytes"), "blocked")

    assert "although it answers others" in job["reason"]
    assert len(model.requests) <= 10 and pauses(home) == ""


def test_an_outage_blocks_no_card(home, origin, model):
    model.otherwise = lambda request: FAILING
    script = f"until [ \"$({curl('Hello')})\" = '200 ' ]; do :; done; touch a.txt"
    job = home.begin(pre(origin, task("a", script)))
    home.wait_until(lambda: any("Hello" not in each.text for each in model.requests) and pauses(home),
                    "a plain request has failed too")

    assert "overloaded or failing" in pauses(home) and home.states() == {"a": "running"}
    model.otherwise = lambda request: Reply(calls=[("ping", {"text": "ok"})])
    home.loops("doctor", code=None)

    home.wait(job)
    assert (home.task("a")["strikes"], pauses(home)) == (0, "")


@pytest.mark.parametrize("cause", ["a person", "the provider"])
def test_a_pause_does_not_cut_a_plan_that_is_being_paid_for(home, origin, model, cause):
    hold = model.hold()
    model.script(plan(task("a"), hold=hold), limited(3600))
    job = home.begin(auto(origin))
    home.wait_until(lambda: model.requests, "the plan is asked for")
    if cause == "a person":
        home.loops("pause")
    else:
        home.begin(pre(origin, task("b", curl("Other work"))))
        home.wait_until(lambda: pauses(home), "the provider is paused")

    hold.set()

    home.wait_until(lambda: "a" in home.states(), "the plan is on the board")
    spent = cost(home, job)
    assert (spent["calls"], spent["estimated_calls"]) == (1, 0)


def test_a_plan_that_draws_a_500_only_after_it_has_read_blocks_its_job(home, origin, model):
    def answer(request):
        if not request.body.get("tools"):
            return say("ok")
        return READING if len(request.body["messages"]) == 1 else FAILING
    model.otherwise = answer

    job = home.run(auto(origin), "blocked")

    assert "although it answers others" in job["reason"]
    assert sum("tools" in each.body and len(each.body["messages"]) == 1 for each in model.requests) == 1


def test_a_plan_keeps_what_it_has_read_through_a_rate_limit(home, origin, model):
    model.script(READING, limited(1), plan(task("a")))

    home.run(auto(origin, approve_plan=True), "blocked")

    assert list(home.states()) == ["a"] and model.requests[2].body == model.requests[1].body


def test_a_full_window_in_a_500_is_no_outage(home, origin, strict):
    home.configure(model=use(home, strict, "local"))
    full = Reply(status=500, text="the request exceeds the available context size, try increasing it")
    strict.script(bash("touch a.txt"), full, say("My notes."), bash(gate("afresh")), finish())
    job = home.begin(pre(origin, task("a", assignee="backend")))

    home.reach("afresh")
    assert pauses(home) == ""
    home.release("afresh")

    assert "a.txt" in origin.files(home.wait(job)["branch"]) and home.task("a")["strikes"] == 0
