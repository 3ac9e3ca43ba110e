"""A bare repository that plays the user's remote."""

import os
import subprocess
import tempfile
from pathlib import Path

GIT_ENVIRONMENT = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    done = subprocess.run(["git", "-C", folder, *identity, *words], capture_output=True, text=True,
                          env=os.environ | GIT_ENVIRONMENT)
    assert done.returncode == 0, f"git {' '.join(map(str, words))}: {done.stderr}"
    return done.stdout


class Origin:
    def __init__(self, path, files):
        self.path = path
        self.url = str(path)
        git(path.parent, "init", "--bare", "--initial-branch=main", path)
        if files:
            self.commit(files)

    def git(self, *words):
        return git(self.path, *words)

    def commit(self, files, branch="main"):
        """Adds a commit that writes `files`, a map from paths to text or bytes."""
        with tempfile.TemporaryDirectory() as work:
            git(work, "clone", self.path, ".")
            git(work, "checkout", "-B", branch, *([f"origin/{branch}"] if branch in self.branches() else []))
            for name, content in files.items():
                file = Path(work, name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
            git(work, "add", "--all")
            git(work, "commit", "--message", "Add files")
            git(work, "push", "origin", branch)

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()

    def tip(self, ref):
        return self.git("rev-parse", ref).strip()

    def files(self, ref):
        return set(self.git("ls-tree", "-r", "--name-only", ref).splitlines())

    def read(self, ref, path):
        return self.git("show", f"{ref}:{path}")

    def commits(self, ref):
        """What `ref` adds to main, oldest first."""
        return self.git("rev-list", "--reverse", f"main..{ref}").split()

    def passes(self, commit, command):
        """Whether a shell command succeeds in a fresh checkout of `commit`."""
        with tempfile.TemporaryDirectory() as work:
            git(work, "clone", "--no-checkout", self.path, ".")
            git(work, "checkout", commit)
            return subprocess.run(["sh", "-c", command], cwd=work).returncode == 0

    def hook(self, name, script):
        file = self.path / "hooks" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file
