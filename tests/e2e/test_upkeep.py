"""`health`, `doctor`, `backup`, `gc`, and the daemon under a service manager."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sqlite3

from harness.home import PATIENCE
from harness.model_server import Reply
from harness.specs import pre, task


def findings(home, command, code):
    document = json.loads(home.loops(command, "--json", code=code).stdout)
    return {item["topic"]: item for item in document["findings"] if item["severity"] != "ok"}


def gc(home, *flags):
    words = ["gc", "--older-than", "0", "--json"]
    home.wait_until(lambda: "sandbox" not in home.loops(*words, "--dry-run").stdout, "the sandboxes are gone")
    return json.loads(home.loops(*words, *flags).stdout)


def branches(home):
    return {file.name for file in home.root.glob("state/mirrors/*/refs/heads/*/*")}


def test_health_tells_a_live_daemon_from_a_stalled_or_dead_one(home):
    assert set(findings(home, "health", 2)) == {"daemon"}
    home.start()
    assert home.loops("health").stdout == ""

    lock = home.root / "state/daemon.lock"
    home.daemon.send_signal(signal.SIGSTOP)
    try:
        os.waitpid(home.daemon.pid, os.WUNTRACED)
        os.utime(lock, (1, 1))
        assert "stalled" in home.loops("health", code=2).stdout
    finally:
        home.daemon.send_signal(signal.SIGCONT)
    home.wait_until(lambda: lock.stat().st_mtime > 1, "an idle daemon beats")


def test_a_damaged_board_and_a_missing_engine_are_critical(home):
    home.configure(runtime="docker", docker_host=f"unix://{home.root}/no.sock")
    home.write("state/board.db", "This is not a board. " * 50)

    assert set(findings(home, "health", 2)) == {"daemon", "runtime", "board"}
    assert {"runtime", "board"} <= set(findings(home, "doctor", 1))
    assert "critical" in home.loops("--home", home.root / "nowhere", "health", code=2).stdout


def test_health_and_doctor_find_a_damaged_first_page_in_any_table_or_index(home):
    home.loops("status")
    file = home.root / "state/board.db"
    with contextlib.closing(sqlite3.connect(file)) as board:
        [(size,)] = board.execute("PRAGMA page_size")
        # A partial index holds only open work, which the daemon's own steps read.
        pages = dict(board.execute("SELECT name, rootpage FROM sqlite_master WHERE rootpage > 0"
                                   " AND coalesce(sql, '') NOT LIKE 'CREATE%INDEX%WHERE%'"))
    sound = file.read_bytes()
    assert {"tasks", "tasks_by_job", "counters"} <= set(pages)
    assert "board" not in findings(home, "health", 2)

    for name, page in pages.items():
        file.write_bytes(sound[:(page - 1) * size] + b"\xff" * size + sound[page * size:])
        assert findings(home, "health", 2)["board"]["severity"] == "critical", name
    assert "board" in findings(home, "doctor", 1)


def test_doctor_names_each_fault_with_its_mend_and_calls_no_model_without_a_key(home, model):
    model.script(Reply(calls=[("ping", {"text": "ok"})]))
    assert not {"keys", "prices", "permissions", "models"} & set(findings(home, "doctor", 0))
    home.configure(model="anthropic/unheard-of", max_parallel=50, sandbox={"memory": "900g"},
                   notify=[{"url": "${NO_HOOK}"}])
    home.write("config/.env", "").chmod(0o644)

    found = findings(home, "doctor", 1)

    assert "ANTHROPIC_API_KEY=" in found["keys"]["mend"] and "prices.yaml" in found["prices"]["mend"]
    assert "chmod" in found["permissions"]["mend"] and "max_parallel" in found["caps"]["mend"]
    assert "NO_HOOK" in found["notify"]["text"] and len(model.requests) == 1


def test_a_backup_of_a_live_board_restores(home, origin, tmp_path):
    job = home.run(pre(origin, task("a", '[ "$LOOPS_ATTEMPT" = 1 ] && loops-guest blocked Well? || touch a')),
                   "blocked")["id"]
    backup = tmp_path / "it's a backup.db"
    home.loops("backup", backup)
    content = backup.read_bytes()
    assert "overwrites nothing" in home.loops("backup", backup, code=2).stderr
    assert backup.read_bytes() == content and backup.stat().st_mode & 0o077 == 0
    home.loops("cancel", job)
    home.stop()

    for file in home.root.glob("state/board.db*"):
        file.unlink()
    shutil.copy(backup, home.root / "state/board.db")
    home.start()
    home.loops("unblock", job)

    assert "a" in origin.files(home.wait(job)["branch"])


def test_gc_prunes_only_reviewed_jobs_and_then_their_mirror(home, origin):
    first, second = (home.run(pre(origin, task(title)))["id"] for title in "ab")
    card = home.task("a")["id"]
    assert {item["job"] for item in gc(home)["kept"]} == {first, second}
    home.loops("archive", first)
    assert json.loads(home.loops("gc", "--json").stdout)["removed"] == []

    planned = gc(home, "--dry-run")["removed"]
    assert len(planned) == 1 and home.results(first).exists()
    assert gc(home)["removed"] == planned

    assert not home.results(first).exists() and branches(home) == {second, home.task("b")["id"]}
    for words in (["show", first], ["diff", first], ["logs", card], ["sync", first],
                  ["comment", first, "More", "--reopen"]):
        assert "was pruned" in home.loops(*words, code=2).stderr
    assert "b.txt" in home.loops("diff", second).stdout

    home.loops("archive", second)
    gc(home)
    assert not list(home.root.glob("state/mirrors/*")) and not list(home.root.glob("state/trash/*"))
    home.run(pre(origin, task("c")))


def test_gc_keeps_unpushed_work_until_a_person_archives_it(home, origin):
    job = home.run(pre(origin, task("a", "touch draft; loops-guest blocked Well?")), "blocked")["id"]
    home.loops("cancel", job)

    [kept] = gc(home)["kept"]
    assert "nowhere else" in kept["reason"] and "draft" in home.loops("diff", home.task("a")["id"]).stdout

    home.loops(*kept["command"].split()[1:])
    gc(home)
    assert home.status()["jobs"] == []


def test_gc_packs_a_mirror_that_stays(home, origin):
    job = home.run(pre(origin, task("a", "for n in $(seq 1001); do echo $n > $n.txt; done")))["id"]
    loose = "state/mirrors/*/objects/??/*"

    gc(home, "--dry-run")
    assert len(list(home.root.glob(loose))) > 1000
    gc(home)

    assert not list(home.root.glob(loose))
    assert "+1001" in home.loops("diff", job).stdout


def test_gc_keeps_work_that_a_restored_board_does_not_know(home):
    job = home.run(pre(None, task("a")))["id"]
    home.wait_until(lambda: not list(home.root.glob("state/attempts/*")), "the sandbox is gone")
    home.stop()
    for file in home.root.glob("state/board.db*"):
        file.unlink()

    assert gc(home)["removed"] == [] and job in branches(home)


def test_gc_removes_a_snapshot_by_the_age_of_its_last_use(home, origin):
    home.loops("trial", origin.url, "--setup", "mkdir -p ~/.cache; echo kept > ~/.cache/package")
    [snapshot] = home.root.glob("state/snapshots/*")

    home.loops("gc", "--older-than", "1h")
    planned = gc(home, "--dry-run")["removed"]
    assert f"state/snapshots/{snapshot.name}" in {item["what"] for item in planned}
    assert (snapshot / "home/.cache/package").exists()

    assert gc(home)["removed"] == planned and not snapshot.exists()


def test_the_daemon_applies_keep_results(home, origin):
    home.configure(keep_results="1ms", poll_interval="100ms")
    home.start()
    home.drop("job.json", pre(origin, task("a")))
    [job] = home.wait_until(lambda: home.status()["jobs"], "the spec is taken")
    home.wait(job["id"])

    home.loops("archive", job["id"])

    home.wait_until(lambda: not list(home.root.glob("results/*")) + list(home.root.glob("queue/accepted/*")),
                    "its results and its spec are pruned")


def test_the_service_manager_hears_of_readiness_life_and_the_end(home):
    home.configure(poll_interval="1s", notify=[{"command": "env > told; mv told env.txt"}])
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(PATIENCE)
        home.environment["NOTIFY_SOCKET"] = "@" + manager.getsockname()[1:].decode()
        home.start()
        assert [manager.recv(99), manager.recv(99)] == [b"READY=1", b"WATCHDOG=1"]

        home.write("roles/broken.yaml", "[")
        home.wait_until((home.root / "env.txt").exists, "the daemon has had a child")
        assert "NOTIFY_SOCKET" not in (home.root / "env.txt").read_text()

        home.daemon.terminate()
        while (said := manager.recv(99)) != b"STOPPING=1":
            assert said == b"WATCHDOG=1"
        assert home.daemon.wait(PATIENCE) == 0


def test_a_service_manager_that_reads_nothing_holds_up_no_work(home, origin):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        with contextlib.suppress(BlockingIOError):
            while True:  # Each sender is new, so that it is the manager's queue that fills.
                with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                    sender.sendto(b"x", socket.MSG_DONTWAIT, manager.getsockname())
        home.environment["NOTIFY_SOCKET"] = "@" + manager.getsockname()[1:].decode()
        home.run(pre(origin, task("a")))
        home.daemon.terminate()
        assert home.daemon.wait(PATIENCE) == 0
