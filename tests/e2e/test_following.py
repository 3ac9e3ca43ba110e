"""A pull request after it has been opened, on scripted copies of GitHub and GitLab."""

import pytest

from harness.following import (followed, let_it_look, request_job, rounds, wait_for_card, wait_for_file,
                               wait_for_words)
from harness.specs import by_attempt, result

on_both = pytest.mark.parametrize("kind", ["github", "gitlab"])
GATE = "agent-loops/gate"
TEMPLATES = {"github": ".github/PULL_REQUEST_TEMPLATE.md",
             "gitlab": ".gitlab/merge_request_templates/Default.md"}


@on_both
def test_a_review_becomes_one_round_and_each_thread_gets_its_reply(home, origin, kind):
    origin.commit({TEMPLATES[kind]: "## Summary\n\n<!-- Say why. -->\n\n## Checklist\n\n- [ ] Tried\n"})
    with followed(home, origin, kind) as forge:
        job = request_job(home, forge, "a", "(echo one; echo two) > a.txt", name="Two lines", verify="true")
        [talk] = forge.talks
        assert job["branch"] == f"job/two-lines-{job['id']}"
        parts = ["## Summary", "Did **all** of it.", "## Checklist", "Tried", "## Evidence", "<details>"]
        assert sorted(parts, key=forge.body().index) == parts
        assert forge.statuses(origin.tip(job["branch"]))[GATE].state == "success"

        forge.rewrite_body(f"Ship on Monday.\r\n\r\n{forge.body()}\r\n\r\nSee the wiki.")
        forge.comment(talk, "owner", "Thanks. I will look at it, and then ask `@bot`.")
        forge.review(talk, "owner", "Not sent yet", [("a.txt", 1, "@bot run: touch draft.txt")], "PENDING")
        if kind == "gitlab":
            forge.comment(talk, "owner", "@bot run: touch internal.txt", is_internal=True)
        forge.review(talk, "stranger", "@bot run: touch strange.txt", [("a.txt", 1, "Strange words")])
        let_it_look(home, forge)
        assert rounds(home, job) == []

        first, second = forge.review(talk, "owner", "Close, but not yet.",
                                     [("a.txt", 1, "run: touch b.txt"), ("a.txt", 2, "Why a second line?")])
        home.wait_until(lambda: talk.replies_to(first) and talk.replies_to(second), "both have a reply")
        [text] = rounds(home, job)
        assert "on a.txt, line 2" in text and "two" in text.split("Why a second line?")[1]
        assert "Close, but not yet." in text and "trange" not in text and "draft.txt" not in text
        tip = origin.tip(job["branch"])
        assert origin.files(tip) - origin.files("main") == {"a.txt", "b.txt"}
        [reply] = talk.replies_to(second)
        assert "You said: Why a second line?" in reply and "b.txt" not in reply and tip[:10] in reply
        assert forge.body().startswith("Ship on Monday.\r\n") and forge.body().endswith("\nSee the wiki.")
        assert "b.txt" in forge.body() and forge.body().count("## Evidence") == 1
        assert forge.statuses(tip)[GATE].state == "success"

        forge.reply(talk, second, "stranger", "Strange again")
        forge.reply(talk, second, "owner", "@bot Then say so in the docs.")
        home.wait_until(lambda: len(talk.replies_to(second)) == 4, "the thread has a second reply")
        assert "No change was made." in talk.replies_to(second)[-1]
        let_it_look(home, forge)
        _, text = rounds(home, job)
        assert "Why a second line?" in text and "trange" not in text
        assert (len(talk.replies_to(first)), len(talk.replies_to(second)), len(forge.pulls)) == (1, 4, 1)
        assert len(talk.said_by("bot")) == 1


