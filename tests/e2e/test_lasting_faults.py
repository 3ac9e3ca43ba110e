"""A fault that lasts is mended, or blocks its own card and nothing else."""

import json
import shutil
import socket

import pytest

from harness.origin import Origin, git
from harness.specs import by_attempt, gate, pre, task

ASKS_THEN_ENDS = by_attempt("echo draft > b.txt; loops-guest blocked Well?", "echo final >> b.txt")


@pytest.fixture(autouse=True)
def quick_retries(home):
    home.configure(poll_interval="200ms")


@pytest.fixture
def silent_remote():
    """The URL of a server that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0), backlog=64) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/project.git"


def findings(home, command, topic):
    document = json.loads(home.loops(command, "--json", code=None).stdout)
    return " ".join(item["text"] for item in document["findings"]
                    if item["topic"] == topic and item["severity"] != "ok")


def the_mirror(home):
    home.wait_until(lambda: not list(home.root.glob("state/attempts/*")), "the sandboxes are gone")
    [mirror] = home.root.glob("state/mirrors/*")
    return mirror


def rewrite(files, change):
    files = list(files)
    assert files
    for file in files:
        content = file.read_bytes()
        file.unlink()
        file.write_bytes(change(content))


def loose(mirror, name):
    return mirror / "objects" / name[:2] / name[2:].strip()


def garble_a_loose_object(mirror, origin):
    rewrite([loose(mirror, origin.tip("main^{tree}"))], lambda content: content[:12] + bytes(20))


def garble_a_pack(mirror, origin):
    """The pack holds the unpushed work too, and the damage is to a file that the server has."""
    git(mirror, "repack", "-adq")
    [index] = mirror.glob("objects/pack/*.idx")
    entries = [line.split() for line in git(mirror, "verify-pack", "-v", index).splitlines()]
    [at] = [int(entry[4]) + 6 for entry in entries if entry[0] == origin.tip("main:README.md")]
    rewrite([index.with_suffix(".pack")], lambda content: content[:at] + b"\xff" * 4 + content[at + 4:])


def cut_a_packs_index(mirror, origin):
    git(mirror, "repack", "-adq")
    rewrite(mirror.glob("objects/pack/*.idx"), lambda content: content[:100])


def empty_every_reference(mirror, origin):
    rewrite((file for file in mirror.glob("refs/**/*") if file.is_file()), lambda content: b"")


def garble_the_config(mirror, origin):
    rewrite([mirror / "config"], lambda content: b"[\xff" * 20)


@pytest.mark.parametrize("damage", [garble_a_loose_object, garble_a_pack, cut_a_packs_index,
                                    empty_every_reference, garble_the_config])
def test_a_damaged_mirror_heals_and_keeps_unpushed_work(home, origin, damage):
    hook = origin.hook("pre-receive", "exit 1")
    job = home.run(pre(origin, task("a"), task("b", ASKS_THEN_ENDS, after=["a"])), "blocked")["id"]
    mirror = the_mirror(home)
    home.stop()
    hook.unlink()

    damage(mirror, origin)
    assert mirror.name in findings(home, "doctor", "mirrors")
    home.start()
    home.loops("unblock", home.task("b")["id"])

    branch = home.wait(job)["branch"]
    assert [origin.read(branch, name) for name in ("a.txt", "b.txt")] == ["a\n", "draft\nfinal\n"]
    assert home.task("b")["strikes"] == 0 and findings(home, "doctor", "mirrors") == ""


def test_a_mirror_that_goes_missing_under_an_agent_is_fetched_again(home, origin):
    job = home.begin(pre(origin, task("a", f"echo a > a.txt; {gate('go')}")))
    home.reach("go")
    [mirror] = home.root.glob("state/mirrors/*")

    shutil.rmtree(mirror)
    assert "missing" in findings(home, "health", "mirrors")
    home.release("go")

    assert origin.read(home.wait(job)["branch"], "a.txt") == "a\n"
    assert len(home.runs("a")) == 1 and findings(home, "health", "mirrors") == ""


def test_work_that_no_server_has_blocks_its_card_and_a_new_job_runs(home, origin):
    hook = origin.hook("pre-receive", "exit 1")
    job = home.run(pre(origin, task("a")), "blocked")["id"]
    hook.unlink()
    shutil.rmtree(the_mirror(home))

    home.loops("retry", job)

    assert "backup" in home.wait(job, "blocked")["reason"]
    assert job in findings(home, "health", "held") and job in findings(home, "doctor", "held")
    home.run(pre(origin, task("b")))


def test_a_results_folder_in_the_way_blocks_one_job_until_it_is_mended(home, origin):
    home.configure(max_parallel=1)
    job = home.submit(pre(origin, task("a")))
    obstacle = home.write(f"results/{job}", "In the way.")
    home.start()

    home.wait(job, "blocked")

    card = home.task("a")
    assert f"results/{job}" in card["reason"] and card["strikes"] == 0
    for command in ("health", "doctor"):
        assert card["id"] in findings(home, command, "held") and job in findings(home, command, "results")
    home.run(pre(origin, task("b")))

    obstacle.unlink()
    home.loops(*card["command"].split()[1:])
    assert origin.read(home.wait(job)["branch"], "a.txt") == "a\n"
    assert home.loops("health").stdout == ""


def test_cancel_frees_the_slot_of_an_agent_whose_results_cannot_be_kept(home, origin):
    home.configure(max_parallel=1, sandbox={"grace": "100ms"})
    job = home.begin(pre(origin, task("a", gate("never"))))
    home.reach("never")
    shutil.rmtree(home.results(job), ignore_errors=True)
    home.write(f"results/{job}", "In the way.")

    home.loops("cancel", job)

    home.run(pre(origin, task("b")))
    home.wait_until(lambda: not home.containers(), "no sandbox is left")
    assert home.job(job)["state"] == "cancelled" and home.status()["slots"]["used"] == 0


def test_a_file_that_cannot_be_checked_out_is_named_on_its_card(home, origin, tmp_path):
    odd = Origin(tmp_path / "odd.git", {"a.txt": "a\n"})
    git(tmp_path, "clone", odd.path, "odd")
    for words in (["update-index", "--add", "--cacheinfo", f"100644,{odd.tip('main:a.txt')},{'é' * 200}"],
                  ["commit", "-m", "Add a name that is too long for Linux"], ["push"]):
        git(tmp_path / "odd", *words)
    home.configure(max_parallel=1)

    job = home.run(pre(odd, task("a"), verify="true"), "blocked")

    assert "too long" in job["reason"]
    home.run(pre(origin, task("b")))
    home.loops("cancel", job["id"])
    assert home.loops("health").stdout == ""


def test_silent_remotes_delay_only_their_own_jobs(home, origin, silent_remote):
    held = [home.submit(pre(None, task("held"), repo=f"{silent_remote}/{n % 4}")) for n in range(8)]

    home.run(pre(origin, task("a")))

    assert {home.job(job)["phase"] for job in held} == {"fetching"}
    for job in held:
        home.loops("cancel", job)
    assert home.loops("health").stdout == ""


def test_a_silent_remote_blocks_its_job_in_the_end(home, silent_remote):
    home.configure(git={"timeout": "300ms"})

    job = home.run(pre(None, task("a"), repo=silent_remote), "blocked")

    assert "git.timeout" in job["reason"] and job["command"] == f"loops retry {job['id']}"
    assert job["id"] in findings(home, "health", "held")
    assert silent_remote in findings(home, "doctor", "remotes")


def test_a_push_that_hangs_holds_no_slot_and_can_be_cancelled(home, origin, tmp_path):
    slow = Origin(tmp_path / "slow.git", {"README.md": "# Slow\n"})
    pushing = tmp_path / "pushing"
    slow.hook("pre-receive", f"touch {pushing}; while [ -e {pushing} ]; do sleep 0.1; done; exit 1")
    home.configure(max_parallel=1)
    job = home.begin(pre(slow, task("a")))
    home.wait_until(pushing.exists, "the push is under way")

    try:
        home.run(pre(origin, task("b")))
        home.loops("cancel", job)
        home.stop()
    finally:
        pushing.unlink()

    assert home.job(job)["state"] == "cancelled" and "+a" in home.loops("diff", job).stdout
