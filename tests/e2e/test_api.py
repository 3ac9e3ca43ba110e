"""The HTTP API of the real daemon: who may ask, what it gives, and what it will not change."""

import gzip
import json
import re
import select
import socket

import pytest
import yaml

from harness.api import Api
from harness.home import KEYS, SOURCE
from harness.specs import by_attempt, gate, pre, task


@pytest.fixture
def api(home):
    return Api(home)


def described_routes():
    paths = yaml.safe_load((SOURCE / "docs/openapi.yaml").read_text())["paths"]
    return {(method.upper(), path) for path in paths for method in paths[path]}


def next_event(stream):
    event = {}
    while (line := stream.readline().decode().rstrip("\n")) or "event" not in event:
        assert not stream.isclosed(), "the stream has ended"
        name, _, value = line.partition(": ")
        event[name] = value
    return event | {"data": json.loads(event["data"])}


def test_the_routes_and_the_openapi_file_agree():
    table = (SOURCE / "orchestrator/web/routes.cpp").read_text()
    assert set(re.findall(r'\{"([A-Z]+)", "(/.*?)"', table)) == described_routes()


def test_every_route_needs_the_token_and_refuses_bad_input(api, home):
    for method, pattern in sorted(described_routes() - {("GET", "/healthz")}):
        path = re.sub(r"\{\w+\}", "nothing", pattern)
        for wrong in (None, "Bearer", f"Bearer {api.token}x", f"Bearer {api.token[:-1]}", api.token):
            api.call(method, path, status=401, Authorization=wrong)
        for body in ("{", "[]", '{"text": 1e999}', b"\xff\x00", "[" * 10000) if method != "GET" else ():
            assert api.call(method, path, body, 400)["error"]
    for path in ("cost?since=soon", "logs?limit=0", "events?cursor=-1", "status?all=maybe", "roles/..%00"):
        api.get(f"/api/{path}", 400)
    for path in ("/api/cards/nothing", "/api/attempts/nothing/log", "/api/roles/nothing", "/../state/token"):
        api.get(path, 404)
    api.get("/api/pause", 405)
    assert api.get("/healthz", Authorization=None, Range="bytes=500-600") == {"ok": True}
    assert api.get("/api/status") == json.loads(home.loops("status", "--json").stdout)
    assert api.token not in home.daemon_log.read_text() and "state/token" in home.daemon_log.read_text()
    assert (home.root / "state/token").stat().st_mode & 0o007 == 0


def test_a_tunnel_and_a_named_proxy_get_in_and_other_sites_do_not(home):
    home.keep_secrets(LOOPS_TOKEN="a-token-of-my-own", LOOPS_WEB_HOSTS="https://Loops.example.com/")
    api = Api(home)
    api.post("/api/pause", Host="localhost:8000", Origin="http://localhost:8000")
    api.post("/api/pause", Host="[::1]:8000")
    api.post("/api/pause", Host="loops.example.com", Origin="https://loops.example.com")
    api.post("/api/pause", Origin="https://loops.example.com")
    for headers in ({"Host": "other.example.com"}, {"Host": "127.0.0.1.example.com"}, {"Origin": "null"},
                    {"Origin": "https://other.example.com"}, {"Origin": "http://127.0.0.1:1"}):
        api.post("/api/resume", status=403, **headers)
    assert home.status()["paused"] and not (home.root / "state/token").exists()


def test_scripts_are_built_in_and_come_with_a_strict_policy(api):
    for name, defined in (("chart", "Chart"), ("marked", "marked"), ("purify", "DOMPurify")):
        with api.open("GET", f"/vendor/{name}.js", Authorization=None) as response:
            assert defined in response.read().decode()
        policy = response.getheader("Content-Security-Policy")
        assert "default-src 'none'" in policy and "unsafe" not in policy
        api.get(f"/vendor/{name}.js", 304, If_None_Match=response.getheader("ETag"))


def test_a_body_past_the_limit_is_refused(api):
    body = b" " * (5 * 2**20 + 1)
    api.post("/api/submit", body, 413)
    api.post("/api/submit", iter([body] * 3), 413)
    assert "1000 keys" in api.post("/api/add", {str(key): 0 for key in range(200000)}, 400)["error"]
    assert api.post("/api/add", {"title": "Colons", "role": "shell", "body": 'true #\\"' + ":" * 2000})["id"]


