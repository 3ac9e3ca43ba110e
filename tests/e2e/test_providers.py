"""Each provider is spoken to in its own format, with its own key and headers, and `doctor` tries it."""

import json

import pytest

from harness.model_server import Reply, bash, finish, plan, say
from harness.providers import CALL_USD, cost, document, page, use, worker
from harness.specs import auto, pre, task

PING = Reply(calls=[("ping", {"text": "ok"})])


def doctor(home, *flags):
    findings = json.loads(home.loops("doctor", "--json", *flags, code=None).stdout)["findings"]
    return [item for item in findings if item["topic"] == "models"]


def planned(home, origin):
    """Runs a job as far as its plan, which needs no sandbox."""
    job = home.run(auto(origin, approve_plan=True), "blocked")
    assert list(home.states()) == ["a"], job
    return job


@pytest.mark.parametrize("name, path", [("anthropic", "/v1/messages"), ("azure", "/v1/responses"),
                                        ("deepseek", "/v1/chat/completions")])
def test_the_planner_and_the_agent_stream_well_formed_turns(home, origin, strict, name, path):
    home.configure(model=use(home, strict, name))
    strict.script(Reply(calls=[("read", {"path": "README.md"})]), plan(task("a", after=["ghost"])),
                  plan(task("a", assignee="backend")),
                  Reply(calls=[("bash", {"command": "touch a.txt"}), ("bash", {"command": "false"})]),
                  say(""), say("It is done."), finish())

    job = home.run(auto(origin))

    assert "a.txt" in origin.files(job["branch"])
    assert [(each.path, each.body["stream"]) for each in strict.requests] == [(path, True)] * 7
    assert job["cost_usd"] == pytest.approx(7 * CALL_USD)


@pytest.mark.parametrize("name, keys, path, header, value", [
    ("azure", {"key_header": "api-key"}, "/v1/responses", "api-key", "{}"),
    ("openai", {"format": "chat_completions"}, "/v1/chat/completions", "authorization", "Bearer {}"),
    ("proxy", {"format": "responses"}, "/v1/responses", "authorization", "Bearer {}"),
    ("proxy", {"api": "anthropic", "key_header": "Authorization"}, "/v1/messages", "authorization",
     "Bearer {}"),
], ids=["azure", "openai behind an older proxy", "a proxy with Responses", "Messages with a bearer"])
def test_the_key_goes_in_one_header_beside_the_extra_ones(home, strict, name, keys, path, header, value):
    headers = {"X-Team": "team ${TEAM_TOKEN}", "x-left-out": "a ${NOT_SET}"}
    home.configure(model=use(home, strict, name, headers=headers, **keys))
    home.keep_secrets(TEAM_TOKEN="shelves-41c7e0")
    strict.script(PING)

    assert [item["severity"] for item in doctor(home)] == ["ok"]

    [request] = strict.requests
    key = home.secrets[f"{name.upper()}_API_KEY"]
    assert {each.lower(): text for each, text in request.headers.items() if key in text} == {
        header: value.format(key)}
    assert (request.path, request.headers["x-team"], request.headers["x-left-out"]) == (
        path, "team shelves-41c7e0", None)


@pytest.mark.parametrize("name, path", [
    ("anthropic", "/v1/messages"), ("openai", "/v1/responses"), ("openrouter", "/v1/chat/completions"),
    ("gemini", "/v1/chat/completions"), ("deepseek", "/v1/chat/completions")])
def test_one_key_picks_its_provider_and_a_model_with_a_price(home, origin, strict, name, path):
    del home.settings["model"]
    home.configure(providers={name: {"base_url": strict.url + ("" if name == "anthropic" else "/v1")}})
    home.write("config/.env", f"{name.upper()}_API_KEY=the-only-key-90b3\n").chmod(0o600)
    strict.script(plan(task("a")))

    job = planned(home, origin)

    [request] = strict.requests
    assert request.path == path and "the-only-key-90b3" in str(request.headers)
    assert list(cost(home)["by_model"]) == [f"{name}/{request.body['model']}"] and job["cost_usd"] > 0


def test_ollama_needs_no_key_and_no_price(home, origin, strict):
    home.configure(model="ollama/qwen3:8b", providers={"ollama": {"base_url": f"{strict.url}/v1"}})
    strict.script(plan(task("a")))

    job = planned(home, origin)

    [request] = strict.requests
    assert (request.body["model"], request.headers["authorization"], job["cost_usd"]) == ("qwen3:8b", None, 0)
    assert "reasoning_effort" not in request.body


