"""A copy of the checkout whose compose.yaml runs the daemon, from a package of the programs under test."""

import json
import os
import secrets
import shutil
import subprocess

from harness.home import SOURCE
from harness.origin import git


def compose_programs():
    """Those of Compose's two versions that are installed."""
    return [words for words in (["docker", "compose"], ["docker-compose"])
            if shutil.which(words[0])
            and not subprocess.run([*words, "version"], capture_output=True).returncode]


class Checkout:
    def __init__(self, root, program, package):
        self.root = root
        self.program = program
        self.loops = root / "packaging/container/loops.sh"
        for name in git(SOURCE, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, root / name)
        (root / "build").mkdir()
        shutil.copy(package, root / "build")
        self.name = f"agent-loops-test-{secrets.token_hex(4)}"
        self.environment = {name: value for name, value in os.environ.items()
                            if name in ("PATH", "HOME") or name.startswith("DOCKER_")}
        (root / ".env").write_text(f"COMPOSE_PROJECT_NAME={self.name}\nLOOPS_IMAGE={self.name}\n"
                                   f"LOOPS_BASE=agent-loops/base\nLOOPS_PACKAGE=build/{package.name}\n")

    def run(self, *words):
        done = subprocess.run(words, cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        assert done.returncode == 0, f"{words}:\n{done.stdout}{done.stderr}"
        return done.stdout

    def compose(self, *words):
        return self.run(*self.program, *words)

    def container(self):
        name = self.run("docker", "ps", "--all", "--quiet",
                        "--filter", f"label=com.docker.compose.project={self.name}").strip()
        return json.loads(self.run("docker", "inspect", name))[0]

    def passes_health_check(self):
        """Runs the image's check now, since the engine would do so only every 30 s."""
        container = self.container()
        check = ["docker", "exec", container["Id"], "sh", "-c", container["Config"]["Healthcheck"]["Test"][1]]
        return subprocess.run(check, env=self.environment, capture_output=True).returncode == 0

    def close(self):
        print(self.compose("logs", "--no-color"))
        self.compose("down")
        # The layers stay, as the cache of the next build.
        subprocess.run(["docker", "rmi", "--no-prune", self.name], env=self.environment, capture_output=True)