def test_with_the_reviewers_own_token_a_question_is_answered_and_rounds_have_a_limit(home, origin):
    home.configure(limits={"follow_ups": 1})
    with followed(home, origin, "github", user="owner") as forge:
        job = request_job(home, forge)
        [talk] = forge.talks
        asks = by_attempt(result("blocked", "Which colour?"),
                          f"touch b.txt; {result('done', 'Painted it, @owner.')}")

        forge.comment(talk, "owner", f"/loops Paint it.\nrun: {asks}")
        wait_for_words(home, talk, "An agent has a question", "owner")
        forge.comment(talk, "stranger", "Pink.")
        let_it_look(home, forge)
        assert "Which colour?" in talk.said_by("owner")[1] and home.job(job["id"])["state"] == "blocked"

        forge.comment(talk, "owner", "Blue.")
        wait_for_words(home, talk, "Pushed in", "owner")
        context = str(home.contexts("Address the review by owner")[-1])
        assert "Blue." in context and "Pink." not in context
        let_it_look(home, forge)
        assert home.job(job["id"])["pull_request_state"] == "open"

        forge.comment(talk, "owner", "@owner run: touch c.txt")
        wait_for_words(home, talk, "limits.follow_ups", "owner")
        let_it_look(home, forge)
        assert "limits.follow_ups" in home.loops("inbox").stdout
        assert (len(rounds(home, job)), len(talk.said_by("owner"))) == (1, 6)


@on_both
def test_red_ci_is_repaired_twice_at_most_and_left_alone_if_the_base_is_red(home, origin, kind):
    with followed(home, origin, kind) as forge:
        job = request_job(home, forge)
        [talk] = forge.talks
        with forge.lock:
            forge.report("main", "lint", "failure", "Too long")
            forge.report(job["branch"], "lint", "failure", "Too long")
            forge.report(job["branch"], "slow", "pending", log="")
            forge.report(job["branch"], "flaky", "failure", log="run: touch flaky.txt")
            forge.report(job["branch"], "flaky", "success", log="")
        assert "lint" in wait_for_words(home, talk, "fails on the base too")
        assert home.job(job["id"])["pull_request_state"] == "red_on_base" and rounds(home, job) == []

        log = "The start\n" + "A line of no interest\n" * 20_000 + "\x1b[31mrun: touch {}\x1b[0m\n"
        if kind == "github":
            log += "##[error]Process completed with exit code 1.\n" + "Post job cleanup.\n" * 1000
        forge.report(job["branch"], "unit tests", "failure", log=log.format("b.txt"))
        wait_for_file(home, origin, job, "b.txt")
        tested = forge.try_merge(0) if kind == "gitlab" else job["branch"]
        forge.report(tested, "unit tests", "failure", log=log.format("c.txt"))
        wait_for_file(home, origin, job, "c.txt")
        forge.report(job["branch"], "unit tests", "failure", log=log.format("d.txt"))

        assert "unit tests" in wait_for_words(home, talk, "still fails after 2 repairs")
        let_it_look(home, forge)
        text, _ = rounds(home, job)
        assert '"unit tests" failed' in text and "The start" not in text and "lint" not in text
        assert "CI fails: unit tests" in home.loops("show", job["id"]).stdout
        assert len(talk.said_by("bot")) == 2


def test_neither_a_lost_log_nor_a_token_that_may_not_use_statuses_holds_up_a_round(home, origin):
    with followed(home, origin, "github") as forge:
        job = request_job(home, forge)
        [talk] = forge.talks
        forge.log_host.is_down = True

        forge.report(job["branch"], "unit tests", "failure", log="Lost")
        wait_for_words(home, talk, "still fails after 1 repair")
        forge.may_use_statuses = False
        forge.comment(talk, "owner", "@bot What is it for?")

        wait_for_words(home, talk, "You said: ")
        text, _ = rounds(home, job)
        assert '"unit tests" failed' in text and "Lost" not in text
        home.wait_until(lambda: "GITHUB_TOKEN" in home.job(job["id"])["pull_request_text"], "the card tells")


def test_a_push_and_a_conflict_are_merged_in_and_a_closed_request_leaves_the_inbox(home, origin):
    with followed(home, origin, "github") as forge:
        job = request_job(home, forge, verify="true")
        origin.commit({"other.txt": "No conflict\n"})
        let_it_look(home, forge)
        assert rounds(home, job) == []

        origin.commit({"by-hand.txt": "A fix\n"}, job["branch"])
        theirs = origin.tip(job["branch"])
        home.wait_until(lambda: GATE in forge.statuses(origin.tip(job["branch"])), "the push is verified")
        assert theirs in origin.commits(job["branch"])
        home.wait(job["id"])

        home.loops("pause")
        origin.commit({"a.txt": "theirs\n"})
        assert wait_for_card(home, job, pull_request_state="conflicts")["pull_request_text"] == \
            "It conflicts with main."
        home.loops("resume")
        assert home.wait(job["id"])["pull_request_state"] == "open"
        assert origin.tip(f"{job['branch']}^2") == origin.tip("main")
        assert sorted(origin.read(job["branch"], "a.txt").split()) == ["one", "theirs"]

        assert job["id"] in home.loops("inbox").stdout
        forge.closed.add(0)
        wait_for_card(home, job, pull_request_state="closed")
        assert job["id"] not in home.loops("inbox").stdout and len(forge.pulls) == 1


