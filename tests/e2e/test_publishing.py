"""Pushes and pull requests."""

import pytest

from harness.forge import PULLS, TOKEN, Forge
from harness.specs import by_attempt, gate, pre, result, task


def test_a_refused_push_blocks_with_the_servers_words_and_retry_only_pushes(home, origin):
    hook = origin.hook("pre-receive", "echo 'Closed for stocktaking' >&2; exit 1")
    job = home.run(pre(origin, task("a"), verify="true"), "blocked")
    assert "Closed for stocktaking" in job["reason"]
    attempts = home.task("a")["attempts"]

    hook.unlink()
    home.loops("retry", job["id"])

    assert "a.txt" in origin.files(home.wait(job["id"])["branch"])
    assert home.task("a")["attempts"] == attempts


def test_a_push_is_never_forced(home, origin):
    job = home.begin(pre(origin, task("a", f"touch a.txt; {gate('work')}"), branch="feature"))
    home.reach("work")
    origin.commit({"theirs.txt": "A colleague was faster.\n"}, branch="feature")
    theirs = origin.tip("feature")

    home.release("work")

    home.wait(job, "blocked")
    assert origin.tip("feature") == theirs


def test_task_branches_are_pushed_when_the_setting_says_so(home, origin):
    home.configure(git={"push_task_branches": True})

    home.run(pre(origin, task("a")))

    assert "a.txt" in origin.files(home.task("a")["branch"])


@pytest.mark.parametrize("kind", PULLS)
def test_one_pull_request_carries_the_summary(home, origin, kind):
    script = by_attempt(result("blocked", "Go on?"), f"touch b.txt; {result('done', 'Went on')}")
    with Forge(kind, origin) as forge:
        home.configure(forges={forge.host: {"kind": kind}})
        home.keep_secrets(**{f"{kind.upper()}_TOKEN": TOKEN})
        spec = pre(None, task("a"), task("b", script, after=["a"]), repo=forge.repo, pull_request=True)
        job = home.run(spec, "blocked")
        home.loops("unblock", home.task("b")["id"], "-m", "Yes.")
        home.wait(job["id"])

    [pull] = forge.pulls
    names = "source_branch target_branch description" if kind == "gitlab" else "head base body"
    head, base, body = (pull[name] for name in names.split())
    assert (pull["title"], head, base) == ("A test job", job["branch"], "main")
    assert "Went on" in body
    assert "b.txt" in origin.files(head)
    assert f"{forge.url}/team/shelf/pulls/1" in home.loops("show", job["id"]).stdout


def test_a_token_in_the_url_is_used_and_never_shown(home, origin):
    with Forge("gitea", origin) as forge:
        repo = forge.repo.replace("://", f"://me:{TOKEN}@")
        job = home.run(pre(None, task("a", "cat /task/context.json .git/config > a.txt"), repo=repo))

    shown = [origin.read(job["branch"], "a.txt"), home.loops("show", job["id"]).stdout, home.board(),
             home.summary(job["id"]), home.daemon_log.read_text(),
             *(file.read_text() for file in home.root.glob("queue/accepted/*"))]
    assert [text for text in shown if TOKEN in text] == []


def test_a_wrong_token_blocks_the_job_before_any_agent(home, origin):
    with Forge("gitea", origin) as forge:
        home.configure(forges={forge.host: {"kind": "gitea"}})
        home.keep_secrets(GITEA_TOKEN="a-token-that-has-expired")

        job = home.run(pre(None, task("a"), repo=forge.repo), "blocked")

    assert "auth" in job["reason"].lower() and home.runs("a") == []
