"""The cluster as a test sees it: what can be scripted, and what has happened."""

import base64
import functools
import json
import resource
import secrets
import subprocess
import threading
from collections import Counter

from harness.kube import credentials
from harness.kube.listener import Listener
from harness.kube.nodes import Node
from harness.kube.pod import Pod
from harness.kube.status import Refusal
from harness.kube.stream import V4, V5
from harness.registry import Registry

RIGHTS = {("create", "pods"), ("get", "pods"), ("list", "pods"), ("delete", "pods"), ("get", "pods/log"),
          ("get", "pods/exec"), ("create", "pods/exec")}


@functools.cache
def can_run():
    trial = ["unshare", "--map-root-user", "--net", "bwrap", "--unshare-all", "--ro-bind", "/", "/",
             "--proc", "/proc", "true"]
    return subprocess.run(trial, capture_output=True).returncode == 0


class Cluster:
    """Serves while it is used as a context manager."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.lock = threading.Lock()
        self.listener = Listener(self, credentials.server_context(folder))
        self.url = f"https://127.0.0.1:{self.listener.port}"
        self.registry = Registry()
        self.image = self.registry.add("base:1")

        # A test may change these.
        self.namespace = "agent-loops"
        self.token = secrets.token_urlsafe()
        self.rights = set(RIGHTS)
        self.security_level = "privileged"  # Or "baseline", or "restricted".
        self.network_policy = None  # See Network.
        self.protocols = [V5, V4]
        self.nodes = [Node("node-1", "10.0.0.1"), Node("node-2", "10.0.0.2")]
        self.unpullable = {}  # By the name without a digest, why.
        self.fault_for = lambda stream: None
        self.before = lambda verb, resource: None  # It may wait, or raise a Refusal.

        # A test may read these.
        self.pods = {}
        self.created = []
        self.streams = []
        self.refusals = []
        self.calls = Counter()

    def __enter__(self):
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        self.registry.__enter__()
        self.listener.open()
        return self

    def __exit__(self, *_):
        self.listener.close()
        self.listener.reservation.close()
        self.registry.__exit__()
        for pod in self.created:
            pod.delete(0)
        for pod in self.created:
            pod.thread.join()

    def kubeconfig(self, certificate=False):
        """Writes one that logs in with the token, or with a client certificate, and gives its path."""
        def data(name):
            return base64.b64encode((self.folder / name).read_bytes()).decode()

        user = ({"client-certificate-data": data("client.crt"), "client-key-data": data("client.key")}
                if certificate else {"token": self.token})
        server = {"server": self.url, "certificate-authority-data": data("ca.crt")}
        path = self.folder / "kubeconfig"
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "scripted",
            "clusters": [{"name": "scripted", "cluster": server}], "users": [{"name": "me", "user": user}],
            "contexts": [{"name": "scripted", "context": {"cluster": "scripted", "user": "me"}}]}, indent=2))
        path.chmod(0o600)
        return path

    def settings(self):
        """For `Home.configure`."""
        return {"runtime": "kubernetes", "kubernetes": {"kubeconfig": str(self.kubeconfig())},
                "sandbox": {"image": self.image}}

    def create(self, document):
        pod = Pod(self, document)
        with self.lock:
            if pod.name in self.pods:
                raise Refusal(409, f'pods "{pod.name}" already exists', name=pod.name, kind="pods")
            self.pods[pod.name] = pod
            self.created.append(pod)
            answer = pod.document()
            pod.thread.start()
        return answer

    def forget(self, pod):
        with self.lock:
            if self.pods.get(pod.name) is pod:
                del self.pods[pod.name]

    def evidence(self):
        """Titled texts that explain a failure."""
        lines = [f"{pod.name} {name}: {container.state}" for pod in self.created[-3:]
                 for name, container in pod.containers.items()]
        lines += [f"{stream.container.name}: {stream.passed} {stream.fault} {stream.errors[-300:]}"
                  for stream in self.streams[-12:]]
        return [("the scripted cluster", "\n".join([*lines, *map(str, self.refusals[-5:])]))]

    # Faults

    def go_away(self):
        """The API server stops. Its pods work on."""
        self.listener.close()

    def come_back(self):
        self.listener.open()

    def lose(self, node):
        """Nothing more is heard of the node or its pods, though they work on."""
        for pod in self.created:
            if pod.node is node:
                pod.last_report = pod.report()
        node.is_lost = True

    def regain(self, node):
        node.is_lost = False
        for pod in self.created:
            if pod.node is node:
                pod.last_report = None
                if pod.is_deleted:
                    pod.delete()
