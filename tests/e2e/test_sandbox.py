"""What an agent finds inside its sandbox."""

from datetime import datetime

import pytest

from harness import engine
from harness.server import Server
from harness.specs import by_attempt, gate, pre, result, task


def test_the_context_has_each_field_when_it_applies(home, origin):
    script = by_attempt("echo 'the shelf fell' >&2; exit 7", "echo b > b.txt")
    home.loops("pause")
    job = home.begin(pre(
        origin,
        task("a", f"echo a > a.txt; {result('done', 'Put up a shelf')}"),
        task("b", script, after=["a"], priority="low", acceptance_criteria=["It holds"])))
    home.wait_until(home.tasks, "the tasks are on the board")
    card = home.task("b")
    home.loops("comment", card["id"], "Use longer screws.")
    home.loops("resume")
    branch = home.wait(job)["branch"]

    [plain], (first, second) = home.contexts("a"), home.contexts("b")
    assert "comments" not in plain and "prior_attempts" not in first
    assert first["task"].items() >= {"id": card["id"], "title": "b", "body": script, "assignee": "shell",
                                     "priority": "low", "acceptance_criteria": ["It holds"]}.items()
    assert first["workspace"].items() >= {
        "repo": origin.url, "branch": f"task/{card['id']}", "base_branch": "main"}.items()
    parent = first["parent"]
    assert (parent["id"], parent["title"], parent["metadata"]["branch"]) == (job, "A test job", branch)
    assert parent["metadata"]["commit"] == origin.commits(branch)[0]
    assert "Put up a shelf" in parent["result_summary"]
    assert [(each["title"], each["state"], each["summary"]) for each in first["dependencies"]] == [
        ("a", "done", "Put up a shelf")]
    [comment] = first["comments"]
    assert (comment["author"], comment["body"]) == ("human", "Use longer screws.")
    [prior] = second["prior_attempts"]
    assert (prior["attempt"], prior["exit_code"], prior["stderr_last_lines"]) == (1, 7, ["the shelf fell"])
    assert "7" in prior["reason"]
    times = [comment["at"], prior["started_at"], prior["finished_at"], second["deadline"]]
    assert times == sorted(times, key=datetime.fromisoformat)


@pytest.mark.contract
def test_the_environment_names_the_task_and_carries_the_settings(home, origin):
    home.keep_secrets(SHELF_TOKEN="shelf-2b81c7d09e")
    home.role("reporter", 'touch "$HOME/a"; echo "$SHELF"; test "$SHELF" != ""; '
              'echo "$TASK_ID $LOOPS_ATTEMPT $PWD $COLOUR $SIZE" > seen.txt',
              env={"COLOUR": "green", "SHELF": "${SHELF_TOKEN}"})

    job = home.run(pre(origin, task("a", assignee="reporter"), env={"SIZE": "large"}))

    card = home.task("a")
    assert origin.read(job["branch"], "seen.txt").split() == [card["id"], "1", "/workspace", "green", "large"]
    assert "shelf-2b81c7d09e" not in home.loops("logs", card["id"]).stdout


@pytest.mark.contract
def test_git_works_inside_with_no_set_up(home, origin):
    job = home.run(pre(origin, task("a", """
        test -z "$(git status --porcelain)"
        test "$(git branch --show-current)" = "task/$TASK_ID"
        git log --format=%s | grep 'Add files'
        echo more >> README.md
        git diff | grep '^+more'
        git commit -am 'Say more'
        echo loose > loose.txt""")))

    assert origin.read(job["branch"], "README.md") == "# Example\nmore\n"
    assert origin.files(job["branch"]) == {"README.md", "loose.txt"}


@pytest.mark.contract(cut=False)
def test_the_only_way_out_is_the_proxy_to_allowed_hosts(home, origin):
    with Server() as allowed, Server() as other:
        home.role("fetcher", ["python3", "-c", f"""
import socket, urllib.error, urllib.request
assert [name for _, name in socket.if_nameindex()] == ["lo"]
assert socket.socket().connect_ex(("127.0.0.1", {allowed.server_port})) != 0

def through_the_proxy(url):
    proxy = urllib.parse.urlsplit(urllib.request.getproxies()["http"])
    connection = urllib.request.http.client.HTTPConnection(proxy.hostname, proxy.port)
    connection.request("GET", url)
    return connection.getresponse().status

print(through_the_proxy("{allowed.url}/"), through_the_proxy("{other.url}/"), file=open("seen.txt", "w"))
"""])
        job = home.run(pre(origin, task("a", assignee="fetcher"), allow=[allowed.host]))

    assert origin.read(job["branch"], "seen.txt") == "200 403\n"
    assert (len(allowed.requests), len(other.requests)) == (1, 0)


@pytest.mark.docker
def test_a_container_has_its_caps_and_is_removed_afterwards(home, origin):
    job = home.begin(pre(origin, task("a", f"id -u > user.txt; whoami; {gate('work')}")))
    [folder] = home.reach("work")

    [container] = home.containers()
    assert container["Labels"]["agent-loops.task"] == home.task("a")["id"]
    assert container["Labels"]["agent-loops.attempt"] == folder.name
    details = engine.inspect(container)
    assert details["HostConfig"].items() >= {
        "Memory": 1536 << 20, "NanoCpus": 10**9, "PidsLimit": 1024, "NetworkMode": "none",
        "CapDrop": ["ALL"], "Privileged": False}.items()
    assert not any(key in str(details) for key in home.secrets.values())

    home.release("work")
    assert origin.read(home.wait(job)["branch"], "user.txt") != "0\n"
    home.wait_until(lambda: not home.containers() and not folder.exists(), "the sandbox is removed")