def test_a_busy_port_is_a_warning_and_work_goes_on(home, origin):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        home.configure(web={"listen": f"127.0.0.1:{taken.getsockname()[1]}"})
        home.run(pre(origin, task("a")))
    assert "there is no dashboard or API: cannot listen on" in home.daemon_log.read_text()


def test_a_job_is_submitted_watched_answered_and_read(api, home, origin):
    script = by_attempt(f"echo first; {gate('log')}; echo Second; loops-guest blocked 'Metres or feet?'",
                        "echo metres > a.txt")
    spec = pre(origin, task("a", script), task("b", after=["a"]))
    assert len(api.post("/api/check", spec)["tasks"]) == 2
    cursor = api.get("/api/status")["cursor"]
    job = api.post("/api/submit", spec)["id"]
    home.reach("log")
    [attempt] = api.get(f"/api/attempts?card={job}")["attempts"]
    log = f"/api/attempts/{attempt['id']}/log"
    piece = home.wait_until(lambda: (piece := api.get(log))["text"] and piece, "the log begins")
    assert (piece["text"], piece["done"]) == ("first\n", False)
    assert "loops_slots_used 1\n" in api.get("/metrics")

    home.release("log")
    home.wait(job, "blocked")
    rest = api.get(f"{log}?offset={piece['next']}")
    assert rest["text"].startswith("Second\n") and rest["done"]
    given = api.get(f"/api/attempts/{attempt['id']}/context")
    assert json.loads(given["context"])["task"]["title"] == "a" and given["prompt"]
    [match] = api.get("/api/logs?q=SECOND")["matches"]
    assert (match["card"], match["line"], match["text"]) == (attempt["task"], 2, "Second")
    assert "Metres or feet?" in api.get(f"/api/cards/{attempt['task']}")["reason"]

    api.post(f"/api/cards/{attempt['task']}/unblock", {"message": "Metres."})
    home.wait(job)
    assert "+metres" in api.get(f"/api/cards/{job}/diff")["patch"]
    assert "A test job" in api.get(f"/api/cards/{job}/summary")["markdown"]
    assert api.get("/api/handoffs")["edges"] == [
        {"from": "shell", "to": "shell", "kind": "dependency", "count": 1}]
    events = api.get(f"/api/events?cursor={cursor}&follow=false")
    moves = re.findall(r"^event: move\nid: (\d+)\ndata: (.*)", events, re.M)
    assert json.loads(moves[-1][1])["to"] == "done"
    assert api.get("/api/events?follow=false", Last_Event_ID=moves[-2][0]).count("event: move") == 1


def test_a_waiting_task_is_edited_and_put_first(api, home, origin):
    home.configure(max_parallel=1)
    home.wait_until(lambda: "new settings" in home.daemon_log.read_text(), "there is one slot")
    job = home.submit(pre(origin, task("a", f"touch a; {gate('go')}")))
    home.reach("go")
    running = home.task("a")["id"]
    assert "has started" in api.post(f"/api/cards/{running}/edit", {"title": "late"}, 400)["error"]
    api.post(f"/api/cards/{running}/run-next", status=400)
    home.release("go")
    home.wait(job)

    api.post("/api/pause")
    job = home.submit(pre(origin, task("d", priority="critical"), task("e")))
    home.wait_for_state("e", "ready")
    last = home.task("e")["id"]
    api.post(f"/api/cards/{last}/edit", {"title": "f", "role": "nobody"}, 400)
    api.post(f"/api/cards/{last}/edit", {"title": "f", "priority": "low"})
    home.loops("edit", last, "--body", "-", stdin="echo f > f.txt")
    home.loops("next", home.task("d")["id"])
    api.post(f"/api/cards/{last}/run-next")
    api.post("/api/resume")

    assert "f.txt" in origin.files(home.wait(job)["branch"])
    assert [attempt["title"] for attempt in api.get(f"/api/attempts?card={job}")["attempts"]] == ["f", "d"]


