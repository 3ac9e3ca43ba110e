"""Toolchains in a sandbox, on a machine that is behind a proxy or has a certificate authority of its own."""

import base64
import json
import select
import socket
import ssl
import subprocess

import pytest

from harness import engine
from harness.server import Handler, Server
from harness.specs import pre, task

# A label of this length cannot be asked of any name server.
FAR_HOST = "x" * 64 + ".example.com"


class Tunnels(Handler):
    def do_CONNECT(self):
        self.server.asked.append((self.path, self.headers.get("Proxy-Authorization")))
        self.begin(self.server.status, {"Content-Length": 0} if self.server.status != 200 else {})
        if self.server.status != 200:
            return
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", self.server.behind.server_port)) as far:
            other = {far: self.connection, self.connection: far}
            while data := (end := select.select(list(other), [], [])[0][0]).recv(65536):
                other[end].sendall(data)


class OuterProxy(Server):
    """Takes every tunnel to the one server behind it."""

    def __init__(self, behind, status):
        super().__init__()
        self.RequestHandlerClass = Tunnels
        self.behind, self.status, self.asked = behind, status, []


def fetched(home, origin, *commands):
    script = "".join(f"{command} >> a.txt || true; echo >> a.txt\n" for command in commands)
    return origin.read(home.run(pre(origin, task("a", script)))["branch"], "a.txt").split("\n", 1)


def test_an_allowed_host_is_reached_through_the_machines_proxy(home, origin):
    with Server() as behind, OuterProxy(behind, 200) as proxy:
        home.environment["http_proxy"] = f"http://me:word@{proxy.host}"
        home.configure(network={"allow": [FAR_HOST]})

        first, second = fetched(home, origin, f"curl -s http://{FAR_HOST}/file",
                                f"curl -s http://y{FAR_HOST}/")

        assert json.loads(first) == {"path": "/file"} and "not an allowed host" in second
        assert proxy.asked == [(f"{FAR_HOST}:80", "Basic " + base64.b64encode(b"me:word").decode())]


def test_a_proxy_that_refuses_is_not_left_open_to_the_sandbox(home, origin):
    with Server() as behind, OuterProxy(behind, 407) as proxy:
        home.environment["http_proxy"] = proxy.url
        home.configure(network={"allow": [FAR_HOST]})

        answer, _ = fetched(home, origin, f"curl -s http://{FAR_HOST}/file")

        assert "this machine's proxy answered 407" in answer and not proxy.requests


def test_the_machines_own_authority_is_trusted_and_its_key_stays_outside(home, origin, tmp_path):
    both = tmp_path / "both.pem"
    both.write_bytes(subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", "-", "-subj", "/CN=Own",
         "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True).stdout)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(both)
    server = Server()
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        home.environment["SSL_CERT_FILE"] = str(both)
        home.configure(network={"allow": [server.host]})

        answer, bundle = fetched(home, origin, f"curl -s --noproxy '' https://{server.host}/file",
                                 "cat $NODE_EXTRA_CA_CERTS")

    assert json.loads(answer) == {"path": "/file"} and "CERTIFICATE" in bundle and "PRIVATE" not in bundle


def test_tools_that_ignore_the_usual_variables_are_told_the_proxy(home, origin):
    verify = """test $YARN_HTTPS_PROXY = $HTTPS_PROXY && test $NODE_USE_ENV_PROXY = 1
        echo "$GRADLE_OPTS" | grep -e "-Dhttps.proxyPort=${HTTPS_PROXY##*:}"
        echo "$MAVEN_OPTS" | grep -e "-Dhttps.proxyHost=127.0.0.1 .* -Dmine=1$" """

    home.run(pre(origin, task("a"), verify=verify, env={"MAVEN_OPTS": "-Dmine=1"}))


@pytest.mark.docker
def test_a_toolchain_under_root_runs_and_the_rest_of_that_folder_stays_closed(home, origin, tmp_path):
    name = f"root-test-{tmp_path.stat().st_ino}"
    home.write(f"images/{name}/Dockerfile", f"""FROM agent-loops/base
        RUN mkdir -p /root/.tool/bin && cp /bin/true /root/.tool/bin/tool && echo {name} > /root/.npmrc
        RUN mkdir /root/.to && echo x > /root/.to/login
        ENV PATH=/root/.tool/bin:/usr/bin:/bin NPM_CONFIG_USERCONFIG=/root/.npmrc""")
    try:
        home.run(pre(origin, task("a"), image=f"agent-loops/{name}",
                     setup="test -e ~/x || echo cold | tee ~/x",
                     verify="tool && ! cat /root/.npmrc && ! cat /root/.to/login"))
        assert (home.runs("a")[0] / "setup.log").read_text() == ""
    finally:
        engine.remove_image(f"agent-loops/{name}")
