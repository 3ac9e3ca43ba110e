"""Other models take over during a pause and after a strike, and `loops cost` says what each one bought."""

import pytest

from harness.model_server import Reply, bash, finish, plan
from harness.providers import CALL_USD, cost, curl, pauses, use, worker
from harness.specs import auto, pre, task

LIMITED = Reply(status=429, error_type="rate_limit_error", headers={"retry-after": "3600"})


def gives_up(summary):
    return Reply(calls=[("finish", {"status": "failed", "summary": summary})])


def models_of(home, title):
    return [each["model"] for each in home.task(title)["attempts"] if each["kind"] == "agent"]


def test_the_first_fallback_that_is_open_plans_and_works(home, origin, model, strict):
    home.configure(fallback_models=["anthropic/claude-opus-5-6", use(home, strict, "gemini"),
                                    use(home, strict, "azure")])
    home.keep_secrets(GEMINI_API_KEY="")
    model.script(LIMITED)
    strict.script(plan(task("a", assignee="backend")), bash("touch a.txt"), finish())

    home.run(auto(origin))

    assert (len(model.requests), models_of(home, "a")) == (1, ["azure/scripted"])
    assert list(cost(home)["by_model"]) == ["azure/scripted"] and "anthropic" in pauses(home)


def test_a_running_agent_gives_way_keeps_its_files_and_the_first_model_returns(home, origin, model, strict):
    home.configure(fallback_models=[use(home, strict, "gemini")])
    model.script(bash("touch first.txt"), Reply(status=400, text="Your credit balance is too low."))
    model.otherwise = strict.otherwise = worker

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert "first.txt" in origin.files(job["branch"]) and home.task("a")["strikes"] == 0
    assert models_of(home, "a") == ["anthropic/scripted", "gemini/scripted"]
    home.keep_secrets(ANTHROPIC_API_KEY="sk-ant-with-credit-27be")
    home.wait_until(lambda: not pauses(home), "the new key ends the pause")
    home.run(pre(origin, task("b", assignee="backend")))
    assert models_of(home, "b") == ["anthropic/scripted"]


def test_a_plan_under_way_gives_way_when_the_pause_is_long(home, origin, model, strict):
    home.configure(fallback_models=[use(home, strict, "gemini")])
    model.script(Reply(calls=[("read", {"path": "README.md"})]), LIMITED)
    strict.script(plan(task("a")))

    home.begin(auto(origin, approve_plan=True))

    home.wait_until(home.tasks, "the fallback has planned")
    assert (len(model.requests), len(strict.requests)) == (2, 1)


def test_a_role_may_do_without_fallbacks_and_a_command_gets_one_that_it_can_speak_to(home, origin, model,
                                                                                     strict):
    home.configure(fallback_models=[use(home, strict, "gemini"), use(home, strict, "relay", api="anthropic")])
    home.write("roles/frontend.yaml", {"fallback_models": "off"})
    model.script(LIMITED)
    strict.otherwise = worker

    home.begin(pre(origin, task("a", f"[ \"$({curl('Hello')})\" = '200 ' ]; touch a.txt"),
                   task("b", assignee="frontend", after=["a"])))

    home.wait_until(lambda: "rate limit" in str(home.tasks()[1:]), "the second card waits for the provider")
    assert models_of(home, "a") == ["anthropic/scripted", "relay/scripted"]
    assert (home.task("a")["strikes"], models_of(home, "b"), len(strict.requests)) == (0, [], 1)


def test_the_retry_model_follows_a_strike_and_cost_says_what_each_model_bought(home, origin, model, strict):
    home.configure(retry_model=use(home, strict, "azure"))
    model.script(bash("touch half.txt"), gives_up("Too hard"), bash("touch b.txt"), finish())
    strict.script(bash("mv half.txt a.txt"), finish())

    job = home.run(pre(origin, task("a", assignee="backend"), task("b", assignee="backend", after=["a"])))

    assert origin.files(job["branch"]) == {"README.md", "a.txt", "b.txt"}
    assert models_of(home, "a") + models_of(home, "b") == [
        "anthropic/scripted", "azure/scripted", "anthropic/scripted"]
    spent, two = cost(home), pytest.approx(2 * CALL_USD)
    assert spent["landed_tasks"] == {home.task("a")["id"]: {"anthropic/scripted": two, "azure/scripted": two},
                                     home.task("b")["id"]: {"anthropic/scripted": two}}
    four = pytest.approx(4 * CALL_USD)
    assert spent["finished_jobs"] == {job["id"]: {"anthropic/scripted": four, "azure/scripted": two}}
    assert spent["yield_by_model"]["anthropic/scripted"] == {
        "landed_tasks": 1, "usd_per_landed_task": four, "finished_jobs": 1, "usd_per_finished_job": four}
    assert "a landed task (1)" in home.loops("cost").stdout


def test_the_last_try_starts_clean_with_notes_of_what_failed(home, origin, model):
    model.script(bash("echo tangled > one.txt"), gives_up("The parser loops"),
                 bash("cp one.txt two.txt"), gives_up("The lexer leaks"),
                 bash("ls > /tmp/seen; cat /tmp/seen /task/in/earlier-tries.patch > a.txt"), finish())

    job = home.run(pre(origin, task("a", assignee="backend")))

    assert origin.files(job["branch"]) == {"README.md", "a.txt"}
    seen = origin.read(job["branch"], "a.txt")
    assert seen.startswith("README.md\n") and seen.count("+tangled") == 2
    for words in ("The parser loops", "The lexer leaks", "earlier-tries.patch"):
        assert words in model.requests[4].text


def test_work_that_never_landed_is_no_yield(home, origin, model):
    home.configure(max_strikes=1)
    model.script(gives_up("Too hard"))

    home.run(pre(origin, task("a", assignee="backend")), "blocked")

    spent = cost(home)
    assert (spent["landed_tasks"], spent["finished_jobs"]) == ({}, {})
    assert spent["yield_by_model"]["anthropic/scripted"]["usd_per_landed_task"] is None
    assert "no landed task" in home.loops("cost").stdout
