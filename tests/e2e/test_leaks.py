"""Hosts that may only be fetched from, secrets that were changed, and an agent's words on a forge."""

import re
import shlex

import pytest

from harness.forge import TOKEN, Forge
from harness.origin import Origin
from harness.public_host import PublicHost
from harness.specs import by_attempt, gate, pre, result, task

# The test's servers are on the host's loopback, which a sandbox reaches only through the proxy.
PROXY_FOR_ALL = "unset NO_PROXY no_proxy"


@pytest.fixture
def host(home, tmp_path):
    with PublicHost(Origin(tmp_path / "library.git", {"library.txt": "Borrowed\n"})) as server:
        home.configure(network={"fetch": [server.host]}, max_strikes=1)
        yield server


def test_by_default_git_reaches_the_two_forges_through_the_fetch_route(home, origin):
    del home.settings["network"]
    home.configure()
    # `--get-url` only prints the address, and connects to nothing.
    script = ("for url in https://github.com/a/b git@gitlab.com:a/b; do git ls-remote --get-url $url; done "
              "> urls.txt")

    urls = origin.read(home.run(pre(origin, task("a", script)))["branch"], "urls.txt")

    assert re.sub(r"http://127.0.0.1:\d+", "", urls).split() == ["/git/github.com/a/b", "/git/gitlab.com/a/b"]


def test_every_usual_way_to_fetch_works_in_setup_agent_and_verify(home, origin, host):
    # With this many branches, git compresses its request.
    for number in range(25):
        commit = host.origin.git("commit-tree", "-p", "main", "-m", str(number), "main^{tree}").strip()
        host.origin.git("branch", f"b{number}", commit)
    clones = [f"clone {host.repo}", f"clone --depth 1 {host.repo}", f"clone git@{host.host}:team/shelf.git",
              f"-c protocol.version=0 clone {host.repo}", f"clone https://{host.host}/team/shelf.git",
              f"clone {host.url}/team/old-name.git"]
    script = "".join(f"git {words} /tmp/{n}; cat /tmp/{n}/library.txt >> a.txt\n"
                     for n, words in enumerate(clones))
    listing = f"git ls-remote --exit-code {host.repo} main"

    job = home.run(pre(origin, task("a", script), setup=listing, verify=listing))

    assert origin.read(job["branch"], "a.txt") == "Borrowed\n" * len(clones)


def test_a_push_is_refused_until_the_user_allows_the_host(home, origin, host):
    push = f"git push {host.repo} HEAD:refs/heads/copy"
    script = by_attempt(push, f"{PROXY_FOR_ALL}; {push}; touch a.txt")
    job = home.run(pre(origin, task("a", script)), "blocked")

    card = home.task("a")
    assert f"{host.host} may only be fetched from" in card["reason"]
    assert host.requests == []
    home.loops(*shlex.split(card["command"])[1:])

    home.wait(job["id"])
    assert "copy" in host.origin.branches()


def test_nothing_but_a_fetch_reaches_the_host(home, origin, host):
    with PublicHost(host.origin) as unlisted:
        route = "$ROUTE/team/shelf.git"
        calls = {
            f"-d 0000 {route}/git-receive-pack": "403",
            f'"{route}/info/refs?service=git-upload-pack&words=ours"': "403",
            f"-T README.md {route}/git-upload-pack": "403",
            f"{route}/archive.zip": "403",
            f"--data-binary @README.md {route}/git-upload-pack": "400",
            f"-d 0009ours. {route}/git-upload-pack": "400",
            f"-d 0000 $HTTP_PROXY/git/{unlisted.host}/team/shelf.git/git-upload-pack": "403",
            f"--noproxy '' -d ours {host.url}/team/shelf.git/git-upload-pack": "403",
            f"--noproxy '' --proxytunnel {host.url}/": "000",
        }
        script = f"ROUTE=$HTTP_PROXY/git/{host.host}\n" + "".join(
            f"curl -s -o /dev/null -w '%{{http_code}} ' {call} >> a.txt || true\n" for call in calls)

        job = home.run(pre(origin, task("a", script)))

    assert dict(zip(calls, origin.read(job["branch"], "a.txt").split())) == calls
    assert host.requests + unlisted.requests == []


