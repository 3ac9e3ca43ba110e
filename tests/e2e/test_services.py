"""Containers that run beside each sandbox."""

import json
import os

import pytest

from harness import engine
from harness.server import Server
from harness.specs import by_attempt, gate, pre, task

BASE = "agent-loops/base"

# As the stock images of databases do, it starts as root, gives its volume to a user, and becomes that user.
STOCK_IMAGE = f"""FROM {BASE}
VOLUME /data
EXPOSE 80
ENTRYPOINT ["sh", "-ec", "chown 999 /data; cd /data; \
exec setpriv --reuid 999 --regid 999 --clear-groups \\"$@\\"", "-"]
CMD ["sh", "-c", "cat /proc/sys/kernel/random/uuid > id; echo started; exec python3 -m http.server 80"]
"""

# It runs what it is sent, in its own container, and answers with the output.
RUNNER = """import socket, subprocess
for client, _ in iter(socket.create_server(("", 7000)).accept, None):
    with client:
        client.sendall(subprocess.getoutput(client.makefile().readline()).encode())
"""


def runner(**keys):
    return {"image": BASE, "command": ["python3", "-c", RUNNER]} | keys


def run_in(service, command):
    """Shell for a sandbox that has a `runner` run a command."""
    return f"""bash -c 'exec 3<>/dev/tcp/{service}/7000; echo "$0" >&3; cat <&3' "{command}" """


def left_over(home, volumes):
    return home.containers() + [name for name in volumes if engine.has_volume(name)]


@pytest.mark.docker
def test_a_stock_image_serves_each_sandbox_alone_and_outlives_a_killed_daemon(home, origin):
    home.write("images/stock-server/Dockerfile", STOCK_IMAGE)
    get = "curl -fsS http://shop/id"
    script = f"{get} > $TASK_ID.id; {gate('work')}; curl -fsS http://127.0.0.1/id | cmp - $TASK_ID.id"
    job = home.begin(pre(origin, task("a", script), task("b", script), setup=get,
                         services={"shop": {"image": "agent-loops/stock-server"}}))
    home.reach("work", 2)
    services = [each for each in home.containers() if "agent-loops.service" in each["Labels"]]
    volumes = {mount["Name"] for each in services for mount in each["Mounts"] if mount["Type"] == "volume"}
    assert [engine.inspect(each)["HostConfig"]["Memory"] for each in services] == [256 << 20] * 2
    assert len(volumes) == 4

    home.kill()
    home.start()
    home.release("work", 2)

    branch = home.wait(job)["branch"]
    assert len({origin.read(branch, name) for name in origin.files(branch) if name.endswith(".id")}) == 2
    [run] = home.runs("a")
    assert (run / "service-shop.log").read_text().count("started") == 1
    assert "shop, from the image agent-loops/stock-server" in (run / "prompt.md").read_text()
    home.wait_until(lambda: not left_over(home, volumes), "the containers and volumes are gone")


@pytest.mark.docker
def test_a_service_reaches_neither_the_gateway_nor_an_allowed_host(home, origin):
    with Server() as allowed:
        through_gateway = f"curl -sS --noproxy '' -x $HTTP_PROXY {allowed.url}"
        script = (f"{through_gateway}/agent; {{ {run_in('db', f'{through_gateway}/service')}; "
                  f"{run_in('db', f'curl -sS {allowed.url}/direct')}; }} > seen.txt")
        job = home.run(pre(origin, task("a", script), allow=[allowed.host], services={"db": runner()}))

    assert [request.path for request in allowed.requests] == ["/agent"]
    assert origin.read(job["branch"], "seen.txt").count("curl: (7)") == 2


@pytest.mark.docker
def test_a_compose_file_is_read_from_the_base_and_gets_no_secret(home, origin):
    home.keep_secrets(SHELF_TOKEN="shelf-2b81c7d09e")
    serve = "python3 -m http.server -d /site 8000"
    origin.commit({"ops/site/a/page": "from the base\n", "ops/.env.example": "OUTER=8001\n",
                   "ops/compose.yaml": f"""
services:
  app: {{build: ..}}
  files: {{image: {BASE}, command: {serve}, volumes: ["./site:/site"], ports: ["${{OUTER}}:8000"]}}
  copy:
    image: {BASE}
    depends_on: [files]
    environment: ["ASKED=$${{SHELF_TOKEN}}"]
    command: >
      sh -c 'cd /tmp; curl -fsS http://files:8000/a/page > page; echo $$ASKED >> page;
      python3 -m http.server 9000'
    healthcheck: {{test: [CMD, curl, -fsS, "http://127.0.0.1:9000/page"]}}
  unwanted: {{image: agent-loops/missing}}
"""})
    check = "curl -fsS http://localhost:8001/a/page http://copy:9000/page"
    script = f"{check} > seen.txt; echo 'services: {{}}' > ops/compose.yaml; echo changed > ops/site/a/page"

    job = home.run(pre(origin, task("a", script), services=["ops/compose.yaml", {"unwanted": "off"}],
                       verify=f"{check} | grep -c 'from the base' | grep 2", checks="off"))

    assert origin.read(job["branch"], "seen.txt") == "from the base\nfrom the base\n${SHELF_TOKEN}\n"
    assert "app is left out" in home.summary(job["id"])