@pytest.mark.parametrize("name, marks", [("anthropic/claude-sonnet-5.5", 2), ("openai/scripted", 0)])
def test_openrouter_gets_cache_marks_for_claude_and_its_own_figure_is_charged(home, origin, strict, name,
                                                                              marks):
    use(home, strict, "openrouter")
    home.configure(model=f"openrouter/{name}")
    own_key = {"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}
    strict.script(bash("touch a.txt", more_usage={"cost": 0.0125}), finish(more_usage=own_key))

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert [(each.body["model"], each.text.count('"cache_control"')) for each in strict.requests] == [
        (name, marks)] * 2
    assert job["cost_usd"] == pytest.approx(0.0335)


def test_no_other_provider_names_its_own_price(home, origin, strict):
    home.configure(model=use(home, strict, "deepseek"))
    strict.script(plan(task("a"), more_usage={"cost": 0}))

    assert planned(home, origin)["cost_usd"] == pytest.approx(CALL_USD)


@pytest.mark.parametrize("name, refusals", [
    ("anthropic", {"effort": "This model does not support the effort parameter.",
                   "json_schema": "output_config.format: Extra inputs are not permitted"}),
    ("openai", {"effort": "Unsupported parameter: 'reasoning.effort' is not supported with this model.",
                "json_schema": "Invalid parameter: 'text.format' of type 'json_schema' is not supported."}),
    ("deepseek", {"stream_options": "Extra inputs are not permitted: stream_options",
                  "tools": "registry.ollama.ai/library/gemma:2b does not support tools",
                  "json_schema": "This response_format type is unavailable now"}),
])
def test_the_planner_does_without_what_a_server_refuses(home, origin, strict, name, refusals):
    def answer(request):
        said = [words for part, words in refusals.items() if f'"{part}"' in request.text]
        return Reply(status=400, text=said[0]) if said else plan(task("a"))
    home.configure(model=use(home, strict, name, effort="high"))
    strict.otherwise = answer

    planned(home, origin)

    assert (len(strict.requests), home.status()["pauses"]) == (len(refusals) + 1, [])


def test_the_agent_asks_only_once_for_an_effort_that_is_refused(home, origin, strict):
    refusal = Reply(status=400, text="Unrecognized request argument supplied: reasoning_effort")
    home.configure(model=use(home, strict, "gemini"))
    strict.otherwise = lambda request: refusal if "reasoning_effort" in request.body else worker(request)

    home.run(pre(origin, task("a", assignee="backend")))

    assert [each.body.get("reasoning_effort") for each in strict.requests] == ["medium", None, None]
    assert home.task("a")["strikes"] == 0


def test_doctor_calls_each_model_in_use_once_and_health_calls_none(home, model, strict):
    use(home, strict, "unused")
    home.configure(fallback_models=[use(home, strict, "gemini")], retry_model=use(home, strict, "azure"))
    home.write("roles/frontend.yaml", {"model": "gemini/scripted"})
    model.otherwise = strict.otherwise = lambda request: PING
    home.start()

    home.loops("health")
    assert (doctor(home, "--no-calls"), model.requests, strict.requests) == ([], [], [])
    assert [item["severity"] for item in doctor(home)] == ["ok"] * 3

    assert sorted(each.path for each in model.requests + strict.requests) == [
        "/v1/chat/completions", "/v1/messages", "/v1/responses"]
    assert all(len(each.body["tools"]) == 1 and len(each.data) < 1000 for each in strict.requests)
    assert cost(home)["by_role"]["doctor"]["cost_usd"] == pytest.approx(3 * CALL_USD)


@pytest.mark.parametrize("reply, severity, words", [
    (Reply(status=401, text="Incorrect key"), "critical", "mend GEMINI_API_KEY in config/.env"),
    (Reply(status=402, text="Insufficient Balance"), "critical", "no credit left"),
    (Reply(status=404, text="No such model"), "critical", "does not know the model scripted"),
    (Reply(status=400, text="gemma does not support tools"), "critical", "does not support tools"),
    (page("text/html", "<h1>Sign in</h1>"), "critical", "providers.gemini.base_url"),
    (document(200, {"error": {"code": 429, "message": "Busy upstream"}}), "critical", "rate limit"),
    (say("I cannot call tools."), "warning", "called no tool"),
], ids=["key", "credit", "model", "tools", "web page", "error in a 200", "no call"])
def test_doctor_says_how_to_mend_what_it_meets_and_pauses_nothing(home, strict, reply, severity, words):
    home.configure(model=use(home, strict, "gemini"))
    strict.script(reply)
    home.start()

    [finding] = doctor(home)

    assert finding["severity"] == severity and words in finding["text"] and finding["mend"]
    assert (len(strict.requests), home.status()["pauses"]) == (1, [])


def test_doctor_shows_no_secret_that_a_provider_repeats(home, strict):
    home.configure(model=use(home, strict, "gemini", headers={"x-team": "${TEAM_TOKEN}"}))
    home.keep_secrets(TEAM_TOKEN="shelves-41c7e0")
    strict.otherwise = lambda request: Reply(
        status=400, text=f"Bad: {request.headers['authorization']} and {request.headers['x-team']}")

    [finding] = doctor(home)

    assert "Bad: Bearer [secret] and [secret]" in finding["text"]
