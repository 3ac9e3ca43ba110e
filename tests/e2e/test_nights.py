"""Jobs after jobs, a base that moves, feedback, the inbox and chores."""

import json

import pytest

from harness.specs import by_attempt, gate, pre, result, task

# A role that stands in for the agent that is handed merges and feedback.
MENDER = """
import json, pathlib
context = json.load(open('/task/context.json'))
for path in context['conflicts']:
    pathlib.Path(path).write_text('both\\n')
if any('verify' in earlier['reason'] for earlier in context.get('prior_attempts', [])):
    pathlib.Path('mended.txt').touch()
if context['task']['title'].startswith('Review feedback'):
    pathlib.Path('feedback.txt').write_text(context['task']['body'] + ' ' + open('reviewer.txt').read())
"""


@pytest.fixture
def mender(home):
    home.role("mender", ["python3", "-IS", "-c", MENDER])
    return "mender"


def merge(origin, branch, squash=False):
    tree = origin.git("merge-tree", "--write-tree", "main", branch).strip()
    parents = ["-p", "main"] + ([] if squash else ["-p", branch])
    merged = origin.git("commit-tree", tree, *parents, "-m", "Merge").strip()
    origin.git("update-ref", "refs/heads/main", merged)


def test_a_job_waits_for_a_blocked_one_and_starts_from_its_work_and_summary(home, origin):
    asks = by_attempt(result("blocked", "Which?"), f"touch a.txt; {result('done', 'Chose the blue one')}")
    first = home.run(pre(origin, task("a", asks), name="first"), "blocked")
    second = home.submit(pre(origin, task("b", "test -e a.txt; touch b.txt"), after=["first"]))
    third = home.submit(pre(origin, task("c", "test -e b.txt; touch c.txt"), after=[second]))
    home.wait_until(lambda: first["id"] in home.job(second)["reason"], "the second job says why")

    home.loops("unblock", home.task("a")["id"], "-m", "Blue.")

    assert {"a.txt", "b.txt", "c.txt"} <= origin.files(home.wait(third)["branch"])
    assert home.contexts("b")[0]["workspace"]["base_branch"] == first["branch"]
    assert "Chose the blue one" in home.contexts("b")[0]["earlier_jobs"][0]
    assert "a.txt" not in home.loops("diff", second).stdout


def test_a_job_after_two_has_the_work_of_both(home, origin):
    earlier = [home.run(pre(origin, task(name)))["id"] for name in "ab"]

    job = home.run(pre(origin, task("c", "cat a.txt b.txt > c.txt"), after=earlier))

    assert origin.read(job["branch"], "c.txt") == "a\nb\n"


def test_a_job_after_a_merged_one_starts_from_the_base(home, origin):
    first = home.run(pre(origin, task("a")))
    merge(origin, first["branch"], squash=True)

    job = home.run(pre(origin, task("b"), after=[first["id"]]))

    assert home.contexts("b")[0]["workspace"]["base_branch"] == "main"
    assert len(origin.commits(job["branch"])) == 1


def test_sync_merges_a_moved_base_through_the_gate_with_no_agent(home, origin):
    job = home.run(pre(origin, task("a"), verify="true"))
    origin.commit({".github/workflows/ci.yml": "on: push\n"})

    home.loops("sync", job["id"])

    assert home.wait(job["id"])["verified"]
    assert origin.tip(f"{job['branch']}^2") == origin.tip("main")
    assert home.runs("Merge main") == [] and len(home.runs("Merge main", "verify")) == 1
    assert "ci.yml" not in home.loops("diff", job["id"]).stdout


def test_sync_has_an_agent_repair_a_conflict(home, origin, mender):
    job = home.run(pre(origin, task("a", "echo ours > README.md"), assignee=mender, verify="true"))
    origin.commit({"README.md": "theirs\n"})

    home.loops("sync", job["id"])

    assert origin.read(home.wait(job["id"])["branch"], "README.md") == "both\n"
    assert origin.tip(f"{job['branch']}^2") == origin.tip("main")


def test_sync_has_an_agent_repair_a_clean_merge_that_fails_verify(home, origin, mender):
    verify = "test ! -e a.txt || test ! -e new.txt || test -e mended.txt"
    job = home.run(pre(origin, task("a"), assignee=mender, verify=verify))
    origin.commit({"new.txt": "new\n"})

    home.loops("sync", job["id"])

    assert {"a.txt", "new.txt", "mended.txt"} <= origin.files(home.wait(job["id"])["branch"])


def test_a_reopen_builds_on_the_reviewers_commit(home, origin, mender):
    job = home.run(pre(origin, task("a"), assignee=mender))
    origin.commit({"reviewer.txt": "by hand"}, branch=job["branch"])
    theirs = origin.tip(job["branch"])

    home.loops("comment", job["id"], "Rename it.", "--reopen")

    assert origin.read(home.wait(job["id"])["branch"], "feedback.txt") == "Rename it. by hand"
    assert origin.tip(f"{job['branch']}^") == theirs


def test_cancelling_a_reopened_job_leaves_it_done(home, origin):
    job = home.run(pre(origin, task("a"), assignee="shell"))
    reviewed = origin.tip(job["branch"])
    home.loops("comment", job["id"], "loops-guest blocked Why?", "--reopen")
    home.wait(job["id"], "blocked")

    home.loops("cancel", job["id"])

    assert home.job(job["id"])["ready_for_review"] and origin.tip(job["branch"]) == reviewed
    assert "cancelled the further work" in home.summary(job["id"])
    assert "cancelled the further work" in home.wait_until(
        lambda: (home.root / "BOARD.md").read_text().partition("Ready for review")[2], "it is listed")
    home.loops("comment", job["id"], 'cp "$LOOPS_TASK_DIR/prompt.md" b.txt', "--reopen")
    assert "Why?" not in origin.read(home.wait(job["id"])["branch"], "b.txt")
    assert "a.txt" in origin.files(job["branch"])


