"""`doctor` starts one real sandbox, and believes only what that sees of itself."""

import http.server
import json
import os
import shutil
import socketserver
import threading

import pytest

from harness import engine


def sandbox_findings(home, code):
    found = json.loads(home.loops("doctor", "--json", "--no-calls", code=code).stdout)["findings"]
    return [(item["severity"], item["text"]) for item in found if item["topic"] == "sandbox"]


def test_a_sound_sandbox_is_reported_and_leaves_nothing(home):
    [(severity, text)] = sandbox_findings(home, 0)
    assert severity == "ok" and "the gateway, no privileges, a closed network" in text
    assert ("1.5 GB of memory, 1 CPU, 1024 processes" in text) == (home.runtime == "docker")
    assert home.containers() == [] and list(home.root.glob("state/trials/*")) == []


def test_a_fresh_checkout_gets_a_state_that_is_its_owners_alone(home):
    shutil.rmtree(home.root / "state")
    owner = os.getuid() or 4321
    os.chown(home.root, owner, -1)

    assert [severity for severity, _ in sandbox_findings(home, 0)] == ["ok"]

    state = (home.root / "state").stat()
    assert (state.st_uid, state.st_mode & 0o777) == (owner, 0o770)


@pytest.mark.docker
def test_it_does_not_wait_for_an_image_that_is_missing(home):
    home.configure(sandbox={"image": "agent-loops/not-built"})
    assert [severity for severity, _ in sandbox_findings(home, 0)] == ["ok"]


@pytest.mark.docker
def test_what_an_engine_accepts_and_does_not_enforce_is_found(home, tmp_path):
    class Careless(http.server.BaseHTTPRequestHandler):
        """The real engine, but for the memory cap and the bar on privileges, which it drops."""

        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if "/containers/create" in self.path:
                document = json.loads(body)
                for key in ("Memory", "MemorySwap", "SecurityOpt"):
                    del document["HostConfig"][key]
                body = json.dumps(document).encode()
            connection = engine.Connection("docker")
            connection.request(self.command, self.path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            self.send_response_only(reply.status)
            self.send_header("Api-Version", reply.getheader("Api-Version"))
            self.end_headers()
            self.wfile.write(reply.read())
            connection.close()

        do_GET = do_POST = do_DELETE = forward

    with socketserver.ThreadingUnixStreamServer(str(tmp_path / "e.sock"), Careless) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            home.configure(docker_host=f"unix://{tmp_path}/e.sock")
            assert sandbox_findings(home, 1) == [
                ("critical", "on docker, a sandbox is root, or has privileges, or can gain them"),
                ("critical", "on docker, sandbox.memory is accepted and not enforced")]
        finally:
            server.shutdown()
