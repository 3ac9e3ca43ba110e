"""The rows in which a job has a project to build, and a check that takes time."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from rig import GIT, Json, Rig, Row, independent, ratio_row, rig, run, timed

Files = dict[str, str]

MODULES = 30
COMMITS = 10
MAKEFILE = """\
OBJECTS = $(patsubst %.cpp,%.o,$(wildcard src/*.cpp tests/*.cpp))
test: run
\t./run
run: $(OBJECTS)
\t$(CXX) -o $@ $^
"""
CPP_MODULE = """\
#include <map>
#include <string>
int count_{0}(const char* text) {{
    std::map<std::string, int> seen;
    for (; *text; ++text) ++seen[std::string(1, *text)];
    return int(seen.size()) + {0};
}}
"""
CPP_TEST = """\
#include "check.h"
int {1}_{0}(const char*);
static const Check {1}_holds("{1}_{0}", [] {{ return {1}_{0}("ab") == {2}; }});
"""
CPP_CHECK = """\
#pragma once
struct Check {
    Check(const char* name, bool (*holds)());
};
"""
CPP_RUNNER = """\
#include "check.h"
#include <cstdio>
static int count, failures;
Check::Check(const char* name, bool (*holds)()) {{
    bool ok = true;
    for (int round = 0; round < {0}; ++round) ok = holds() && ok;
    failures += !ok;
    std::printf("%s %d - %s\\n", ok ? "ok" : "not ok", ++count, name);
}}
int main() {{
    std::printf("1..%d\\n", count);
    return failures > 0;
}}
"""
PYTHON_TEST = """
class Test{1}(unittest.TestCase):
    def test_it(self):
        for _ in range({3}):
            self.assertEqual(module.{1}("ab"), {2})
"""


def repository(home: Rig, files: Files) -> Path:
    source = home.folder / "source"
    for path, text in files.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text)
    run(*GIT, "init", "--quiet", source)
    run(*GIT, "-C", source, "add", "--all")
    run(*GIT, "-C", source, "commit", "--quiet", "--message=Files")
    return source


def appending(additions: Files) -> str:
    return "".join(f"cat >> {path} <<'END'\n{text}END\n" for path, text in additions.items())


def ten_commits(project: str, rounds: int, files: Files, commits: list[Files], checks: Json) -> Row:
    with rig("local") as home:
        source = repository(home, files)
        for number, additions in enumerate(commits):
            home.role(f"commit-{number}", appending(additions))
        tasks = [{"title": f"t{number}", "assignee": f"commit-{number}"} for number in range(len(commits))]
        with home.serving():
            ours = home.job_time({"repo": str(source), "tasks": tasks} | checks)

        def by_hand() -> None:
            clone = home.folder / "clone"
            run(*GIT, "clone", "--quiet", source, clone)
            commit = " ".join([*GIT, "commit -qam Change"])
            steps = [f"{appending(additions)}{checks['verify']}\n{commit}" for additions in commits]
            script = "\n".join([checks.get("setup", ""), checks["verify"], *steps])
            subprocess.run(["sh", "-ec", script], cwd=clone, check=True, capture_output=True,
                           env={"PATH": "/usr/bin:/bin", "HOME": str(home.folder)})

        suite = "a suite of about 2 s" if rounds > 1 else "a suite that takes no time"
        return ratio_row(f"Ten independent commits on {project}, with {suite}; "
                         "the same by hand in one checkout",
                         ours, timed(by_hand), 1.5)


def compiled_project(rounds: int = 100_000) -> Iterator[Row]:
    """Each test is made `rounds` times, which sets how long the suite takes."""
    files = {".gitignore": "*.o\nrun\n", "Makefile": MAKEFILE, "tests/check.h": CPP_CHECK,
             "tests/main.cpp": CPP_RUNNER.format(rounds)}
    for i in range(MODULES):
        files |= {f"src/m{i}.cpp": CPP_MODULE.format(i),
                  f"tests/m{i}.cpp": CPP_TEST.format(i, "count", i + 2)}
    commits = [{f"src/m{i}.cpp": f"int size_{i}(const char* text) {{ return std::string(text).size(); }}\n",
                f"tests/m{i}.cpp": CPP_TEST.format(i, "size", 2)} for i in range(COMMITS)]
    yield ten_commits("a C++ project", rounds, files, commits, {"verify": "make test"})


def python_project(rounds: int = 150_000) -> Iterator[Row]:
    files = {".gitignore": ".venv\n__pycache__\n", "tests/__init__.py": ""}
    for i in range(MODULES):
        head = f"import unittest\nfrom app import m{i} as module\n"
        files |= {f"app/m{i}.py": f"def count(text):\n    return len(set(text)) + {i}\n",
                  f"tests/test_m{i}.py": head + PYTHON_TEST.format(i, "count", i + 2, rounds)}
    commits = [{f"app/m{i}.py": "def size(text):\n    return len(text)\n",
                f"tests/test_m{i}.py": PYTHON_TEST.format(i, "size", 2, rounds)} for i in range(COMMITS)]
    checks = {"setup": "[ -d .venv ] || python3 -m venv .venv", "verify": ".venv/bin/python -m unittest"}
    yield ten_commits("a Python project with a virtualenv", rounds, files, commits, checks)


def instant_suites() -> Iterator[Row]:
    """The worst case, in which nearly all of the time by hand is the one cold build."""
    yield from compiled_project(1)
    yield from python_project(1)


def landing_queue() -> Iterator[Row]:
    with rig("docker") as home, home.serving():
        source = repository(home, {"README": ""})
        spec = independent("commit", 60) | {"repo": str(source), "verify": "sleep 2"}
        ours = home.job_time(spec)
    # A sleep takes as long each time, so a few of them stand for all.
    theirs = 20 * timed(lambda: [run("sh", "-c", spec["verify"]) for _ in range(3)])
    yield ratio_row("60 landings with a 2 s check on three slots; 60 checks in a row", ours, theirs, 0.5)


def one_changelog() -> Iterator[Row]:
    with rig("local") as home, home.serving():
        home.role("log", "echo - $TASK_ID >> CHANGELOG.md")
        source = repository(home, {"CHANGELOG.md": "# Changelog\n\n"})
        home.finish(independent("log", 10) | {"repo": str(source), "verify": "sleep 1"})
        [(runs,)] = home.sql("SELECT count(*) FROM attempts WHERE kind = 'agent'")
    yield Row("Agent runs for ten tasks that append to one changelog; the tasks", str(runs), "10", str(runs),
              "10", runs == 10)
