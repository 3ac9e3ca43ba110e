"""One container of a pod: its process, its log and its status."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time

from harness.kube import filesystem
from harness.kube.network import SERVICE_HOST, SERVICE_PORT
from harness.kube.schema import security_of
from harness.kube.status import timestamp

BWRAP = shutil.which("bwrap")
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def expanded(text, variables):
    """As the kubelet does it: $(NAME) is replaced if it is known, and $$ is one $."""
    return re.sub(r"\$\$|\$\(([^)]*)\)",
                  lambda found: "$" if found[0] == "$$" else variables.get(found[1], found[0]), text)


class Container:
    def __init__(self, pod, spec):
        self.pod, self.spec, self.name = pod, spec, spec["name"]
        self.security = security_of(pod.spec, spec)
        self.log = pod.folder / f"{self.name}.log"
        self.message = pod.folder / f"{self.name}.message"
        self.state = {"waiting": {"reason": "PodInitializing"}}
        self.image = None  # Its config, once it is pulled.
        self.first = None  # A pidfd of its first process.
        self.thread = None
        self.killed_for = None

    @property
    def exit_code(self):
        return self.state.get("terminated", {}).get("exitCode")

    @property
    def user(self):
        return str(self.security.get("runAsUser", self.image.get("User", "").split(":")[0] or 0))

    def status(self):
        digest = hashlib.sha256(self.spec["image"].encode()).hexdigest()
        repository = re.sub(r"(:[^/@]*)?(@.*)?$", "", self.spec["image"])
        runs = "running" in self.state
        return {"name": self.name, "image": self.spec["image"], "state": self.state, "lastState": {},
                "imageID": "" if "waiting" in self.state else f"{repository}@sha256:{digest}",
                "ready": runs, "started": runs, "restartCount": 0}

    def variables(self):
        found = {"KUBERNETES_SERVICE_HOST": SERVICE_HOST, "KUBERNETES_SERVICE_PORT": str(SERVICE_PORT)}
        for each in self.spec.get("env", []):
            field = each.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath")
            found[each["name"]] = self.pod.field(field) if field else expanded(each.get("value", ""), found)
        return found

    def environment(self):
        of_image = dict(each.split("=", 1) for each in self.image.get("Env") or [])
        return {"PATH": PATH, "HOME": "/", "HOSTNAME": self.pod.hostname} | of_image | self.variables()

    def command(self):
        command, args = ([expanded(word, self.variables()) for word in self.spec.get(key, [])]
                         for key in ("command", "args"))
        if command:
            return command + args
        return (self.image.get("Entrypoint") or []) + (args or self.image.get("Cmd") or [])

    def arguments(self):
        """Raises a ValueError where the kubelet would not create the container."""
        if self.security.get("runAsNonRoot") and (self.user == "0" or not self.user.isdigit()):
            raise ValueError("container has runAsNonRoot and image will run as root")
        words = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--as-pid-1", "--die-with-parent",
                 "--hostname", self.pod.hostname, "--cap-drop", "ALL"]
        if self.user == "0":
            for name in self.security.get("capabilities", {}).get("add", []):
                words += ["--cap-add", f"CAP_{name}"]
        else:
            words += ["--unshare-user", "--uid", self.user if self.user.isdigit() else "999",
                      "--gid", str(self.security.get("runAsGroup", 0))]
        is_read_only = self.security.get("readOnlyRootFilesystem")
        words += filesystem.image_arguments(self.pod.folder, self.pod.spec)
        words += ["--dir", "/tmp"] if is_read_only else ["--tmpfs", "/tmp", "--tmpfs", "/var/tmp"]
        words += filesystem.volume_arguments(self.pod.folder, self.spec)
        words += ["--bind", self.message, self.spec.get("terminationMessagePath", "/dev/termination-log")]
        folder = self.spec.get("workingDir") or self.image.get("WorkingDir") or "/"
        words += ["--dir", folder, "--chdir", folder]
        return words + (["--remount-ro", "/"] if is_read_only or self.user != "0" else [])

    def start(self):
        """Returns once it runs or has ended."""
        command = [*self.arguments(), "--", *self.command()]
        settled = threading.Event()
        # Bubblewrap ends with the thread that has started it.
        self.thread = threading.Thread(target=self.run, args=(command, settled), daemon=True)
        self.thread.start()
        settled.wait()

    def run(self, command, settled):
        self.message.touch()
        reading, writing = os.pipe()
        with open(self.log, "ab") as log:
            process = subprocess.Popen(
                [*self.pod.network.entry, BWRAP, "--json-status-fd", str(writing), *command],
                env=self.environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[writing],
                process_group=0)
        os.close(writing)
        began = timestamp()
        with open(reading) as reports:
            with contextlib.suppress(OSError, ValueError):
                self.pid = json.loads(reports.readline())["child-pid"]
                self.first = os.pidfd_open(self.pid)
                while os.path.samefile(f"/proc/{self.pid}/exe", BWRAP):
                    time.sleep(0.01)
                self.state = {"running": {"startedAt": began}}
                settled.set()
            # Bubblewrap reports an exit code only for a command that it could start.
            has_run = "exit-code" in reports.read()
        code = process.wait()
        with self.pod.changed:
            if self.first is not None:
                os.close(self.first)
            self.first = None
            self.state = {"terminated": self.ending(code, has_run) | {"startedAt": began}}
            self.pod.changed.notify_all()
        settled.set()

    def ending(self, code, has_run):
        if not has_run:
            return {"exitCode": 128, "reason": "StartError", "finishedAt": timestamp(),
                    "message": f"failed to create containerd task: {self.log.read_text().strip()}"}
        message = self.message.read_bytes()[-4096:]
        if code and not message and self.spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            message = self.log.read_bytes()[-2048:]
        ending = {"exitCode": code, "reason": self.killed_for or ("Error" if code else "Completed"),
                  "finishedAt": timestamp()}
        return ending | ({"message": message.decode(errors="replace")} if message else {})

    def signal(self, number):
        with self.pod.changed, contextlib.suppress(ProcessLookupError):
            if self.first is not None:
                signal.pidfd_send_signal(self.first, number)

    def kill_for_memory(self):
        self.killed_for = "OOMKilled"
        self.signal(signal.SIGKILL)

    def execute(self, command, **streams):
        spaces = ["--mount", "--pid", "--ipc", "--uts", "--root", "--wd"]
        spaces += [] if self.user == "0" else ["--user", "--preserve-credentials"]
        return subprocess.Popen([*self.pod.network.entry, "/usr/bin/nsenter", f"--target={self.pid}", *spaces,
                                 "--", "/usr/bin/setpriv", "--no-new-privs", "--", *command],
                                env=self.environment(), bufsize=0, process_group=0, **streams)
