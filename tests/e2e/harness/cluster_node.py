"""A Kubernetes node in qemu. A kubelet changes the kernel's settings, so it never runs outside one."""

import hashlib
import json
import shutil
from pathlib import Path

from harness.control_plane import API_HOST
from harness.vm import Machine, prepared_disk
from harness.vm_disk import server_disk

# The registry's address, as a node sees it.
REGISTRY_HOST = "10.0.2.101"

KUBELET_UNIT = """\
[Unit]
Wants=containerd.service
After=containerd.service
[Service]
EnvironmentFile=/etc/kubernetes/name
ExecStart=/usr/local/bin/kubelet --config=/etc/kubernetes/kubelet.json \
    --kubeconfig=/etc/kubernetes/access.json --hostname-override=${NAME} --node-ip=10.0.2.15 \
    --housekeeping-interval=1m
Environment=GOGC=400
Restart=always
"""

CONTAINERD = """\
version = 2
# The usual few seconds are too short under emulation.
[timeouts]
"io.containerd.timeout.shim.load" = "120s"
"io.containerd.timeout.shim.cleanup" = "120s"
"io.containerd.timeout.shim.shutdown" = "120s"
"io.containerd.timeout.task.state" = "120s"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{registry}/pause:latest"
cni.bin_dir = "/usr/lib/cni"
registry.mirrors."{registry}".endpoint = ["http://{host}"]
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
"""

# Like many real networks, it does not enforce NetworkPolicy.
POD_NETWORK = {"cniVersion": "1.0.0", "name": "pods", "plugins": [{
    "type": "bridge", "bridge": "pods", "isGateway": True,
    "ipam": {"type": "host-local", "subnet": "10.88.0.0/24", "routes": [{"dst": "0.0.0.0/0"}],
             "dataDir": "/run/cni"}}]}

# Where a pod with an open network finds its node.
NODE_FROM_POD = "10.88.0.1"

# Under emulation, systemd's cgroup driver and the kubelet's bookkeeping would take most of the CPU.
KUBELET = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
           "cgroupDriver": "cgroupfs", "cgroupsPerQOS": False, "enforceNodeAllocatable": [],
           "makeIPTablesUtilChains": False, "runtimeRequestTimeout": "10m",
           "authorization": {"mode": "AlwaysAllow"},
           "authentication": {"webhook": {"enabled": False},
                              "x509": {"clientCAFile": "/etc/kubernetes/ca.pem"}}}


def node_disk():
    kubelet = Path(shutil.which("kubelet"))

    def install(machine):
        machine.copy(kubelet, "/usr/local/bin/kubelet")
        machine.run("systemctl disable containerd")

    server = server_disk("node", ["containerd", "containernetworking-plugins", "iptables"])
    return prepared_disk("kubelet", server, install, [hashlib.sha256(kubelet.read_bytes()).hexdigest()])


class Node(Machine):
    """Its name is its loopback address, at which the API server finds its kubelet."""

    def __init__(self, plane, name, folder):
        self.plane = plane
        self.name = name
        super().__init__(node_disk(), folder, address=name, cpus=1, memory_mb=2048, network=[
            f"hostfwd=tcp:{name}:10250-:10250",
            f"guestfwd=tcp:{API_HOST}:443-cmd:busybox nc 127.0.0.1 {plane.port}",
            f"guestfwd=tcp:{REGISTRY_HOST}:80-cmd:busybox nc 127.0.0.1 {plane.registry_port}"])

    def boot(self):
        super().boot()
        for path, text in {
            "containerd/config.toml": CONTAINERD.format(registry=self.plane.registry, host=REGISTRY_HOST),
            "cni/net.d/pods.conflist": json.dumps(POD_NETWORK),
            "kubernetes/name": f"NAME={self.name}\n",
            "systemd/system/kubelet.service": KUBELET_UNIT,
            "kubernetes/ca.pem": self.plane.certificate.read_text(),
            "kubernetes/kubelet.json": json.dumps(KUBELET),
            "kubernetes/access.json": self.plane.kubeconfig(f"system:node:{self.name}", f"https://{API_HOST}",
                                                            "/etc/kubernetes/ca.pem"),
        }.items():
            self.write(f"/etc/{path}", text)
        self.run("systemctl daemon-reload; systemctl start --no-block kubelet")

    def takes_pods(self):
        found = self.plane.items("nodes", f"--field-selector=metadata.name={self.name}")
        return any({"type": "Ready", "status": "True"}.items() <= condition.items()
                   for node in found if not node["spec"].get("taints")
                   for condition in node["status"]["conditions"])

    def wait_until_ready(self):
        self.wait_until(self.takes_pods, f"{self.name} takes pods", pause=3)
