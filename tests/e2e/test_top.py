"""`loops top` in tmux, and `loops shell`."""

import os
import re
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from harness.calc import DECLARE, SUBTRACT, calc_job
from harness.home import LOOPS
from harness.specs import by_attempt, gate, pre, result, task
from harness.tmux import Tmux


@pytest.fixture
def tmux(home):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    made = Tmux(home)
    yield made
    made.close()


def test_a_question_appears_by_itself_and_is_answered(home, origin, tmux):
    tmux.top()
    tmux.see("No jobs yet")
    tmux.press("i")
    script = by_attempt("loops-guest blocked 'Metres or feet?'", "touch a.txt")
    job = home.begin(pre(origin, task("a", script)))
    tmux.see("question", "Metres or feet?")

    tmux.enter("aMetres, 米")

    tmux.see("review")
    home.wait(job)
    assert [comment["body"] for comment in home.contexts("a")[1]["comments"]] == ["Metres, 米"]
    tmux.press("Enter", "3")
    tmux.see("diff --git a/a.txt")


def test_changed_checks_are_shown_and_approved(home, origin, tmux):
    job = home.run(calc_job(origin, task("a", f"{SUBTRACT}; {DECLARE}"), proof="off"))
    tmux.top()
    tmux.see("checks changed", "Not approved yet", "p approve")

    tmux.press("p")
    tmux.see("Approve the changed checks of job")
    tmux.press("y")

    tmux.see("Passes: ")
    assert home.wait(job["id"])["verified"]


def test_a_task_is_cancelled_only_once_confirmed(home, origin, tmux):
    job = home.begin(pre(origin, task("a", gate("never")), task("b", after=["a"]), task("c")))
    home.reach("never")
    tmux.top()
    card = home.task("a")["id"]

    tmux.press("Right", "Down", "x")
    tmux.see(f"Cancel task {card} (a)")
    tmux.press("n", "c")
    tmux.see(f"comment {card}:")
    assert home.states()["a"] == "running"
    tmux.press("Enter", "x", "y")

    home.wait(job)
    assert home.states() == {"a": "cancelled", "b": "cancelled", "c": "done"}


def test_a_log_is_live_and_its_escape_sequences_stay_out(home, origin, tmux):
    noise = r"printf 'one\033]2;taken\007\033[2J\033[?1049l\033[45mtwo 画面\n'"
    home.begin(pre(origin, task("a", f"{gate('speak')}; {noise}; {gate('never')}")))
    home.reach("speak")
    tmux.top()
    tmux.press("2")
    tmux.see("agent-1", "No output yet")

    home.release("speak")

    tmux.see("onetwo 画面", "slots 1/3")
    assert tmux.fact("pane_title") != "taken" and tmux.fact("alternate_on") == "1"
    assert "\033[45m" not in tmux.screen("-e")
    tmux.press("O")
    tmux.wait_until(lambda: tmux.fact("window_panes") == "2", "there is a second pane")
    tmux.wait_until(lambda: "onetwo" in tmux.screen("-t", ":.1"), "it shows the log")


def test_tasks_are_edited_and_added_while_the_daemon_is_down(home, origin, tmux):
    home.start()
    tmux.top()
    tmux.see("daemon up")
    home.kill()
    tmux.see("The daemon is down")
    job = home.submit(pre(origin, task("a"), assignee="shell"))
    tmux.see("The whole job")

    tmux.press("l", "j", "e", "C-u", "first", "Enter", "D", "E", "C-u", "touch edited", "Enter")
    tmux.press("A", "third", "C-j", "touch added", "Enter")
    tmux.see("Tasks 3")
    home.start()

    tmux.see("daemon up")
    assert origin.files(home.wait(job)["branch"]) == {"README.md", "a.txt", "edited", "added"}
    assert set(home.states()) == {"first", "first (copy)", "third"}


def test_a_task_added_to_a_blocked_job_runs(home, origin, tmux):
    home.run(pre(origin, task("a", "loops-guest blocked Why"), assignee="shell"), "blocked")
    tmux.top()

    tmux.press("A", "b", "C-j", "touch b", "Enter")

    home.wait_for_state("b", "done")


def test_a_goal_loop_shows_its_iteration_and_log(home, origin, tmux):
    home.role("boss", by_attempt(result("done", "Handed out", tasks=[task("a")]), gate("never")))
    home.begin({"mode": "loop", "title": "Make it work", "repo": origin.url, "assignee": "boss",
                "completion_promise": "it works", "max_iterations": 5})
    tmux.top()

    tmux.press("4")

    tmux.see("Iteration 2 of 5 · healthy", "Handed out")


def test_removing_a_job_asks_again_for_work_that_was_never_pushed(home, tmux):
    job = home.run(pre(None, task("a")))["id"]
    tmux.top()
    tmux.see("slots 0/3")

    tmux.press("X", "y")
    tmux.see("never pushed")
    assert home.results(job).exists()
    tmux.press("y")

    tmux.see("No jobs yet")
    assert not home.results(job).exists() and home.status()["jobs"] == []


