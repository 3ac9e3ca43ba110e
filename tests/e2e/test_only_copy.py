"""Nothing deletes the only copy of work: not a review, not `gc`, and not the loss of a machine."""

import json
import os
import shutil

import pytest

from harness.origin import git
from harness.specs import by_attempt, pre, task

ASKS_THEN_ENDS = by_attempt("echo draft > b.txt; loops-guest blocked Well?", "echo final >> b.txt")


def gc(home, *flags):
    words = ["gc", "--older-than", "0", "--json"]
    home.wait_until(lambda: "sandbox" not in home.loops(*words, "--dry-run").stdout, "the sandboxes are gone")
    return json.loads(home.loops(*words, *flags).stdout)


def kept(home):
    return {item["job"]: item for item in gc(home)["kept"]}


def move_to_a_new_machine(home):
    """Only the settings and a backup come along."""
    backup = home.root.parent / "backup.db"
    home.wait_until(lambda: not list(home.root.glob("state/attempts/*")), "the sandboxes are gone")
    home.loops("backup", backup)
    home.stop()
    for folder in ("state", "results"):
        shutil.rmtree(home.root / folder)
    home.loops("init", home.root)
    shutil.move(backup, home.root / "state/board.db")
    home.start()


def refuse_pushes(origin):
    return origin.hook("pre-receive", "echo Closed for repairs; exit 1")


def test_a_backup_brings_landed_work_and_a_draft_to_a_new_machine(home, origin):
    hook = refuse_pushes(origin)
    job = home.run(pre(origin, task("a"), task("b", ASKS_THEN_ENDS, after=["a"])), "blocked")["id"]
    assert origin.branches() == ["main"]

    move_to_a_new_machine(home)
    hook.unlink()
    home.loops("unblock", home.task("b")["id"])

    branch = home.wait(job)["branch"]
    assert [origin.read(branch, name) for name in ("a.txt", "b.txt")] == ["a\n", "draft\nfinal\n"]
    assert home.task("b")["strikes"] == 0


def lfs_files(folder):
    return sorted(file.read_text() for file in folder.glob("**/lfs/objects/*/*/*"))


def test_a_backup_holds_the_lfs_files_that_no_server_has(home, origin):
    origin.commit({"art/.gitattributes": "* filter=lfs\n.gitattributes !filter\n"})
    draft = by_attempt("echo draft > art/a; loops-guest blocked Well?", "echo final >> art/a")
    job = home.run(pre(origin, task("a", draft)), "blocked")["id"]

    move_to_a_new_machine(home)
    home.loops("unblock", home.task("a")["id"])

    home.wait(job)
    assert lfs_files(origin.path) == ["draft\nfinal\n"]


def test_gc_removes_only_old_lfs_files_of_the_base(home, origin):
    origin.commit({".gitattributes": "*.bin filter=lfs\n"})
    first = home.run(pre(origin, task("a", "echo old > a.bin")))
    origin.git("branch", "--force", "main", first["branch"])
    origin.commit({"a.bin": ""})
    home.run(pre(origin, task("b", "echo replaced > a.bin"), task("c", "echo new > a.bin", after=["b"])))
    home.loops("archive", first["id"])

    gc(home)

    assert lfs_files(home.root / "state/mirrors") == ["new\n", "replaced\n"]


@pytest.mark.parametrize("moves", [1, 2])
def test_finished_work_can_be_read_after_every_restore(home, origin, moves):
    alone = home.run(pre(None, task("report")))["id"]
    deleted = home.run(pre(origin, task("feature")))
    origin.git("branch", "-D", deleted["branch"])

    for _ in range(moves):
        move_to_a_new_machine(home)

    assert "+report" in home.loops("diff", alone).stdout
    assert "+feature" in home.loops("diff", deleted["id"]).stdout


def test_a_backup_holds_a_draft_whose_reference_a_repair_took_away(home, origin):
    job = home.run(pre(origin, task("b", ASKS_THEN_ENDS)), "blocked")["id"]
    card = home.task("b")["id"]
    [reference] = home.root.glob(f"state/mirrors/*/refs/heads/task/{card}")
    reference.write_text("")
    home.run(pre(origin, task("repair")))

    home.configure(poll_interval="100ms")
    move_to_a_new_machine(home)
    home.loops("unblock", card)

    assert origin.read(home.wait(job)["branch"], "b.txt") == "draft\nfinal\n"