@pytest.mark.docker
@pytest.mark.parametrize("keys, words", [
    ({"command": "echo no use for $KEY; exit 3"}, "exited with code 3 before it was ready. Its log: no use"),
    ({"command": "echo no use for $KEY; sleep 600", "ready": "echo not yet; false", "timeout": "2s"},
     "was not ready after 2s: its check exited with code 1: not yet. Its log: no use"),
])
def test_a_service_that_does_not_come_up_stops_the_job_with_its_log(home, origin, keys, words):
    home.configure(verify_reruns=0)
    home.keep_secrets(SHELF_TOKEN="shelf-2b81c7d09e")
    service = {"image": BASE, "env": {"KEY": "${SHELF_TOKEN}"}} | keys

    job = home.run(pre(origin, task("a"), services={"db": service}), "blocked")

    assert f"its service db {words} for [secret]" in job["reason"]
    [log] = home.results(job["id"]).rglob("service-db.log")
    assert log.read_text() == "no use for [secret]\n"
    assert not home.runs("a")


@pytest.mark.docker
def test_a_service_that_runs_out_of_memory_ends_the_run_and_says_so(home, origin):
    hog = ("import socket; socket.create_server(('', 7000)).accept(); "
           "print('growing', flush=True); b'x' * 2**30")
    script = by_attempt(f"{run_in('db', 'grow')}; {gate('for-ever')}", "touch a.txt")

    home.run(pre(origin, task("a", script),
                 services={"db": {"image": BASE, "command": ["python3", "-c", hog], "memory": "40m"}}))

    reason = home.task("a")["attempts"][0]["reason"]
    assert "its service db ran out of memory (services.db.memory is 40 MB). Its log: growing" in reason


@pytest.mark.docker
def test_what_a_service_writes_in_its_volume_counts_against_the_disk_cap(home, origin):
    home.configure(max_strikes=1)
    home.write("images/stock-server/Dockerfile", STOCK_IMAGE)
    script = f"{run_in('db', 'head -c 30M /dev/zero > /data/big')}; {gate('for-ever')}"
    service = runner(image="agent-loops/stock-server", ports=[7000])

    home.run(pre(origin, task("a", script), services={"db": service}, sandbox={"disk": "20m"}), "blocked")

    assert "passed the disk cap" in home.task("a")["reason"]


@pytest.mark.docker
def test_a_sandbox_whose_services_would_not_fit_waits(home, origin):
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 2 >> 20
    job = home.begin(pre(origin, task("a", f"touch a; {gate('a')}"), task("b"),
                         services={"db": runner(memory=f"{half}m")}))
    home.reach("a")

    assert home.states()["b"] == "ready" and "waits for memory" in home.task("b")["reason"]
    home.release("a")
    home.wait(job)


def test_a_runtime_with_no_containers_refuses_services_at_once(home, origin):
    spec = json.dumps(pre(origin, task("a", assignee="bare"), services={"db": {"image": "postgres:17"}}))
    home.configure(runtime="docker")
    home.role("bare", "true")
    assert "service db: postgres:17, 256" in home.loops("check", "-", stdin=spec).stdout

    home.role("bare", "true", runtime="host")
    assert "the role bare has `runtime: host`" in home.loops("submit", "-", stdin=spec, code=2).stderr
    home.configure(runtime="local")
    assert "the settings have `runtime: local`" in home.loops("submit", "-", stdin=spec, code=2).stderr


@pytest.mark.docker
def test_a_service_that_is_killed_ends_the_run_and_says_so(home, origin):
    script = by_attempt(f"touch a.txt; {gate('work')}", "test -e a.txt")
    job = home.begin(pre(origin, task("a", script), services={"db": runner()}))
    home.reach("work")

    [service] = [each for each in home.containers() if "agent-loops.service" in each["Labels"]]
    engine.request("POST", f"/containers/{service['Id']}/kill")

    assert "a.txt" in origin.files(home.wait(job)["branch"])
    assert home.task("a")["attempts"][0]["reason"] == "the agent failed, because its service db was killed"