def test_it_follows_a_resize_and_obeys_no_color(home, tmux):
    home.submit(pre(None, task("a"), parent_title="夜の仕事"))
    tmux.top("NO_COLOR=1")
    assert not re.search(r"\033\[[0-9;]*[34]8;5", tmux.screen("-e"))

    for width, height in (120, 40), (50, 14):
        tmux.tmux("resize-window", "-x", str(width), "-y", str(height))
        tmux.wait_until(lambda: "Tab pane" in tmux.screen().splitlines()[height - 1]
                        and len(tmux.screen().splitlines()[2]) == width, "it fills the window")
        tmux.see("夜の仕事")
    tmux.tmux("resize-window", "-x", "30", "-y", "5")
    tmux.see("Too small")


@pytest.mark.parametrize("way", ["q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT], ids=str)
def test_the_terminal_is_restored(home, tmux, way):
    tmux.top("ulimit -c 0; modes=$(stty -g);")
    assert (tmux.fact("alternate_on"), tmux.fact("cursor_flag")) == ("1", "0")

    if isinstance(way, str):
        tmux.press(way)
    else:
        shell = tmux.fact("pane_pid")
        os.kill(int(Path(f"/proc/{shell}/task/{shell}/children").read_text()), way)

    tmux.wait_until(lambda: tmux.fact("pane_current_command") == "sh", "it has ended")
    tmux.enter('test "$modes" = "$(stty -g)" && echo as-$((1 + 1))-was')
    tmux.see("as-2-was")
    assert (tmux.fact("alternate_on"), tmux.fact("cursor_flag")) == ("0", "1")


def test_top_needs_a_terminal(home):
    assert "needs a terminal" in home.loops("top", code=2).stderr


def test_a_shell_has_the_agents_environment_and_outlives_no_sandbox(home, origin, tmux):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}"), setup="export MADE=by-setup"))
    home.reach("work")
    card = home.task("a")["id"]

    piped = home.loops("shell", job, stdin="echo $TASK_ID $MADE $PWD; ls; exit 3", code=1)
    assert piped.stdout.split() == [card, "by-setup", "/workspace", "README.md", "a.txt"]

    tmux.top()
    tmux.press("S")
    tmux.wait_until(lambda: tmux.fact("alternate_on") == "0", "the shell has the terminal")
    tmux.enter("echo first-$TASK_ID")
    tmux.see(f"first-{card}")
    tmux.enter("test -t 0 && echo $MADE > by-hand; exit")
    tmux.see("q quit")
    tmux.press("q")
    tmux.wait_until(lambda: tmux.fact("pane_current_command") == "sh", "it has ended")
    tmux.enter(f"{shlex.quote(str(LOOPS))} shell {card}")
    tmux.enter("echo second-$TASK_ID")
    tmux.see(f"second-{card}")
    home.release("work")

    tmux.wait_until(lambda: tmux.fact("pane_current_command") == "sh", "the shell has ended too")
    assert origin.read(home.wait(job)["branch"], "by-hand") == "by-setup\n"
    assert "no running sandbox" in home.loops("shell", card, code=2).stderr


def test_a_shell_opens_on_the_host_runtime(home):
    home.role("trusted", "touch here; sleep 600", runtime="host")
    job = home.begin(pre(None, task("a", assignee="trusted")))
    home.wait_until(lambda: list(home.root.glob("state/attempts/*/workspace/here")), "the agent runs")
    home.wait_until(lambda: home.task("a")["attempts"][0]["state"] == "running", "the board knows it")
    try:
        assert home.loops("shell", job, stdin="ls").stdout == "here\n"
    finally:
        home.loops("cancel", job)
        home.wait_until(lambda: not list(home.root.glob("state/attempts/*")), "the agent is stopped")


def test_a_job_is_reviewed_file_by_file_and_archiving_is_undone(home, origin, tmux):
    job = home.run(pre(origin, task("a", "seq 90 > Cargo.lock; seq 90 > a.py; echo last > b.py")))["id"]
    tmux.top()
    tmux.press("i")
    tmux.see("review")
    tmux.press("Enter", "3")
    tmux.see("+90 -0  a.py", "+90 -0  Cargo.lock")

    tmux.press("}", "}")
    tmux.see("+last", "Folded: lockfile")

    tmux.press("i")
    tmux.see("m archive", "Esc back")
    tmux.press("m")
    tmux.see("Archive job")
    tmux.press("y")
    tmux.see("u undoes that")
    home.wait_until(lambda: job not in home.loops("inbox").stdout, "it has left the inbox")
    tmux.press("u")
    home.wait_until(lambda: job in home.loops("inbox").stdout, "it is back in the inbox")


def test_long_output_goes_through_the_pager_on_a_terminal_only(home, origin, tmux):
    job = home.run(pre(origin, task("a", "seq 90 > Cargo.lock; echo 1 > a.py")))["id"]
    diff = f"PAGER='sed s/^/paged:/' {shlex.quote(str(LOOPS))} diff {job}"

    tmux.enter(diff)
    tmux.see("paged:+1", "paged:Folded: lockfile")

    tmux.enter(f"clear; {diff} | tail -1")
    tmux.see("+90")
    assert "paged:+" not in tmux.screen()
