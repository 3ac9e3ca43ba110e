"""The rows that need no container."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rig import COPIES, GIT, Row, chain, independent, medians, ratio_row, rig, run, seconds, timed


def workspace() -> Iterator[Row]:
    with rig("local") as home, home.serving():
        source = home.folder / "source"
        for number in range(15_000):
            file = source / f"d{number // 50}/f{number}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(f"line {line} of {number}\n" for line in range(100)))
        run(*GIT, "init", "--quiet", source)
        run(*GIT, "-C", source, "add", "--all")
        run(*GIT, "-C", source, "commit", "--quiet", "--message=Files")
        run(*GIT, "-C", source, "repack", "-adq")

        def ours() -> float:
            job = home.finish(chain("commit", 1) | {"repo": str(source)})
            moves = dict(home.sql("SELECT to_state, at FROM history WHERE job = ? AND task != ''", job))
            while any((home.home / "state/attempts").iterdir()):
                time.sleep(0.1)
            return float(moves["done"] - moves["running"]) / 1000

        def theirs() -> None:
            clone = home.folder / f"clone-{time.time_ns()}"
            run(*GIT, "clone", "--quiet", "--shared", source, clone)
            (clone / "new").touch()
            run(*GIT, "-C", clone, "add", "--all")
            run(*GIT, "-C", clone, "commit", "--quiet", "--message=New")

        mine, git = medians(7, ours, lambda: timed(theirs))
    yield ratio_row("A workspace of 15,000 files, made and collected; `git clone --shared`, `add`, `commit`",
                    mine, git, 1.0)


def pueue_time(folder: Path) -> float:
    config = folder / "pueue.yml"
    places = {"pueue_directory": str(folder / "pueue"), "runtime_directory": str(folder)}
    config.write_text(json.dumps({"shared": places}))
    pueue: list[str | Path] = ["pueue", "--config", config]
    with subprocess.Popen(["pueued", "--config", config], stderr=subprocess.DEVNULL) as daemon:
        try:
            time.sleep(1)
            run(*pueue, "parallel", "3")
            run(*pueue, "pause")
            for _ in range(100):
                run(*pueue, "add", "true")
            return timed(lambda: (run(*pueue, "start"), run(*pueue, "wait", "--quiet")))
        finally:
            daemon.terminate()


def no_op_tasks() -> Iterator[Row]:
    if not shutil.which("pueued"):
        print("Left out: pueue is not on PATH", file=sys.stderr)
        return
    with rig("host") as home, home.serving():
        ours, theirs = home.job_time(independent("nothing", 100)), pueue_time(home.folder)
    yield ratio_row("100 no-op tasks on `host`; pueue, 3 at a time", ours, theirs, 1.0)


class InstantModel(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = b'{"content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}'
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def model_call() -> Iterator[Row]:
    with ThreadingHTTPServer(("127.0.0.1", 0), InstantModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        provider = {"api": "anthropic", "base_url": url, "free": True}
        with rig("host", model="bench/instant", providers={"bench": provider}) as home:
            home.role("caller", [sys.executable, os.fspath(Path(__file__).with_name("caller.py")), url])
            with home.serving():
                home.sql(f"{COPIES} INSERT INTO calls SELECT NULL, 'earlier', '', '', '', 'bench/instant',"
                         " 'metered', 1, 1, 0, 0, 0, 0, ? FROM copy", 10_000, int(time.time() * 1000))
                [log] = home.home.glob(f"results/{home.finish(chain('caller', 1))}/tasks/*/*/stdout.log")
            lines = log.read_text().splitlines()
        server.shutdown()
    for size, ours, direct in map(json.loads, lines):
        yield Row(f"A model call of {size} kB through the gateway, to the first byte; the same made directly",
                  seconds(ours), seconds(direct), f"{(ours - direct) * 1000:.1f} ms more", "under 2 ms more",
                  ours - direct < 0.002)
