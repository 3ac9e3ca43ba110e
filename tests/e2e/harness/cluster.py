"""A real cluster, set up from the shipped manifests as its administrator would."""

import io
import json
import os
import shutil
import subprocess
import tarfile

from harness.control_plane import ControlPlane
from harness.home import SOURCE

MANIFESTS = SOURCE / "packaging/kubernetes"
NODES = ["127.0.0.21", "127.0.0.22"]

# The least that the shipped admission policy asks of a pod.
PLAIN_POD = {
    "apiVersion": "v1", "kind": "Pod",
    "metadata": {"name": "plain", "labels": {"agent-loops.attempt": "none"}},
    "spec": {"automountServiceAccountToken": False, "terminationGracePeriodSeconds": 0,
             "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
             "containers": [{"name": "sandbox", "image": "busybox", "securityContext": {
                 "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}}]}}


def busybox_files():
    """A tar file with a static busybox and its commands."""
    program = shutil.which("busybox")
    names = subprocess.run([program, "--list"], check=True, capture_output=True, text=True).stdout.split()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as tar:
        tar.add(program, "bin/busybox")
        for name in set(names) - {"busybox"}:
            link = tarfile.TarInfo(f"bin/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, "busybox"
            tar.addfile(link)
    return packed.getvalue()


class Cluster(ControlPlane):
    def __init__(self, folder):
        super().__init__(folder, NODES)
        self.account = folder / "account.yaml"

    def set_up(self):
        self.kubectl("apply", "--filename", MANIFESTS / "sandboxes.yaml")
        done = self.write_kubeconfig(self.account)
        assert done.returncode == 0, done.stderr
        # The server takes a moment to notice a new policy.
        self.wait_until(lambda: "ValidatingAdmissionPolicy" in self.refusal(
            PLAIN_POD | {"metadata": {"name": "unlabelled"}}), "the admission policy holds")
        self.push_busybox("pause", ["sleep", "inf"])

    def write_kubeconfig(self, *words):
        environment = {"PATH": os.environ["PATH"], "HOME": self.folder, "KUBECONFIG": self.admin}
        return subprocess.run([MANIFESTS / "write-kubeconfig.sh", *words], env=environment,
                              capture_output=True, text=True)

    def push_busybox(self, name, command):
        """Gives the name by which nodes pull it."""
        image = f"{self.registry}/{name}:latest"
        subprocess.run(["docker", "import", "--change", f"CMD {json.dumps(command)}",
                        "--change", "ENV PATH=/bin", "-", image],
                       input=busybox_files(), check=True, stdout=subprocess.DEVNULL)
        try:
            subprocess.run(["docker", "push", "--quiet", image], check=True, stdout=subprocess.DEVNULL)
        finally:
            subprocess.run(["docker", "rmi", image], check=True, stdout=subprocess.DEVNULL)
        return image

    def refusal(self, pod):
        """Why the daemon's account may not create this pod, or "" if it may. Nothing is created."""
        done = self.kubectl("create", "--dry-run=server", "--validate=false", "--filename=-",
                            stdin=json.dumps(pod), kubeconfig=self.account, code=None)
        return done.stderr if done.returncode else ""

    def pods(self):
        return self.items("pods")