def test_a_task_is_added_and_copied_and_its_job_removed(api, home):
    api.post("/api/pause")
    job = home.submit(pre(None, task("a")))
    [added] = api.post(f"/api/cards/{job}/add-task", {"title": "b", "role": "shell"})["changed"]
    api.post(f"/api/cards/{added['id']}/duplicate")
    assert [card["title"] for card in api.get(f"/api/cards/{job}")["tasks"]] == ["a", "b", "b (copy)"]
    [longest] = api.post(f"/api/cards/{job}/add-task", {"title": "é" * 500, "role": "shell"})["changed"]
    [copy] = api.post(f"/api/cards/{longest['id']}/duplicate")["changed"]
    assert copy["title"] == "é" * 496 + " (copy)"

    api.post(f"/api/cards/{job}/remove", status=400)
    api.post(f"/api/cards/{job}/cancel")
    api.post(f"/api/cards/{job}/remove")
    assert "was pruned" in api.get(f"/api/cards/{job}", 404)["error"]


def test_a_head_without_end_is_cut_off(api):
    with socket.create_connection(("127.0.0.1", api.port)) as client, pytest.raises(ConnectionError):
        client.sendall(b"GET /healthz HTTP/1.1\r\n")
        for number in range(8000):
            client.sendall(b"X-%d: %s\r\n" % (number, b"a" * 8000))
    assert api.get("/api/status", **{f"X_{number}": "a" * 6000 for number in range(8)})["jobs"] == []


def test_a_body_is_not_awaited_without_the_token(api):
    with socket.create_connection(("127.0.0.1", api.port)) as client:
        client.sendall(b"POST /api/pause HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n")
        assert client.recv(4096).startswith(b"HTTP/1.1 401")


def test_a_slow_sender_does_not_hold_up_the_end(api, home):
    with socket.create_connection(("127.0.0.1", api.port)) as client:
        client.sendall(b"POST /api/pause HTTP/1.1\r\nContent-Length: 100\r\nExpect: 100-continue\r\n"
                       b"Authorization: Bearer %s\r\n\r\n" % api.token.encode())
        assert client.recv(4096).startswith(b"HTTP/1.1 100")
        home.daemon.terminate()
        unsent = 100
        while unsent and not select.select([client], [], [], 0.3)[0]:
            unsent -= client.send(b" ")
    assert unsent > 0
    assert home.daemon.wait() == 0


def test_open_streams_starve_nothing_and_do_not_hold_up_the_end(api, home):
    streams = [api.open("GET", "/api/events", Accept_Encoding="gzip") for _ in range(40)]
    before = next_event(streams[-1])
    api.post("/api/pause")
    assert next_event(streams[-1])["data"]["revision"] > before["data"]["revision"]
    home.stop()
    assert b"event: move" not in streams[0].read()


def test_settings_are_validated_and_saved_with_their_secrets_unseen(home):
    home.configure(notify=[{"url": "http://127.0.0.1:1/hooks/T0/literal-one"},
                           {"command": 'true "literal-two"'}],
                   providers={"own": {"api": "openai", "base_url": "http://127.0.0.1:1/literal-three/v1"}},
                   repos={"https://me:literal-four@git.example.com/a.git": {"env": {"KEY": "literal-five"}}})
    api = Api(home)
    file = home.root / "config/loops.yaml"
    original = file.read_text() + f"# {KEYS['OPENAI_API_KEY']} https://hooks.example.com/literal-six\n"
    home.write("config/loops.yaml", original).chmod(0o600)
    shown = api.get("/api/settings")
    text = shown["text"]
    assert "literal" not in json.dumps(shown) and "sk-test" not in text and "git.example.com/a.git" in text

    assert "max_parallel" in api.put("/api/settings", text + "max_paralel: 2\n", 400)["error"]
    for edited in (text + "docker_host: unix:///nowhere\n", text.replace("127.0.0.1:0", "127.0.0.1:1"),
                   re.sub("runtime: .*", "runtime: host", text), re.sub("notify: .*", "notify: []", text),
                   text.replace("ANTHROPIC_API_KEY", "HOME"), text + "forges: {example.com: {kind: gitea}}\n",
                   text.replace("git.example.com", "other.example.com"), text + "system_prompt: (hidden-1)\n",
                   text.replace('"env": {', '"env": {"B": "${HOME}", '),
                   re.sub(r'"KEY": "(.*?)"(.*)', r'\2 # \1', text)):
        api.put("/api/settings", edited, 403)
    assert file.read_text() == original

    api.put("/api/settings", text + "max_parallel: 2\n", version=shown["version"])
    assert file.read_text() == original + "max_parallel: 2\n" and file.stat().st_mode & 0o777 == 0o600
    api.put("/api/settings", text, 409, version=shown["version"])

    home.write("config/loops.yaml", original + "{")
    assert api.get("/api/settings")["read_only"] and "literal" not in json.dumps(api.get("/api/settings"))


