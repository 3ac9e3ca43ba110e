"""Jobs on a server whose power is cut again and again. Nothing may be lost, emptied or run twice."""

import collections
import itertools
import json
import os
import random
import re
import time

import pytest

from harness.model_server import say
from harness.specs import pre, result, task
from harness.vm_server import MODEL_HOST, ORIGIN, Server

pytestmark = pytest.mark.vm

CUTS = int(os.environ.get("LOOPS_TEST_CUTS", 10))
SEED = int(os.environ.get("LOOPS_TEST_CUT_SEED", 1))

TITLES = ("first", "second")
LINES = 30000

# What a cut follows, and the most seconds that pass between the two. An agent's end is followed by its
# collection, its check, its landing and the start of the next.
MOMENTS = [("spec-dropped", 5), ("began", 1), ("wrote", 0), ("wrote", 1), ("wrote", 3), ("wrote", 8),
           ("wrote", 20), ("push-prepared", 0), ("push-committed", 0), ("job-done", 0)]

# Reports reach the scripted model, which is outside of the machine and so forgets nothing.
PUSH_HOOK = f"""#!/bin/bash
exec 3<>/dev/tcp/{MODEL_HOST}/80
printf 'GET /report:push-%s HTTP/1.0\\r\\n\\r\\n' "$1" >&3
cat <&3 >/dev/null
"""


def report(event):
    message = {"role": "user", "content": f"report:{event}:'$TASK_ID:$LOOPS_ATTEMPT'"}
    body = json.dumps({"model": "scripted", "max_tokens": 10, "messages": [message]})
    return f"""curl -sS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" -d '{body}'"""


def agent(title):
    """It trusts a file that it finds. And it does the worst: it syncs its result, but not its work."""
    return "; ".join([report("began"), f"[ -e {title}.txt ] || seq {LINES} > {title}.txt",
                      f"grep -q ^{title} README.md || echo {title} >> README.md",
                      result("done", "It is written."), "sync /task/out/result.json", report("wrote")])


class Night:
    """Keeps a job open on the server, and remembers what was seen before each cut."""

    def __init__(self, vps, model):
        self.vps = vps
        self.model = model
        self.names = []
        self.runs_when_done = {}

    def reports(self, since=0):
        texts = (request.path + request.text for request in self.model.requests[since:])
        return [found[1].split(":") for text in texts if (found := re.search(r"report:([\w:-]+)", text))]

    def runs(self, card):
        return [words for words in self.reports() if words[:2] == ["began", card]]

    def look(self):
        """Gives the names of the jobs that have not ended."""
        status = self.vps.status()
        assert not [card for card in status["jobs"] + status["tasks"] if card["state"] == "blocked"]
        done = {card["id"] for card in status["tasks"] if card["state"] == "done"}
        assert done >= set(self.runs_when_done), "a task that was done no longer is"
        self.runs_when_done = {card: self.runs(card) for card in done} | self.runs_when_done
        ended = {card["name"] for card in status["jobs"] if card["state"] == "done"}
        return [name for name in self.names if name not in ended]

    def drop_spec(self):
        self.names.append(f"night-{len(self.names)}")
        tasks = [task(title, agent(title), after=TITLES[:place]) for place, title in enumerate(TITLES)]
        # The check reads no file, or it would hide what the cut did.
        spec = pre(None, *tasks, repo=ORIGIN, name=self.names[-1], verify="true")
        self.vps.put(f"queue/{self.names[-1]}.json", json.dumps(spec))

    def keep_busy(self):
        """Gives the name of a job that has not ended."""
        if waiting := self.look():
            return waiting[0]
        self.drop_spec()
        return self.names[-1]

    def has_reported(self, event, since, within):
        deadline = time.monotonic() + within
        while time.monotonic() < deadline:
            if any(words[0] == event for words in self.reports(since)):
                return True
            time.sleep(0.02)
        return False

    def reach(self, event):
        if event == "spec-dropped":
            self.drop_spec()
        elif event == "job-done":
            name = self.keep_busy()
            self.vps.user(f"until loops show {name}; do sleep 1; done; loops wait {name}")
        else:
            since = len(self.model.requests)
            self.vps.wait_until(lambda: self.keep_busy() and self.has_reported(event, since, 30), event, 0)


def check_job(vps, job):
    assert vps.git(f"log --reverse --format=%s main..{job['branch']}").lower().split() == list(TITLES)
    numbers = "".join(f"{number + 1}\n" for number in range(LINES))
    readme = vps.git("show main:README.md") + "".join(f"{title}\n" for title in TITLES)
    written = {"README.md": readme} | {f"{title}.txt": numbers for title in TITLES}
    assert vps.git(f"diff --name-only main {job['branch']}").split() == list(written)
    results = f"results/{job['id']}"
    for name, content in written.items():
        assert vps.git(f"show {job['branch']}:{name}") == content, name
        assert vps.user(f"cat {results}/workspace/{name}") == content, name
    assert job["branch"] in vps.user(f"cat {results}/SUMMARY.md")
    assert f"+{LINES}\n" in vps.user(f"cat {results}/changes.patch")
    assert json.loads(vps.user(f"cat queue/accepted/{job['name']}.json"))["name"] == job["name"]


@pytest.fixture(params=["docker", "rootless-podman"])
def engine(request):
    return request.param


@pytest.fixture
def vps(engine, tmp_path, model):
    model.otherwise = lambda request: say("Noted.")
    with Server(engine, tmp_path, model) as server:
        server.use_scripts()
        hook = f"{ORIGIN}/hooks/reference-transaction"
        server.put(hook, PUSH_HOOK)
        server.user(f"chmod +x {hook}; sync")
        yield server


def test_power_cuts_lose_nothing_and_repeat_nothing(vps, engine, model):
    dice = random.Random(f"{SEED} {engine}")
    night = Night(vps, model)

    for event, most in itertools.islice(itertools.cycle(dice.sample(MOMENTS, len(MOMENTS))), CUTS):
        night.reach(event)
        time.sleep(delay := dice.uniform(0, most))
        vps.cut_power()
        print(f"Cut the power {delay:.1f} s after {event}", flush=True)
        vps.boot()
    vps.wait_until(lambda: not night.look(), "every job is done", pause=10)

    status = vps.status()
    assert sorted(job["name"] for job in status["jobs"]) == sorted(night.names)
    for job in status["jobs"]:
        check_job(vps, job)
    runs = collections.Counter(tuple(words) for words in night.reports() if words[0] == "began")
    assert set(runs.values()) == {1}, "an attempt ran twice"
    assert night.runs_when_done == {card["id"]: night.runs(card["id"]) for card in status["tasks"]}
    assert len(runs) > len(status["tasks"]) or CUTS < len(MOMENTS), "no cut met an agent"
    assert {card["strikes"] for card in status["tasks"]} == {0}
    vps.user(f"for each in {ORIGIN} state/mirrors/*.git; do git --git-dir=$each fsck --no-dangling; done")
    vps.wait_until(lambda: not vps.containers(), "the containers are gone", pause=3)
    vps.user("loops health")
