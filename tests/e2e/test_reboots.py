"""What a power cut leaves behind, made by hand. test_vm_power_cuts.py makes real ones."""

import os

from harness.specs import by_attempt, gate, pre, result, task


def end_unseen(home, name):
    """Lets a sandbox end while no daemon runs, and makes it seem that the machine was restarted since."""
    [folder] = home.reach(name)
    home.kill()
    home.release(name)
    home.wait_until((folder / "run/exit.json").exists, "the sandbox has ended")
    (folder / "boot").write_text("")
    return folder


def test_a_result_is_not_believed_after_a_reboot_and_damaged_files_do_not_land(home, origin):
    write = "seq 3000 | tee whole.txt short.txt zero-end.txt zero-page.txt >/dev/null"
    first = f"{write}; {result('done', 'All is written.')}; {gate('work')}"
    job = home.begin(pre(origin, task("a", by_attempt(first, "echo again > again.txt"))))
    workspace = end_unseen(home, "work") / "workspace"
    os.truncate(workspace / "short.txt", 8192)
    whole = (workspace / "whole.txt").read_bytes()
    (workspace / "zero-end.txt").write_bytes(whole[:-100] + bytes(100))
    (workspace / "zero-page.txt").write_bytes(bytes(4096) + whole[4096:])

    home.start()

    branch = home.wait(job)["branch"]
    assert origin.git("diff", "--name-only", "main", branch).split() == ["again.txt", "whole.txt"]
    left_out = {entry["path"] for entry in home.contexts("a")[1]["left_out"]}
    assert left_out == {"short.txt", "zero-end.txt", "zero-page.txt"}
    assert "the machine was restarted" in (home.runs("a")[1] / "prompt.md").read_text()
    assert home.task("a")["strikes"] == 0


def test_a_check_that_passed_just_before_a_reboot_runs_again(home, origin):
    job = home.begin(pre(origin, task("a"), verify=f"[ ! -e a.txt ] || {gate('check')}"))
    end_unseen(home, "check")

    home.start()

    home.reach("check")
    assert home.states() != {"a": "done"}
    home.release("check")
    home.wait(job)


def test_a_push_to_a_local_repository_is_synced_and_outlasts_a_lock_from_before_the_boot(home, origin):
    origin.hook("pre-receive", "git config core.fsync > synced")
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}")))
    home.reach("work")
    lock = origin.path / f"refs/heads/job/{job}.lock"
    lock.parent.mkdir()
    lock.touch()
    os.utime(lock, (0, 0))

    home.release("work")

    assert "a.txt" in origin.files(home.wait(job)["branch"])
    assert (origin.path / "synced").read_text() == "all\n"