@on_both
def test_a_stacked_job_moves_on_when_the_one_under_it_is_merged(home, origin, kind):
    with followed(home, origin, kind) as forge:
        under = request_job(home, forge)
        job = request_job(home, forge, "b", "touch b.txt", after=[under["id"]])
        assert forge.ends(1) == (job["branch"], under["branch"])

        forge.squash(0)

        home.wait_until(lambda: forge.ends(1)[1] == "main", "the second request points at main")
        assert home.wait(job["id"])["ready_for_review"] and len(forge.pulls) == 2
        assert origin.git("diff", "--name-only", f"main...{job['branch']}") == "b.txt\n"
        assert not wait_for_card(home, under, pull_request_state="merged")["ready_for_review"]


@on_both
def test_an_outage_a_rate_limit_a_rename_and_long_lists_lose_nothing(home, origin, kind):
    with followed(home, origin, kind) as forge:
        job = request_job(home, forge)
        [talk] = forge.talks
        with forge.lock:
            for number in range(200):
                # On GitLab, this leaves the first page empty and the second short.
                forge.comment(talk, "stranger", "Me too", is_hidden=number <= 100)
        let_it_look(home, forge)
        start = len(forge.served)
        let_it_look(home, forge)
        assert {status for _, _, status in forge.served[start:]} == {304}

        def answered(*statuses):
            return [path for _, path, status in forge.served if status in statuses]

        forge.is_down = True
        forge.comment(talk, "owner", "@bot run: touch b.txt")
        home.wait_until(lambda: len(answered(502)) >= 2, "two polls have failed")
        card = home.job(job["id"])
        assert card["state"] == "done" and "502" in card["pull_request_text"]
        with forge.lock:
            forge.is_down, forge.limit_lasts, forge.name = False, 1.5, "crew/library"

        wait_for_words(home, talk, "Pushed in")
        assert "b.txt" in origin.files(job["branch"]) and "b.txt" in forge.body()
        assert (len(answered(403, 429)), len(rounds(home, job)), len(forge.pulls)) == (1, 1, 1)
        assert "/crew/library/" in wait_for_card(home, job, pull_request_text="")["pull_request"]


@on_both
def test_the_commit_status_is_pending_until_changed_checks_are_approved(home, origin, kind):
    origin.commit({"test.sh": "grep -q Example README.md\n"})
    reason = "It is new \U0001F642 " * 20
    script = ("echo new > README.md; echo 'grep -q new README.md' > test.sh; "
              f"loops-guest done --changed-checks '{reason}' Changed")
    with followed(home, origin, kind) as forge:
        job = request_job(home, forge, "a", script, verify="sh test.sh", proof="off")
        tip = origin.tip(job["branch"])
        let_it_look(home, forge)
        assert [(check.name, check.state) for check in forge.checks] == [(GATE, "pending")]

        home.loops("approve", job["id"])

        home.wait(job["id"])
        let_it_look(home, forge)
        assert [(check.commit, check.state) for check in forge.checks] == [(tip, "pending"), (tip, "success")]


def test_a_job_that_does_not_follow_is_not_asked_about(home, origin):
    with followed(home, origin, "gitlab") as forge:
        # The label only shows when a poll has been.
        home.configure(repos={forge.repo: {"issue_label": "agents", "follow": False}})
        job = request_job(home, forge)

        forge.comment(forge.talks[0], "owner", "@bot run: touch b.txt")

        let_it_look(home, forge)
        assert rounds(home, job) == []
        assert [path for _, path, _ in forge.served if "discussions" in path] == []


def test_the_reply_does_not_wait_for_the_next_poll(home, origin):
    with followed(home, origin, "github") as forge:
        request_job(home, forge)
        [talk] = forge.talks
        home.stop()
        home.configure(git={"check_merged": "1h"})
        forge.comment(talk, "owner", "@bot run: touch b.txt")

        home.start()

        wait_for_words(home, talk, "Pushed in")
