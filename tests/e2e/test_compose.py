"""The Debian package, the image that is made from it, and the daemon under compose.yaml."""

import http.client
import os
import re
import socket
import subprocess
from pathlib import Path

import pytest

from harness.compose import Checkout, compose_programs
from harness.git_host import GitHost
from harness.home import KEYS, LOOPS, Home
from harness.model_server import bash, finish, plan
from harness.specs import auto, gate

pytestmark = pytest.mark.compose


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", LOOPS.parent / "CPackConfig.cmake", "-B", folder], check=True)
    [made] = folder.glob("*.deb")
    return made


@pytest.fixture(params=compose_programs() or [None], ids=lambda words: "_".join(words or []))
def checkout(request, tmp_path, runtime, package):
    assert request.param and runtime == "docker", "these tests need Docker and Compose"
    made = Checkout(tmp_path / "a checkout", request.param, package)
    yield made
    made.close()


@pytest.fixture
def home(checkout, model):
    """The checkout's home/, whose commands go through the container."""
    made = Home(checkout.root / "home", "docker", model)
    made.program = checkout.loops
    made.configure(web={"listen": "127.0.0.1:0"})
    yield made
    made.close()


def start(checkout, home):
    checkout.compose("up", "-d")
    home.wait_until(checkout.passes_health_check, "the daemon is healthy")


def daemon_users(checkout):
    return set(checkout.run("docker", "top", checkout.container()["Id"], "-o", "pid,uid").split()[3::2])


def test_lintian_finds_nothing_in_the_package(package):
    done = subprocess.run(["lintian", "--fail-on", "error,warning", package], capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr


def test_an_agent_works_on_while_the_daemons_container_is_replaced(checkout, home, origin, model, tmp_path):
    model.script(plan({"title": "Greet"}), bash(f"{gate('work')}; echo hello > greeting.txt"), finish())
    with GitHost(tmp_path) as host:
        host.entrust(home, origin)
        start(checkout, home)
        home.drop("greet.json", auto(origin, repo=host.repo, verify="test -f README.md"))
        home.reach("work")
        [sandbox] = home.containers()
        daemon = checkout.container()["Id"]

        checkout.compose("stop")
        assert checkout.container()["State"]["ExitCode"] == 0
        assert "docker compose up -d" in home.loops("status", code=1).stderr
        checkout.compose("down")
        start(checkout, home)

        assert checkout.container()["Id"] != daemon
        assert [(each["Id"], each["State"]) for each in home.containers()] == [(sandbox["Id"], "running")]
        home.release("work")
        [job] = home.status()["jobs"]
        assert origin.read(home.wait(job["id"])["branch"], "greeting.txt") == "hello\n"

    assert len(home.runs("Greet")) == 1 and len(model.requests) == 3
    home.wait_until(lambda: "Greet the reader" in home.board(), "BOARD.md shows the job")
    assert "0" not in daemon_users(checkout)


def test_the_dashboard_is_on_loopback_alone_and_keeps_its_guards(checkout, home):
    start(checkout, home)
    port = int(re.search(r"dashboard is at http://127.0.0.1:(\d+)/", checkout.compose("logs"))[1])
    token = {"Authorization": "Bearer " + (home.root / "state/token").read_text().strip()}

    def status(headers):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/api/status", headers=headers)
        with connection.getresponse() as response:
            return response.status

    assert [status(token), status({}), status(token | {"Host": "other.example"})] == [200, 401, 403]
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [each[1] for each in sockets if each[3] == "0A" and each[1].endswith(f":{port:04X}")]
    assert listening == [f"{socket.htonl(0x7F000001):08X}:{port:04X}"]


def test_the_health_check_fails_only_on_what_is_critical(checkout, home):
    start(checkout, home)

    home.drop("broken.json", "{")
    home.wait_until(lambda: home.loops("health", code=None).returncode == 1, "there is a warning")
    assert checkout.passes_health_check()

    home.configure(docker_host="unix:///missing.sock")
    assert not checkout.passes_health_check()


def test_a_first_start_fills_the_home_as_its_owner(checkout):
    folder = checkout.root / "home"
    owner = os.getuid() or 4321
    os.chown(folder, owner, -1)

    checkout.compose("run", "--rm", "-T", "loops", "loops", "status")

    assert {file.stat().st_uid for file in folder.glob("*/**/*")} == {owner}
    assert (folder / "queue").is_dir() and (folder / "config/.env").stat().st_mode & 0o777 == 0o600


def test_no_key_reaches_the_build_context(checkout, home):
    key = KEYS["ANTHROPIC_API_KEY"]
    for name in ("config/.env", "config/.env.old", "images/base/.env", "queue/a.json", ".git/config"):
        (checkout.root / name).parent.mkdir(exist_ok=True)
        (checkout.root / name).write_text(key)
    (checkout.root / "docs/control.txt").write_text(key)
    (checkout.root / "Dockerfile").write_text("FROM agent-loops/base\nCOPY . /context\n")

    checkout.compose("build")

    found = checkout.run("docker", "run", "--rm", checkout.name, "grep", "-rl", key, "/context")
    assert found.split() == ["/context/docs/control.txt"]