def test_a_job_starts_from_what_an_earlier_one_added_after_it_was_merged(home, origin):
    home.configure(git={"check_merged": "300ms"})
    first = home.run(pre(origin, task("a"), assignee="shell"))
    merge(origin, first["branch"])
    home.wait_until(lambda: not home.job(first["id"])["ready_for_review"], "the merge is seen")
    home.loops("comment", first["id"], "touch more.txt", "--reopen")
    home.wait(first["id"])

    job = home.run(pre(origin, task("b"), after=[first["id"]]))

    assert "more.txt" in origin.files(job["branch"])


def test_a_stacked_job_moves_to_the_base_once_the_job_under_it_is_merged(home, origin):
    first = home.run(pre(origin, task("a")))
    second = home.run(pre(origin, task("b"), after=[first["id"]]))
    merge(origin, first["branch"], squash=True)

    home.loops("sync", second["id"])

    assert origin.git("diff", "--name-only", f"main...{home.wait(second['id'])['branch']}") == "b.txt\n"


@pytest.mark.parametrize("how", ["merge", "squash", "delete", "archive"])
def test_a_job_is_listed_for_review_and_holds_its_name_until_it_is_dealt_with(home, origin, how):
    home.configure(git={"check_merged": "300ms"})
    chore = pre(origin, task("a"), name="weekly")
    job = home.run(chore)
    assert job["branch"] in home.board().split("Ready for review")[1]
    assert job["id"] in home.loops("submit", "-", stdin=json.dumps(chore), code=2).stderr

    if how == "archive":
        home.loops("archive", "weekly")
    elif how == "delete":
        origin.git("branch", "-D", job["branch"])
    else:
        merge(origin, job["branch"], squash=how == "squash")

    home.wait_until(lambda: job["branch"] not in home.board(), "the job has left the board")
    assert home.submit(chore) != job["id"]


def test_a_chore_that_changes_nothing_pushes_nothing_and_frees_its_name(home, origin):
    chore = pre(origin, task("a", result("no_change", "Up to date")), name="weekly", pull_request=True)

    job = home.run(chore)

    assert origin.branches() == ["main"]
    assert home.submit(chore) != job["id"]


def test_under_assume_a_question_is_sent_back_and_the_summary_lists_the_choice(home, origin):
    answer = result("done", "Done.\nAssumption: blue suits best")
    script = by_attempt(result("blocked", "Which colour?"), f"touch a.txt; {answer}")

    job = home.run(pre(origin, task("a", script), questions="assume"))

    assumptions = home.summary(job["id"]).split("Assumptions")[1]
    assert "Which colour?" in assumptions and "blue suits best" in assumptions


def test_a_reopen_does_not_bring_back_what_a_reviewer_removed(home, origin, mender):
    job = home.run(pre(origin, task("a"), task("bad", after=["a"]), assignee=mender, verify="true"))
    origin.git("update-ref", f"refs/heads/{job['branch']}", f"{job['branch']}^")
    origin.commit({"reviewer.txt": "by hand"}, branch=job["branch"])

    home.loops("comment", job["id"], "Go on.", "--reopen")

    files = origin.files(home.wait(job["id"])["branch"])
    assert {"a.txt", "feedback.txt"} <= files and "bad.txt" not in files


def test_a_job_after_a_squashed_one_is_not_stacked_once_the_base_has_moved_on(home, origin):
    home.configure(git={"check_merged": "300ms"})
    first = home.run(pre(origin, task("a")))
    merge(origin, first["branch"], squash=True)
    home.wait_until(lambda: not home.job(first["id"])["ready_for_review"], "the merge is seen")
    origin.commit({"a.txt": "edited since\n"})

    job = home.run(pre(origin, task("b"), after=[first["id"]]))

    assert origin.read(job["branch"], "a.txt") == "edited since\n"


def test_changes_that_cancel_out_are_not_pushed(home, origin):
    home.run(pre(origin, task("a"), task("undo", "rm a.txt", after=["a"])))

    assert origin.branches() == ["main"]


def test_no_change_does_not_drop_what_an_earlier_attempt_made(home, origin):
    script = by_attempt("touch a.txt; exit 1", result("no_change", "It is there already"))

    assert "a.txt" in origin.files(home.run(pre(origin, task("a", script)))["branch"])


def test_a_jobs_secret_stays_secret_when_its_agent_is_adopted(home, origin):
    home.keep_secrets(DATABASE_PASSWORD="correct-horse-battery")
    first = f"touch a.txt; echo $P > leak.txt; {gate('work')}; loops-guest done \"It is $P\""
    script = by_attempt(first, "true")
    job = home.begin(pre(origin, task("a", script), env={"P": "${DATABASE_PASSWORD}"}))
    home.reach("work")
    home.kill()
    home.start()

    home.release("work")

    assert "correct-horse" not in origin.git("log", "--patch", home.wait(job)["branch"]) + home.summary(job)


def test_a_check_that_holds_a_secrets_value_is_never_run_as_another_command(home, origin):
    home.keep_secrets(PGPASSWORD="walrus")
    keys = {"env": {"P": "${PGPASSWORD}"}, "verify": "echo walrus | grep -q ^walr"}

    refusal = home.loops("submit", "-", stdin=json.dumps(pre(origin, task("a"), **keys)), code=2)
    assert 'verify: "echo [secret] | grep -q ^walr" holds the secret PGPASSWORD' in refusal.stderr

    home.configure(repos={origin.url: keys})
    assert home.run(pre(origin, task("a")))["verified"]