def test_a_damaged_mirror_does_not_cost_the_backup_of_all_else(home, origin):
    alone = home.run(pre(None, task("report")))["id"]
    tip = origin.tip(home.run(pre(origin, task("a")))["branch"])
    [commit] = home.root.glob(f"state/mirrors/*/objects/{tip[:2]}/{tip[2:]}")
    commit.unlink()
    backup = home.root.parent / "backup.db"

    said = home.loops("backup", backup, code=None)

    assert commit.parents[2].name in said.stdout + said.stderr
    assert backup.exists() and alone.encode() in backup.read_bytes()


def test_reviewed_work_with_no_repository_goes_only_by_force(home):
    job = home.run(pre(None, task("report")))["id"]
    home.loops("archive", job)

    command = kept(home)[job]["command"]

    assert home.loops("remove", job, code=None).returncode != 0
    assert "+report" in home.loops("diff", job).stdout
    home.loops(*command.split()[1:])
    assert home.status()["jobs"] == []


@pytest.mark.parametrize("loss", [["branch", "-D", "feature"], ["branch", "-f", "feature", "main"]],
                         ids=["deleted", "reset"])
def test_work_whose_branch_is_lost_unmerged_stays(home, origin, loss):
    job = home.run(pre(origin, task("a"), branch="feature"))["id"]

    origin.git(*loss)
    home.configure(git={"check_merged": "100ms"})
    home.wait_until(lambda: not home.job(job)["ready_for_review"], "the daemon has seen it")

    assert "nowhere else" in kept(home).get(job, {}).get("reason", "")
    assert home.loops("remove", job, code=None).returncode != 0
    assert "+a" in home.loops("diff", job).stdout


def test_work_goes_once_a_server_is_seen_to_have_it_merged(home, origin, tmp_path):
    merged, squashed = (home.run(pre(origin, task(title))) for title in "ab")
    origin.git("branch", "-f", "main", merged["branch"])
    origin.commit({"b.txt": "b\n"})
    for job in (merged, squashed):
        origin.git("branch", "-D", job["branch"])
        home.loops("archive", job["id"])

    away = origin.path.rename(tmp_path / "away.git")
    assert ["could not be asked" in item["reason"] for item in kept(home).values()] == [True, True]

    away.rename(origin.path)
    assert kept(home) == {} and home.status()["jobs"] == []


def test_gc_removes_rejected_specs_and_leftovers_once_they_are_old(home):
    home.start()
    home.drop("wrong.json", {"titel": "A job"})
    home.wait_until((home.root / "queue/rejected/wrong.json").exists, "it is rejected")
    home.stop()
    leftovers = [home.write(name, "half") for name in (
        ".draft-k3", "state/.draft-k3/pack", "queue/rejected/.draft-k3", "results/k3/.draft-k3",
        "state/books/k3/index", "state/trash/k3/config")]
    others = [home.write(name, "mine") for name in ("notes.txt", "queue/tonight.txt", "queue/next.json")]
    rejected = [home.root / "queue/rejected" / name for name in ("wrong.json", "wrong.json.error.txt")]

    home.loops("gc")
    assert all(file.exists() for file in [*rejected, *leftovers[:-1]])

    assert gc(home, "--dry-run")["removed"] == gc(home)["removed"]
    assert [file for file in [*rejected, *leftovers, *others] if file.exists()] == others


def test_an_old_checkout_goes_and_its_unreviewed_work_stays(home):
    job = home.run(pre(None, task("report")))["id"]
    checkout = home.results(job) / "workspace"
    home.loops("gc")
    assert checkout.exists()

    assert [item["what"] for item in gc(home)["removed"]] == [f"results/{job}/workspace"]

    assert not checkout.exists() and "report" in home.summary(job)
    assert "+report" in home.loops("diff", job).stdout and home.job(job)["ready_for_review"]


def test_checkouts_give_way_when_the_disk_is_short(home, origin):
    job = home.run(pre(origin, task("a")))
    checkout = home.results(job["id"]) / "workspace"
    assert git(checkout, "rev-parse", "HEAD").strip() == origin.tip(job["branch"])

    home.configure(poll_interval="100ms", min_free_space=f"{shutil.disk_usage(home.root).total // 1024}k")

    home.wait_until(lambda: not checkout.exists(), "the checkout is gone")
    assert {"SUMMARY.md", "changes.patch"} <= set(os.listdir(home.results(job["id"])))