def test_a_fetch_carries_neither_the_users_token_nor_the_sandboxs_headers(home, origin, host):
    home.configure(forges={host.host: {"kind": "gitea"}})
    home.keep_secrets(GITEA_TOKEN=TOKEN)

    home.run(pre(origin, task("a", f"git -c http.extraHeader='X-Note: ours' -c http.userAgent=ours "
                                   f"ls-remote {host.repo} > a.txt")))

    sent = "".join(str(request.headers) for request in host.requests)
    assert sent and "ours" not in sent and "authorization" not in sent.lower()


@pytest.mark.parametrize("restart", [False, True])
def test_a_secret_stays_one_after_it_is_taken_out_of_the_env_file(home, origin, restart):
    old = "shelf-7c41e09b5d"
    home.keep_secrets(SHELF_TOKEN=old)
    leak = f"""echo $S > early.txt; {gate('work')}; echo $S; echo $S > late.txt; touch a.txt name-$S
               loops-guest done "used $S" """
    home.role("leaky", by_attempt(leak, "true"), env={"S": "${SHELF_TOKEN}"})
    job = home.begin(pre(origin, task("a", assignee="leaky")))
    [folder] = home.reach("work")
    if restart:
        home.kill()

    del home.secrets["SHELF_TOKEN"]
    home.keep_secrets()
    home.role("leaky", "true")
    card = home.task("a")["id"]
    places = {f"{verb}, while it runs": home.loops(verb, card, code=None).stdout for verb in ("show", "diff")}
    home.release("work")
    if restart:
        home.wait_until((folder / "run/exit.json").exists, "the sandbox has ended")
        home.start()

    assert origin.files(home.wait(job)["branch"]) == {"README.md", "a.txt"}
    home.wait_until(lambda: not any(home.root.glob("state/attempts/*")), "the attempts are closed")
    home.stop()
    files = [home.daemon_log, *(file for file in home.root.rglob("*") if file.is_file())]
    places |= {str(file): file.read_text(errors="replace") for file in files}
    places["the pushed branch"] = origin.git("log", "--all", "--patch")
    assert [place for place, text in places.items() if old in text] == []


def live_words(text):
    """The mentions and closing phrases that a forge would act on."""
    closing = (r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implements?):?\s*"
               r"(?:issues? +)?(?:[\w/.-]*#|GH-|https://\S+/issues/)\d+")
    return re.findall(rf"(?i)(?<![a-z0-9])@\w+|{closing}", text)


def test_an_agents_words_mention_nobody_and_close_nothing_but_the_users_still_do(home, origin):
    words = ("Fixes #1, CLOSES: #2, resolved team/shelf#3, fix GH-4, implements issue #5, fixed\n#6, "
             "closes https://forge.test/team/shelf/-/issues/7. Ask @ann, (@bob), cc:@team/all or "
             "me@example.org. See #8.")
    child = task("Fix #9 for @cat", f"touch b.txt; {result('done', 'Went on')} # Closes #10, says @dan",
                 acceptance_criteria=["Resolves #11 for @eve"])
    script = by_attempt(
        f"touch a.txt; {result('done', words, tasks=[child], assumptions=['It closes #12, @fay'])}",
        f"touch c.txt; mkdir -p '@gil/node_modules'; touch @gil/node_modules/a; {result('done', words)}")
    home.role("talker", script)
    home.role("reviewer", result("done", words), kind="checker")
    home.configure(git={"push_task_branches": True})
    with Forge("github", origin) as forge:
        home.configure(forges={forge.host: {"kind": "github"}})
        home.keep_secrets(GITHUB_TOKEN=TOKEN)
        home.run(pre(None, task("Close #40", "Tell @owner", assignee="talker"),
                     task("review", assignee="reviewer", after=["Close #40"]),
                     repo=forge.repo, pull_request=True))

    [pull] = forge.pulls
    prose = re.sub(r"(?s)```.*?```", "", pull["body"])
    commits = origin.git("log", "--all", "--format=%B")
    assert (set(live_words(prose)), set(live_words(commits))) == ({"Close #40", "@owner"}, {"Close #40"})
    assert all("me@example.org. See #8." in text for text in (prose, commits))