def test_an_edit_that_overlaps_a_hidden_value_does_not_show_the_rest_of_it(home):
    home.configure(notify=[{"url": "http://127.0.0.1:9/services/FAKEWEBHOOKSECRET"}])
    api = Api(home)
    shown = api.get("/api/settings")
    [mark] = re.findall(r"notify:.*(\(hidden-\d+\))", shown["text"])

    api.put("/api/settings", shown["text"] + f"# x://a.b/http://1\n# a.b/{mark}\n", version=shown["version"])

    assert "FAKEWEBHOOKSECRET" not in json.dumps(api.get("/api/settings"))


def test_roles_are_added_and_edited_but_not_what_reaches_the_host(home):
    home.keep_secrets(NPM_TOKEN="npm-5d41402abc4b")
    home.role("outside", ["true"], runtime="host")
    home.role("publisher", ["true"], env={"NPM_TOKEN": "${NPM_TOKEN}"})
    api = Api(home)
    api.put("/api/roles/Writer", "description: Docs\n", version="")
    api.put("/api/roles/writer", "description: Again\n", 409, version="")
    for text in ("runtime: host", "dir: config", "env: {A: '${NPM_TOKEN}'}", 'env: {A: "\\x24{NPM_TOKEN}"}'):
        api.put("/api/roles/writer", text, 403)
    api.put("/api/roles/writer", "model: nobody/nothing", 400)
    assert (home.root / "roles/writer.yaml").read_text() == "description: Docs\n"
    api.put("/api/roles/outside", "{runtime: host, command: 'false'}", 403)
    for text in ("safe_mode: true", "repos: {/a.git: {setup: id}}"):
        api.put("/api/settings", api.get("/api/settings")["text"] + text, 403)
    api.put("/api/roles/publisher", api.get("/api/roles/publisher")["text"].replace("A script", "Publishes"))
    api.put("/api/roles/backend", api.get("/api/roles/backend")["text"] + "max_runs_per_minute: 5\n")

    roles = {role["name"]: role for role in api.get("/api/roles")["roles"]}
    assert roles["outside"]["read_only"] and roles["publisher"]["description"] == "Publishes"
    for route in ("check", "submit"):
        api.post(f"/api/{route}", pre(None, task("a"), env={"A": "${NPM_TOKEN}"}), 403)
    assert home.status()["jobs"] == []


def test_gzip_is_read_and_written_and_head_gives_no_body(api):
    with api.open("GET", "/", Accept_Encoding="br, gzip") as response:
        assert response.getheader("Content-Encoding") == "gzip"
        page = gzip.decompress(response.read())
    assert page.decode() == api.get("/")
    with socket.create_connection(("127.0.0.1", api.port)) as client:
        client.sendall(b"HEAD /%69ndex.html?a+b=%&&c HTTP/1.1\r\nHost: localhost\r\n\r\n")
        head = client.makefile("rb").read()
    assert b"Content-Length: %d\r\n" % len(page) in head and head.endswith(b"\r\n\r\n")

    api.post("/api/pause", gzip.compress(b"{}"), Content_Encoding="gzip")
    api.post("/api/pause", gzip.compress(b" " * 6 * 2**20), 413, Content_Encoding="gzip")
    api.post("/api/pause", b"{}", 400, Content_Encoding="gzip")
