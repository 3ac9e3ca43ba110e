"""The wall clock jumps, and intervals and budget days keep their meaning."""

import calendar
import json
import time
from pathlib import Path

import pytest

from harness.model_server import say
from harness.specs import by_attempt, gate, pre, task

HOUR = 3600
DAY = 24 * HOUR

CALL = ("""curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" -d '"""
        + json.dumps({"model": "scripted", "max_tokens": 1000,
                      "messages": [{"role": "user", "content": "Go on."}]}) + "'")
ONE_CALL_USD = 0.0105


@pytest.fixture
def set_clock(home):
    """Sets how many seconds the programs' wall clock is ahead of the true one."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if library is None:
        pytest.skip("libfaketime is not installed")
    home.environment |= {
        "LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(home.write("clock", "+0")),
        "FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1", "TZ": "UTC",
        # AddressSanitizer refuses to run behind another library unless it is told to.
        "ASAN_OPTIONS": home.environment.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    home.configure(poll_interval="200ms")
    return lambda seconds: home.write("clock", f"{seconds:+}")


def until(*utc):
    return calendar.timegm((*utc, 0)) - int(time.time())


def let_the_daemon_step(home):
    """The daemon takes a spec only in a step, and a rejected one needs no slot."""
    name = f"step-{len(list(home.root.glob('queue/rejected/*')))}.json"
    home.drop(name, {})
    home.wait_until((home.root / "queue/rejected" / name).exists, "the daemon has made a step")


def allow_one_call_a_day(home, model, **budget):
    home.configure(budget={"day_usd": ONE_CALL_USD} | budget)
    model.otherwise = lambda request: say("Done.", input_tokens=20, output_tokens=1000)


def call_once(home):
    return home.begin(pre(None, task("call", CALL)))


def is_held_by_the_cap(home, job):
    home.wait_until(lambda: home.status()["pauses"] or home.job(job)["state"] == "done", "it asks the model")
    return home.job(job)["state"] != "done" and "budget.day_usd" in home.status()["pauses"][0]["reason"]


def test_an_agent_outlives_jumps_both_ways_and_a_restart(home, origin, set_clock):
    job = home.begin(pre(origin, task("a", f"{gate('go')}; touch a.txt")))
    home.reach("go")

    for seconds in (-DAY, 40 * DAY):
        set_clock(seconds)
        let_the_daemon_step(home)
    home.kill()
    home.start()
    let_the_daemon_step(home)
    home.release("go")

    assert "a.txt" in origin.files(home.wait(job)["branch"])
    assert home.task("a")["strikes"] == 0 and len(home.runs("a")) == 1


def test_a_jump_back_does_not_lengthen_a_back_off(home, origin, set_clock):
    home.configure(retry_backoff="2s")
    job = home.begin(pre(origin, task("a", by_attempt("exit 1", "touch a.txt"))))
    home.wait_until(lambda: home.task("a")["strikes"] == 1, "it has failed once")

    set_clock(-DAY)

    assert "a.txt" in origin.files(home.wait(job)["branch"])


def test_a_jump_forward_does_not_shorten_a_back_off(home, origin, set_clock):
    home.configure(retry_backoff="10m")
    home.begin(pre(origin, task("a", "exit 1")))
    home.wait_until(lambda: home.task("a")["strikes"] == 1, "it has failed once")

    set_clock(DAY)
    home.run(pre(origin, task("b")))

    assert len(home.task("a")["attempts"]) == 1


def test_a_back_off_from_a_wrong_clock_ends_at_the_next_start(home, origin, set_clock):
    home.configure(retry_backoff="10m")
    set_clock(365 * DAY)
    job = home.begin(pre(origin, task("a", by_attempt("exit 1", "touch a.txt"))))
    home.wait_until(lambda: home.task("a")["strikes"] == 1, "it has failed once")
    home.stop()

    set_clock(0)
    home.start()

    assert "a.txt" in origin.files(home.wait(job)["branch"])


def test_each_day_is_given_once_however_the_clock_comes_to_it(home, model, set_clock):
    allow_one_call_a_day(home, model)
    for day in (20, 10):
        set_clock(until(2031, 3, day, 15, 0))
        home.wait(call_once(home))

    set_clock(until(2031, 3, 20, 16, 0))
    job = call_once(home)

    assert is_held_by_the_cap(home, job) and len(model.requests) == 2
    set_clock(until(2031, 3, 21, 15, 0))
    home.wait(job)
    assert len(model.requests) == 3


def test_the_hour_that_autumn_repeats_begins_no_second_day(home, model, set_clock):
    home.environment["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
    allow_one_call_a_day(home, model, day_starts="02:30")
    set_clock(until(2031, 10, 26, 0, 40))
    home.wait(call_once(home))

    # The local time is 02:40 again.
    set_clock(until(2031, 10, 26, 1, 40))

    assert is_held_by_the_cap(home, call_once(home)) and len(model.requests) == 1
