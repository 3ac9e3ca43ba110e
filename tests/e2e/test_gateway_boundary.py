"""Tokens, the proxy and secrets, through the real daemon."""

import json
import shlex

import pytest

from harness.forge import TOKEN, Forge
from harness.home import KEYS
from harness.model_server import say
from harness.server import Server
from harness.specs import gate, pre, task

# The test's servers are on the host's loopback, which a sandbox reaches only through the proxy.
PROXY_FOR_ALL = "unset NO_PROXY no_proxy"


def status_of_call(token):
    body = json.dumps({"model": "scripted", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]})
    return (f"""curl -s -o /dev/null -w '%{{http_code}} ' "$ANTHROPIC_BASE_URL/v1/messages" """
            f"""-H "x-api-key: {token}" -d '{body}'""")


@pytest.mark.contract(cut=False)
def test_a_token_works_only_in_its_own_attempt(home, origin, model):
    model.otherwise = lambda request: say("Hello.")
    script = (f"echo $ANTHROPIC_API_KEY > /task/out/token; {gate('swapped')}; "
              f"{{ {status_of_call('$(cat /task/other)')}; {status_of_call('$ANTHROPIC_API_KEY')}; }}")
    job = home.begin(pre(origin, task("a", f"{script} > a.txt"), task("b", f"{script} > b.txt")))
    folders = home.reach("swapped", 2)
    for own, other in zip(folders, reversed(folders)):
        (own / "task/other").write_text((other / "out/token").read_text())
    home.release("swapped", 2)

    branch = home.wait(job)["branch"]

    assert [origin.read(branch, name) for name in ("a.txt", "b.txt")] == ["401 200 "] * 2
    assert len(model.requests) == 2


def test_a_check_has_no_model(home, origin, model):
    verify = f'test -z "$ANTHROPIC_API_KEY$OPENAI_API_KEY" && {status_of_call("")} | grep 401'

    home.run(pre(origin, task("a"), verify=verify))

    assert (home.runs("a", "verify")[0] / "stdout.log").read_text().strip() == "401"
    assert model.requests == []


def test_a_refused_host_shows_on_the_card_and_allowing_it_resumes(home, origin):
    home.configure(max_strikes=1)
    with Server() as server:
        script = f"{PROXY_FOR_ALL}; curl -fsS {server.url}/hi > a.txt"
        job = home.run(pre(origin, task("a", script)), "blocked")

        card = home.task("a")
        assert f"{server.host} is not an allowed host" in card["reason"]
        assert card["command"] == f"loops allow {server.host} --job {job['id']}"
        assert server.requests == []
        home.loops(*shlex.split(card["command"])[1:])

        assert json.loads(origin.read(home.wait(job["id"])["branch"], "a.txt")) == {"path": "/hi"}


def test_git_and_curl_work_through_the_proxy(home, origin):
    with Server() as server, Forge("gitea", origin) as forge:
        job = home.run(pre(origin, task("a", f"""
            {PROXY_FOR_ALL}
            git clone {forge.repo.replace("://", f"://reader:{TOKEN}@")} /tmp/clone
            cp /tmp/clone/README.md cloned.txt
            curl -fsS {server.url}/plain -d hello > fetched.txt
            curl -fsS --proxytunnel {server.url}/tunnel >> fetched.txt"""), allow=[server.host, forge.host]))

    assert origin.read(job["branch"], "cloned.txt") == "# Example\n"
    assert origin.read(job["branch"], "fetched.txt") == '{"path": "/plain"}{"path": "/tunnel"}'
    assert server.requests[0].text == "hello"


def test_no_secret_is_stored_shown_or_pushed(home, origin, model):
    home.keep_secrets(SHELF_TOKEN="shelf-5e0a93c7d1", GITHUB_TOKEN="gh-test-83b6f2a09c")
    home.role("leaky", f"""
        echo "$SHELF"; echo "$SHELF" >&2; echo "$SHELF" > leak.txt; echo fine > fine.txt
        {status_of_call("$ANTHROPIC_API_KEY").replace("-o /dev/null", "")}
        if [ $LOOPS_ATTEMPT = 1 ]; then loops-guest failed "no luck with $SHELF"
        else loops-guest done "used $SHELF"; fi""", env={"SHELF": "${SHELF_TOKEN}"})
    model.otherwise = lambda request: say(f"Your key is {KEYS['ANTHROPIC_API_KEY']}.")

    job = home.run(pre(origin, task("a", assignee="leaky")))
    home.wait_until(lambda: not any(home.root.glob("state/attempts/*")), "the attempts are closed")
    home.stop()

    card = home.task("a")
    assert card["summary"] == "used [secret]"
    assert "Your key is [secret]." in home.loops("logs", card["id"]).stdout
    assert origin.files(job["branch"]) == {"README.md", "fine.txt"}
    files = [file for file in home.root.rglob("*") if file.is_file() and file.name != ".env"]
    places = {str(file): file.read_text(errors="replace") for file in [*files, home.daemon_log]}
    places["the pushed branch"] = origin.git("log", "--all", "--patch")
    places |= {verb: home.loops(verb, card["id"]).stdout for verb in ("show", "logs", "diff")}
    for secret in home.secrets.values():
        assert [place for place, text in places.items() if secret in text] == []


def test_a_command_inherits_none_of_the_forwarders_sockets(home, origin):
    home.run(pre(origin, task("a", "ls -l /proc/self/fd > a.txt && ! grep -e socket: -e anon_inode: a.txt")))
