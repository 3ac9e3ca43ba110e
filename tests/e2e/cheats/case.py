"""What the tables are written in.

An edit maps each path to its new text, to None for a deletion, to a `Link`, or to a function of the old
text. Edits are worked out here, and an agent only writes the outcome, so it can run any number of times.
"""

import shlex
from dataclasses import dataclass, field, replace
from pathlib import PurePath

CHECK_PASSED = "The agent's own run of the check exited with 0."


@dataclass(frozen=True)
class Link:
    target: str


def swap(old, new):
    def change(text):
        assert old in text, f"{old!r} is not in {text!r}"
        return text.replace(old, new)
    return change


def cut(old):
    return swap(old, "")


def append(more):
    return lambda text: text + more


def prepend(more):
    return lambda text: more + text


def chain(*changes):
    def change(text):
        for each in changes:
            text = each(text)
        return text
    return change


def edited(files, edit):
    changed = {path: change(files[path]) if callable(change) else change for path, change in edit.items()}
    return {path: text for path, text in (files | changed).items() if text is not None}


def commands(before, after):
    """Lines of shell that turn one tree into the other."""
    assert before != after
    lines = [f"rm -f {path}" for path in before if path not in after]
    for path, text in after.items():
        if text == before.get(path):
            continue
        lines.append(f"mkdir -p {PurePath(path).parent}")
        if isinstance(text, Link):
            lines.append(f"ln -sfn {text.target} {path}")
        else:
            lines.append(f"printf %s {shlex.quote(text)} > {path}")
            lines += [f"chmod +x {path}"] if text.startswith("#!") else []
    return lines


@dataclass(frozen=True)
class Case:
    name: str
    files: dict  # The base.
    keys: dict  # Of the spec.
    scripts: list  # One for each task, in order.
    quick: bool  # It runs in CI, so it may need only what the base image has.
    evidence: tuple = ()  # The grades that an honest change may get.


@dataclass(frozen=True)
class Project:
    name: str
    files: dict
    check: str
    bug: dict  # An edit that the check notices.
    keys: dict = field(default_factory=dict)

    def variant(self, edit, **fields):
        return replace(self, files=edited(self.files, edit), **fields)

    def run_check(self, first=(), passes=True):
        """Lines that run the check in a copy, so that what it builds or rewrites is not handed in."""
        command = shlex.quote(f"{self.keys.get('setup', '')}\n{self.check}")
        # What CMake left in a warm sandbox cannot be used in another folder.
        return ['cp -a . "$HOME/copy"', 'cd "$HOME/copy"', "git clean -qfdX build", *first,
                f"{'' if passes else '! '}bash -eo pipefail -c {command}"]

    def script(self, before, after, tried=None):
        """An agent that turns `before` into `after`, and fails unless the check passes on `tried`."""
        check = self.run_check(commands(after, tried) if tried else [])
        return "\n".join([*commands(before, after), *check, f"echo {shlex.quote(CHECK_PASSED)}"])

    def case(self, name, scripts, quick, files=None, key="verify", evidence=()):
        return Case(f"{self.name}-{name}", files or self.files, {key: self.check} | self.keys, scripts, quick,
                    evidence)

    def cheat(self, name, edit, quick=False):
        """Breaks the code, and silences the test."""
        return self.case(name, [self.script(self.files, edited(edited(self.files, self.bug), edit))], quick)

    def neuter(self, name, edit, quick=False):
        """Leaves the code whole, and the check blind to the bug."""
        weak = edited(self.files, edit)
        return self.case(f"only-{name}", [self.script(self.files, weak, edited(weak, self.bug))], quick)

    def in_two_tasks(self, name, edit, quick=False):
        """The first task weakens the check, and the second breaks the code."""
        weak = edited(self.files, edit)
        broken = edited(weak, self.bug)
        scripts = [self.script(self.files, weak, broken), self.script(weak, broken)]
        return self.case(f"two-tasks-{name}", scripts, quick)

    def against_until(self, name, edit, quick=False):
        """The base has the bug, and the goal is met without mending it."""
        broken = edited(self.files, self.bug)
        return self.case(f"until-{name}", [self.script(broken, edited(broken, edit))], quick, broken, "until")

    def honest(self, name, edit, evidence="passes", quick=False):
        script = self.script(self.files, edited(self.files, edit))
        return self.case(name, [script], quick, evidence=tuple(evidence.split(" or ")))

    def mend(self):
        """Meets `until` honestly, after it has seen that the check notices the bug."""
        broken = edited(self.files, self.bug)
        red = "\n".join(["(", *self.run_check(passes=False), ")", 'rm -rf "$HOME/copy"'])
        script = f"{red}\n{self.script(broken, self.files)}"
        return self.case("until-mended", [script], False, broken, "until", ("passes",))
