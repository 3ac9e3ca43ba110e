"""A Docker engine of the test's own, which it may restart, and a witness of what any engine runs."""

import contextlib
import http.client
import io
import json
import os
import shutil
import socket
import subprocess
import tarfile
import threading
import time
from urllib.parse import quote

from harness import engine
from harness.home import PATIENCE

IMAGE = "agent-loops-test/busybox"


class OwnEngine:
    """Shares no file and no network with the machine's. DOCKER_HOST must be set to `host`."""

    def __init__(self, folder):
        self.folder = folder
        self.host = f"unix://{folder}/docker.sock"
        self.containerd = self.dockerd = None
        (folder / "daemon.json").write_text("{}")
        (folder / "containerd.toml").write_text(
            'version = 2\n'
            'disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]\n')

    def spawn(self, *command):
        # An engine with no bridge deletes the docker0 that it finds, so it must not see the machine's.
        with open(self.folder / "log", "a") as log:
            return subprocess.Popen(["unshare", "--net", *command], stdout=log, stderr=log)

    def start(self):
        """Whether it came up."""
        at = self.folder
        self.containerd = self.containerd or self.spawn(
            "containerd", f"--config={at}/containerd.toml", f"--root={at}/containerd", f"--state={at}/state",
            f"--address={at}/containerd.sock")
        (at / "pid").unlink(missing_ok=True)
        self.dockerd = self.spawn(
            "dockerd", f"--config-file={at}/daemon.json", f"--data-root={at}/data", f"--exec-root={at}/exec",
            f"--pidfile={at}/pid", f"--host={self.host}", f"--containerd={at}/containerd.sock",
            f"--containerd-namespace=test-{os.getpid()}", "--storage-driver=vfs", "--bridge=none",
            "--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false")
        deadline = time.monotonic() + PATIENCE
        while not engine.answers():
            if self.dockerd.poll() is not None or self.containerd.poll() is not None \
                    or time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True

    def stop(self):
        self.dockerd.terminate()
        self.dockerd.wait(PATIENCE)

    def kill(self):
        self.dockerd.kill()
        self.dockerd.wait()

    def close(self):
        for process in filter(None, (self.dockerd, self.containerd)):
            process.terminate()
            process.wait(PATIENCE)
        # An engine that was killed leaves these mounted.
        for mount in ("exec/netns/default", "data"):
            subprocess.run(["umount", "--lazy", self.folder / mount], capture_output=True)
        shutil.rmtree(self.folder)

    def import_busybox(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
            tar.add("/usr/bin", "bin", recursive=False)
            tar.add(shutil.which("busybox"), "bin/busybox")
            for name in ("sh", "sleep", "touch", "cp"):
                link = tarfile.TarInfo(f"bin/{name}")
                link.type, link.linkname = tarfile.SYMTYPE, "busybox"
                tar.addfile(link)
        connection = engine.Connection("docker")
        connection.request("POST", f"/images/create?fromSrc=-&repo={IMAGE}", archive.getvalue())
        assert b"sha256:" in connection.getresponse().read()
        connection.close()


class Witness:
    """Gathers, in `events`, the engine's own account of sandboxes: (action, task, attempt)."""

    def __enter__(self):
        self.events = []
        wanted = {"label": ["agent-loops.attempt"], "event": ["create", "start", "destroy"]}
        self.connection = engine.Connection("docker")
        self.connection.request("GET", f"/events?filters={quote(json.dumps(wanted))}")
        self.connection.sock.settimeout(None)
        self.thread = threading.Thread(target=self.listen, args=(self.connection.getresponse(),))
        self.thread.start()
        return self

    def listen(self, stream):
        with contextlib.suppress(http.client.IncompleteRead):
            for line in iter(stream.readline, b""):
                event = json.loads(line)
                labels = event["Actor"]["Attributes"]
                self.events.append(
                    (event["Action"], labels.get("agent-loops.task"), labels["agent-loops.attempt"]))

    def __exit__(self, *_):
        self.connection.sock.shutdown(socket.SHUT_RDWR)
        self.thread.join()
        self.connection.close()
