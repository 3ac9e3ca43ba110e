"""The rows whose baseline is Docker itself."""

import http.client
import json
import os
import socket
import time
from collections.abc import Iterator

from rig import Json, Row, chain, independent, medians, ratio_row, rig, run, timed

IMAGE = "agent-loops/base"
DOCKER_RUN = ["docker", "run", "--rm", "--init", "--network=none", "--memory=1536m", "--memory-swap=1536m",
              "--cpus=1", "--pids-limit=1024", "--cap-drop=ALL", "--user=1000", IMAGE, "true"]


class Engine(http.client.HTTPConnection):
    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"))

    def call(self, method: str, path: str, body: Json | None = None) -> Json:
        self.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
        reply = self.getresponse()
        text = reply.read()
        assert reply.status < 300, text
        return dict(json.loads(text or "{}"))


def bare_container() -> None:
    engine = Engine("docker")
    caps = {"NetworkMode": "none", "Init": True, "Memory": 1536 << 20, "MemorySwap": 1536 << 20,
            "NanoCpus": 10**9, "PidsLimit": 1024, "CapDrop": ["ALL"], "LogConfig": {"Type": "none"}}
    wanted = {"Image": IMAGE, "Cmd": ["true"], "User": "1000", "NetworkDisabled": True, "HostConfig": caps}
    path = "/containers/" + engine.call("POST", "/containers/create", wanted)["Id"]
    engine.call("POST", f"{path}/start")
    engine.call("POST", f"{path}/wait")
    engine.call("DELETE", path)


def first_instruction() -> Iterator[Row]:
    with rig("docker") as home:
        home.role("clock", ["date", "+%s.%N"])

        def dropped() -> float:
            name = f"drop-{time.time_ns()}"
            start = time.time()
            (home.home / f"queue/{name}.json").write_text(json.dumps(chain("clock", 1) | {"name": name}))
            while not (jobs := home.sql("SELECT id FROM jobs WHERE name = ?", name)):
                time.sleep(0.05)
            home.wait(name)
            [log] = home.home.glob(f"results/{jobs[0][0]}/tasks/*/agent-1/stdout.log")
            return float(log.read_text()) - start

        with home.serving():
            ours, theirs = medians(7, dropped, lambda: timed(lambda: run(*DOCKER_RUN)))
    yield ratio_row("Spec dropped until the agent's first instruction; `docker run --rm`", ours, theirs, 1.0)


def chain_of_ten() -> Iterator[Row]:
    with rig("docker") as home, home.serving():
        ours, theirs, bare = medians(7, lambda: home.job_time(chain("commit", 10)),
                                     lambda: timed(lambda: [run(*DOCKER_RUN) for _ in range(10)]),
                                     lambda: sum(timed(bare_container) for _ in range(10)))
    yield ratio_row("A chain of 10 tasks that each land a commit; 10 `docker run`", ours, theirs, 1.0)
    yield ratio_row("The same chain; bare create, start, wait and remove", ours, bare, 1.25)


def hundred_at_once() -> Iterator[Row]:
    with rig("docker") as home, home.serving():
        ours = home.job_time(independent("commit", 100))
        theirs = timed(lambda: run("xargs", "-P3", "-n1", *DOCKER_RUN, stdin="x\n" * 100))
    yield ratio_row("100 independent tasks; `docker run` under `xargs -P3`", ours, theirs, 1.0)
