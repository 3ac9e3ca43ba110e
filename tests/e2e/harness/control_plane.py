"""A real Kubernetes control plane and a real registry, on loopback and without root."""

import json
import os
import pwd
import secrets
import shutil
import ssl
import subprocess
import time
import urllib.request

from harness.vm import PATIENCE, free_port

PROGRAMS = ["etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubelet", "kubectl",
            "docker-registry", "docker"]

# The API server's address, as a node sees it.
API_HOST = "10.0.2.100"


def require_programs():
    missing = [name for name in PROGRAMS if not shutil.which(name)]
    assert not missing, (f"not on PATH: {', '.join(missing)}. "
                         "'A real cluster' in docs/development.md says how to get them")


class ControlPlane:
    """Its files are in `folder`, which must be where the user `nobody` can reach it."""

    def __init__(self, folder, nodes):
        self.folder = folder
        self.processes = {}
        self.port, self.registry_port, self.etcd_port = (free_port("127.0.0.1") for _ in range(3))
        self.url = f"https://127.0.0.1:{self.port}"
        self.registry = f"127.0.0.1:{self.registry_port}"
        groups = {"admin": "system:masters"} | {f"system:node:{node}": "system:nodes" for node in nodes}
        self.tokens = {user: secrets.token_hex() for user in groups}
        (folder / "tokens.csv").write_text(
            "".join(f"{self.tokens[user]},{user},{user},{group}\n" for user, group in groups.items()))

        # One certificate is the authority, the server's, and the server's towards the kubelets.
        self.certificate = folder / "certificate.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                        "-noenc", "-subj", "/CN=cluster", "-keyout", folder / "key.pem",
                        "-addext", f"subjectAltName=IP:127.0.0.1,IP:{API_HOST}", "-out", self.certificate],
                       check=True, capture_output=True)
        self.admin = folder / "admin.json"
        self.admin.write_text(self.kubeconfig("admin", self.url, self.certificate))
        (folder / "registry.json").write_text(json.dumps({
            "version": "0.1", "http": {"addr": self.registry},
            "storage": {"filesystem": {"rootdirectory": str(folder / "registry")}}}))

        self.drop_root = []
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self.drop_root = [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
            for path in (folder, *folder.iterdir()):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)

    def kubeconfig(self, user, server, authority):
        return json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test",
                          "cluster": {"server": server, "certificate-authority": str(authority)}}],
            "users": [{"name": "test", "user": {"token": self.tokens[user]}}]})

    def spawn(self, program, *words):
        with open(self.folder / f"{program}.log", "a") as log:
            self.processes[program] = subprocess.Popen(
                ["setpriv", *self.drop_root, "--pdeathsig=KILL", shutil.which(program), *words],
                cwd=self.folder, env={}, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def kill(self, program):
        process = self.processes.pop(program)
        process.kill()
        process.wait()

    def start(self):
        etcd = f"http://127.0.0.1:{self.etcd_port}"
        self.spawn("docker-registry", "serve", "registry.json")
        self.spawn("etcd", "--data-dir=etcd", f"--listen-client-urls={etcd}",
                   f"--advertise-client-urls={etcd}",
                   f"--listen-peer-urls=http://127.0.0.1:{free_port('127.0.0.1')}")
        self.start_api_server()
        # With no election they outlive the API server.
        client = [f"--kubeconfig={self.admin}", "--secure-port=0", "--leader-elect=false"]
        self.spawn("kube-scheduler", *client)
        self.spawn("kube-controller-manager", *client, "--service-account-private-key-file=key.pem",
                   "--root-ca-file=certificate.pem")

    def start_api_server(self):
        self.spawn("kube-apiserver", f"--etcd-servers=http://127.0.0.1:{self.etcd_port}",
                   "--bind-address=127.0.0.1", f"--secure-port={self.port}",
                   f"--advertise-address={API_HOST}", "--endpoint-reconciler-type=none",
                   "--service-cluster-ip-range=10.96.0.0/24",
                   "--tls-cert-file=certificate.pem", "--tls-private-key-file=key.pem",
                   "--token-auth-file=tokens.csv", "--authorization-mode=Node,RBAC",
                   "--service-account-issuer=https://kubernetes.default.svc",
                   "--service-account-key-file=certificate.pem", "--service-account-signing-key-file=key.pem",
                   "--kubelet-client-certificate=certificate.pem", "--kubelet-client-key=key.pem",
                   "--kubelet-preferred-address-types=Hostname",
                   # As in k3s and kubeadm. Only the shipped policy is then left to refuse such a pod.
                   "--allow-privileged")
        self.wait_until(self.is_ready, "the API server is ready")

    def is_ready(self):
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.certificate)))
        try:
            opener.open(f"{self.url}/readyz", timeout=10).close()
            return True
        except OSError:
            return False

    def stop(self):
        for program in list(self.processes):
            self.kill(program)

    def wait_until(self, condition, what):
        """Gives the first true value of `condition()`."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            for program, process in self.processes.items():
                assert process.poll() is None, f"{program} ended before {what}:\n{self.last_words(program)}"
            assert time.monotonic() < deadline, f"gave up waiting until {what}"
            time.sleep(2)
        return value

    def last_words(self, program):
        return (self.folder / f"{program}.log").read_text(errors="replace")[-3000:]

    def kubectl(self, *words, stdin="", code=0, kubeconfig=None):
        """Runs it as the administrator by default, and checks its exit code unless `code` is None."""
        done = subprocess.run(["kubectl", f"--kubeconfig={kubeconfig or self.admin}",
                               f"--cache-dir={self.folder / 'cache'}", "--namespace=agent-loops", *words],
                              input=stdin, capture_output=True, text=True, timeout=PATIENCE)
        assert code in (None, done.returncode), f"kubectl {words}:\n{done.stdout}{done.stderr}"
        return done

    def items(self, kind, *words):
        return json.loads(self.kubectl("get", kind, "--output=json", *words).stdout)["items"]
