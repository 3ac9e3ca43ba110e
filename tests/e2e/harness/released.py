"""The first release: its program, a home with work in every state, and the stored copy of that home."""

import contextlib
import json
import sqlite3
import subprocess
from pathlib import Path

from harness.home import LOOPS, SOURCE
from harness.origin import Origin, git
from harness.specs import by_attempt, gate, pre, result, task

RELEASE = "0b17404"
STORED = Path(__file__).parent.parent / "format_1"
# Stands in the stored files for the path of the repository, which differs from run to run.
REPO = "/srv/project.git"


def build():
    """Builds the release from the git history, once."""
    folder = LOOPS.parent / f"release-{RELEASE}"
    if not (folder / "build/loops").exists():
        folder.mkdir(exist_ok=True)
        files = subprocess.check_output(["git", "-C", SOURCE, "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
        subprocess.run(["cmake", "--preset", "release", "-B", "build", "-DCMAKE_CXX_FLAGS_RELEASE=-O0"],
                       cwd=folder, check=True)
        subprocess.run(["cmake", "--build", "build", "--parallel", "2"], cwd=folder, check=True)
    return folder / "build/loops"


def fill(home, origin):
    """Leaves a finished job, two blocked ones, one with a running agent, and one that is landing."""
    home.run(pre(origin, task("old"), name="finished", verify="true"))
    asks = by_attempt(result("blocked", "Which port?"), "echo 80 > asks.txt")
    stuck = by_attempt("exit 1", "exit 1", "exit 1", "echo at last > stuck.txt")
    stopped = [task("asks", asks), task("stuck", stuck), task("behind", after=["asks"])]
    home.run(pre(origin, *stopped, name="blocked"), "blocked")
    home.run(pre(origin, task("planned"), name="unapproved", approve_plan=True), "blocked")
    home.submit(pre(origin, task("slow", f"{gate('slow')}; echo 1 > slow.txt"), task("next", after=["slow"]),
                    name="open"))
    home.reach("slow")
    home.submit(pre(origin, task("first"), task("second", f"{gate('second')}; echo 2 > second.txt"),
                    name="landing", verify=f"if test -e first.txt; then {gate('verify')}; fi"))
    home.reach("verify")
    home.release("second")
    home.wait_until(lambda: home.task("second")["reason"] and home.status()["slots"]["used"] == 2,
                    "the second task waits to land")


def cards(home):
    """Every card as `show` gives it, but for the path of its results."""
    status = home.status()
    shown = {card["id"]: home.show(card["id"]) for card in status["jobs"] + status["tasks"]}
    for keys in shown.values():
        del keys["results"]
    return shown


def gone_is_fine():
    """For an attempt's folder, which the daemon may remove at any moment."""
    return contextlib.suppress(FileNotFoundError)


def pack(home, origin, shown):
    """Stores the board and the commits as text. The sandboxes are left out, as if the machine had failed."""
    with contextlib.closing(sqlite3.connect(home.root / "state/board.db")) as board:
        statements = "\n".join(board.iterdump()) + "\nPRAGMA user_version = 1;\nPRAGMA journal_mode = WAL;\n"
    [mirror] = home.root.glob("state/mirrors/*.git")
    # No branch holds a commit that is still being verified, so the export would leave it out.
    git(mirror, "update-ref", "refs/candidate", home.task("first")["attempts"][-1]["commit"])
    STORED.mkdir(exist_ok=True)
    for name, text in (("board.sql", statements), ("cards.json", json.dumps(shown, indent=1) + "\n"),
                       ("mirror.export", git(mirror, "fast-export", "--all")),
                       ("origin.export", origin.git("fast-export", "--all"))):
        (STORED / name).write_text(text.replace(origin.url, REPO))


def mirror_name(repo):
    """Every release names a mirror so: the FNV-1a hash of the repository, folded to 48 bits."""
    value = 0xCBF29CE484222325
    for byte in repo.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return f"{(value ^ value >> 48) % 2**48:012x}.git"


def unpack(home, path):
    """Puts the stored home's state into `home`. Gives its repository, made at `path`, and its cards."""
    def stored(name):
        return (STORED / name).read_text().replace(REPO, str(path))

    origin = Origin(path, {})
    mirror = home.root / "state/mirrors" / mirror_name(origin.url)
    git(path.parent, "init", "--bare", mirror)
    for folder, name in ((path, "origin.export"), (mirror, "mirror.export")):
        subprocess.check_output(["git", "-C", folder, "fast-import", "--quiet"], input=stored(name).encode())
    for file in home.root.glob("state/board.db*"):
        file.unlink()
    with contextlib.closing(sqlite3.connect(home.root / "state/board.db")) as board:
        board.executescript(stored("board.sql").replace('"runtime":"docker"', f'"runtime":"{home.runtime}"'))
    return origin, json.loads(stored("cards.json"))
