"""One installation in a temporary folder, driven as a user drives it."""

import json
import os
import subprocess
import time
from pathlib import Path

from harness import engine
from harness.origin import GIT_ENVIRONMENT

SOURCE = Path(__file__).resolve().parents[3]
LOOPS = SOURCE / os.environ.get("LOOPS_BUILD", "build") / "loops"

# Only a failing test waits this long.
PATIENCE = float(os.environ.get("LOOPS_TEST_PATIENCE", 120))

KEYS = {"ANTHROPIC_API_KEY": "sk-ant-test-4f1c9a7e52d0b863", "OPENAI_API_KEY": "sk-test-b7e03d5a19c8f246"}

RUN_THE_BODY = ("import json, os; "
                "os.execvp('sh', ['sh', '-ec', json.load(open('/task/context.json'))['task']['body']])")


def laid_over(base, over):
    both = {key for key in over if isinstance(over[key], dict) and isinstance(base.get(key), dict)}
    return base | over | {key: laid_over(base[key], over[key]) for key in both}


class Home:
    def __init__(self, root, runtime, model, kube=None):
        self.root = root
        self.runtime = "kubernetes" if kube else runtime
        self.kube = kube
        self.program = LOOPS
        self.daemon = None
        self.daemon_log = root.parent / f"{root.name}-daemon.log"
        # Nothing of the developer's own, above all no key, reaches the programs.
        kept = ("PATH", "DOCKER_HOST", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")
        self.environment = {name: os.environ[name] for name in kept if name in os.environ}
        self.environment |= GIT_ENVIRONMENT | {"HOME": str(root.parent), "LOOPS_HOME": str(root)}
        self.loops("init", root)
        self.settings = {}
        self.configure(
            runtime=runtime, retry_backoff="50ms", web="off", model="anthropic/scripted",
            min_free_space="10m", network={"allow": []},
            providers={
                "anthropic": {"api": "anthropic", "base_url": model.url, "key_env": "ANTHROPIC_API_KEY"},
                "openai": {"api": "openai", "base_url": f"{model.url}/v1", "key_env": "OPENAI_API_KEY"},
            })
        if kube:
            self.configure(**kube.settings())
        price = {"input": 2, "output": 10, "cache_write": 2.5, "cache_read": 0.1}
        self.write("config/prices.yaml", {"anthropic/scripted": price, "openai/scripted": price})
        self.secrets = {}
        self.keep_secrets(**KEYS)
        self.role("shell", ["python3", "-IS", "-c", RUN_THE_BODY])

    # Setting up

    def write(self, name, content):
        """Puts a file in place at once. What is not text or bytes is written as JSON, which is YAML too."""
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=2)
        draft = self.root.parent / "draft"
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return draft.replace(self.root / name)

    def configure(self, **settings):
        self.settings = laid_over(self.settings, settings)
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in self.settings.items())
        self.write("config/loops.yaml", lines)

    def keep_secrets(self, **secrets):
        self.secrets |= secrets
        lines = "".join(f"{name}={value}\n" for name, value in self.secrets.items())
        self.write("config/.env", lines).chmod(0o600)

    def role(self, name, command, **keys):
        self.write(f"roles/{name}.yaml",
                   {"description": "A script", "agent": "command", "command": command} | keys)

    # The daemon

    def start(self):
        page = self.root / "BOARD.md"
        page.unlink(missing_ok=True)
        with open(self.daemon_log, "a") as log:
            self.daemon = subprocess.Popen([self.program, "serve"], env=self.environment,
                                           cwd=self.root.parent, stdin=subprocess.DEVNULL, stdout=log,
                                           stderr=log)
        self.wait_until(page.exists, "the daemon is ready")

    def kill(self):
        self.daemon.kill()
        self.daemon.wait()
        self.daemon = None

    def stop(self):
        daemon, self.daemon = self.daemon, None
        daemon.terminate()
        try:
            assert daemon.wait(PATIENCE) == 0, self.daemon_log.read_text(errors="replace")
        finally:
            daemon.kill()

    def close(self):
        try:
            if self.daemon:
                self.stop()
        finally:
            for folder in self.root.glob("state/attempts/*/task"):
                (folder / "go-all").touch()
            for container in [] if self.kube else self.containers():
                engine.remove(container)

    # Commands

    def loops(self, *words, code=0, stdin=""):
        """Runs a command and checks its exit code, unless `code` is None."""
        done = subprocess.run([self.program, *words], env=self.environment, cwd=self.root.parent,
                              input=stdin, capture_output=True, text=True, errors="replace", timeout=PATIENCE)
        assert code in (None, done.returncode), f"loops {words}:\n{done.stdout}{done.stderr}"
        return done

    def drop(self, name, spec):
        self.write(f"queue/{name}", spec)

    def submit(self, spec):
        return self.loops("submit", "-", stdin=json.dumps(spec)).stdout.strip()

    def wait(self, job, state="done"):
        """Waits until the job ends or needs a person, checks which it was, and gives its card."""
        code = self.loops("wait", job, code=None).returncode
        card = self.job(job)
        assert (card["state"], code) == (state, {"done": 0, "cancelled": 1, "blocked": 3}[state]), card
        return card

    def begin(self, spec):
        """Submits a spec to a running daemon, and gives the job's id."""
        if not self.daemon:
            self.start()
        return self.submit(spec)

    def run(self, spec, state="done"):
        return self.wait(self.begin(spec), state)

    # What a user sees

    def status(self):
        return json.loads(self.loops("status", "--all", "--json").stdout)

    def job(self, job):
        return next(card for card in self.status()["jobs"] if card["id"] == job)

    def tasks(self):
        return self.status()["tasks"]

    def task(self, title):
        """The card with that title, as `show` gives it."""
        [card] = [card for card in self.tasks() if card["title"] == title]
        return card | self.show(card["id"])

    def states(self):
        return {card["title"]: card["state"] for card in self.tasks()}

    def show(self, card):
        return json.loads(self.loops("show", card, "--json").stdout)

    def board(self):
        return (self.root / "BOARD.md").read_text()

    def results(self, job):
        return self.root / "results" / job

    def summary(self, job):
        return (self.results(job) / "SUMMARY.md").read_text()

    def runs(self, title, kind="agent"):
        """The results folders of a task's attempts of one kind, oldest first."""
        [card] = [card for card in self.tasks() if card["title"] == title]
        folders = (self.results(card["job"]) / "tasks" / card["id"]).glob(f"{kind}-*")
        return sorted(folders, key=lambda folder: int(folder.name.split("-")[-1]))

    def contexts(self, title):
        """The context.json that each run of a task's agent was given."""
        return [json.loads((folder / "context.json").read_text()) for folder in self.runs(title)]

    def containers(self):
        if self.kube:
            return list(self.kube.pods.values())
        return engine.containers(self.root) if self.runtime == "docker" else []

    # Ordering

    def wait_until(self, condition, what):
        """Gives the first true value of `condition()`."""
        start = time.monotonic()
        deadline = start + PATIENCE
        while not (value := condition()):
            assert not self.daemon or self.daemon.poll() is None, f"the daemon ended before {what}"
            assert time.monotonic() < deadline, f"gave up waiting until {what}"
            # On a slow machine, asking often only makes the wait longer.
            time.sleep(min(1, 0.1 + (time.monotonic() - start) / 8))
        return value

    def wait_for_state(self, title, state):
        self.wait_until(lambda: self.states().get(title) == state, f"{title} is {state}")

    def at_gate(self, name):
        """The folders of the attempts that stand at `gate(name)`."""
        return [folder for folder in self.root.glob("state/attempts/*")
                if (folder / f"out/at-{name}").exists() and not (folder / f"task/go-{name}").exists()]

    def reach(self, name, count=1):
        """Waits until `count` attempts stand at `gate(name)`."""
        self.wait_until(lambda: len(self.at_gate(name)) >= count, f"{count} stand at the gate {name}")
        return self.at_gate(name)

    def release(self, name, count=1):
        for folder in self.reach(name, count)[:count]:
            (folder / f"task/go-{name}").touch()

    def evidence(self):
        """Titled texts that explain a failure."""
        files = [self.daemon_log, self.root / "BOARD.md", *sorted(self.root.glob("results/**/stderr.log"))]
        return [(str(file), file.read_text(errors="replace")[-6000:])
                for file in files if file.exists() and file.stat().st_size] + (
                    self.kube.evidence() if self.kube else [])
