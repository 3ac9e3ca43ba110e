"""A person at the questions of `loops init`."""

import os
import pty
import select
import subprocess
import termios

from harness.home import LOOPS, PATIENCE


class Terminal:
    """`loops init` on a pseudo-terminal that is its controlling one, so that Ctrl-C is a signal."""

    def __init__(self, home, *words, folder=None):
        self.near, self.far = pty.openpty()
        self.shown = ""
        self.seen = 0
        self.process = subprocess.Popen(["setsid", "--ctty", LOOPS, "init", *words], env=home.environment,
                                        cwd=folder, stdin=self.far, stdout=self.far, stderr=self.far)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.near)
        os.close(self.far)

    def see(self, text):
        while text not in self.shown[self.seen:]:
            assert select.select([self.near], [], [], PATIENCE)[0], f"no {text!r} in:\n{self.shown}"
            self.shown += os.read(self.near, 4096).decode(errors="replace")
        self.seen = self.shown.index(text, self.seen) + len(text)

    def answer(self, question, keys):
        self.see(question)
        os.write(self.near, keys.encode())

    def end(self, last_words, code=0):
        self.see(last_words)
        assert self.process.wait(PATIENCE) == code, self.shown
        assert termios.tcgetattr(self.near)[3] & termios.ECHO
