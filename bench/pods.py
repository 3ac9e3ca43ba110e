"""The row of 200 attempts at once, on the scripted cluster of the tests."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from overheads import InstantModel
from rig import Json, Rig, Row, independent, rig

COUNT = 200
WAVE = 20  # So many start together. This one machine does the work of all the nodes.
HOLD = 150  # Seconds: long enough for a checkpoint of each attempt.

# Every ten seconds it makes a model call of 100 kB, prints a line and changes a file.
AGENT = """
text=$(head -c 75000 /dev/urandom | base64 -w0)
echo '{"model": "instant", "max_tokens": 9, "messages": [{"role": "user", "content": "'$text'"}]}' > /tmp/call
touch /task/out/began
until [ -e /task/go ]; do
    curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" -d @/tmp/call || exit
    echo $((round += 1)) > $TASK_ID
    sleep 10
done"""


@contextmanager
def scripted_cluster() -> Iterator[Json]:
    """Gives the settings for it."""
    with TemporaryDirectory(prefix="loops-bench-") as folder, subprocess.Popen(
            ["/usr/bin/python3", "-m", "harness.kube", folder], cwd=Path(__file__).parents[1] / "tests/e2e",
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        yield json.loads(server.stdout.readline())


def calls_made(home: Rig) -> int:
    return int(home.sql("SELECT count(*) FROM calls")[0][0])


def measure(home: Rig) -> Iterator[Row]:
    def cores_since(mark: tuple[float, float]) -> float:
        return (home.cpu(children=True) - mark[0]) / (time.monotonic() - mark[1])

    start = home.cpu(children=True), time.monotonic()
    jobs: list[str] = []
    while len(jobs) * WAVE < COUNT:
        jobs.append(home.loops("submit", "-", stdin=json.dumps(independent("caller", WAVE))).strip())
        while len(list(home.home.glob("state/attempts/*/out/began"))) < len(jobs) * WAVE:
            assert not home.sql("SELECT 1 FROM attempts WHERE state = 'closed'"), home.loops("status")
            time.sleep(0.2)
    all_run = home.cpu(children=True), time.monotonic()
    calls_before = calls_made(home)
    time.sleep(HOLD)
    holding, pace = cores_since(all_run), (calls_made(home) - calls_before) / HOLD
    threads, files = (len(list(Path(f"/proc/{home.pid}/{part}").iterdir())) for part in ("task", "fd"))
    for folder in home.home.glob("state/attempts/*/task"):
        (folder / "go").touch()
    for job in jobs:
        home.wait(job)
    whole, peak = cores_since(start), home.resident_mib("VmHWM")
    assert home.sql("SELECT count(*) FROM attempts") == [(COUNT,)], "an attempt has failed"
    yield Row(f"The daemon's peak memory with {COUNT} attempts at once in pods",
              f"{peak:.0f} MiB, with {threads} threads and {files} open files", "", f"{peak:.0f} MiB",
              "under 200 MiB", peak < 200)
    yield Row(f"Its CPU while all {COUNT} run; from the first start to the last landing",
              f"{holding:.2f} cores, at {pace:.1f} model calls a second", f"{whole:.2f} cores",
              f"{max(holding, whole):.2f} cores", "under 1", max(holding, whole) < 1)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = COUNT


def pods_at_once() -> Iterator[Row]:
    with ModelServer(("127.0.0.1", 0), InstantModel) as model, scripted_cluster() as settings:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        provider = {"api": "anthropic", "base_url": f"http://127.0.0.1:{model.server_port}", "free": True}
        settings |= {"max_parallel": COUNT, "model": "bench/instant", "providers": {"bench": provider}}
        with rig(**settings) as home:
            home.role("caller", AGENT)
            with home.serving():
                yield from measure(home)
        model.shutdown()
