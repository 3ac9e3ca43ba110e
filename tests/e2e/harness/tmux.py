"""A shell in a tmux server of the test's own."""

import shlex
import subprocess
import uuid

from harness.home import LOOPS


class Tmux:
    def __init__(self, home):
        self.home = home
        self.name = f"loops-test-{uuid.uuid4().hex[:12]}"
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "env", "PS1=ready> ", "sh")
        self.see("ready>")

    def tmux(self, *words):
        return subprocess.run(["tmux", "-u", "-L", self.name, "-f", "/dev/null", *words], check=True,
                              env=self.home.environment, capture_output=True, encoding="utf-8").stdout

    def close(self):
        self.tmux("kill-server")

    def screen(self, *flags):
        return self.tmux("capture-pane", "-p", *flags)

    def fact(self, name):
        return self.tmux("display-message", "-p", "#{" + name + "}").strip()

    def wait_until(self, condition, what):
        try:
            return self.home.wait_until(condition, what)
        except AssertionError:
            print(self.screen())
            raise

    def see(self, *texts):
        self.wait_until(lambda: all(text in self.screen() for text in texts), f"the screen shows {texts}")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def enter(self, line):
        self.press("-l", "--", line)
        self.press("Enter")

    def top(self, before=""):
        self.enter(f"{before} {shlex.quote(str(LOOPS))} top")
        self.see("slots", "q quit")
