"""The installed package on a virtual server, driven as its administrator drives it."""

import hashlib
import json
import re
import shlex
import subprocess

from harness.home import KEYS, LOOPS, RUN_THE_BODY, SOURCE
from harness.vm import Machine, prepared_disk
from harness.vm_disk import cached, package_sources, release, server_disk

HOME = "/var/lib/agent-loops"
ORIGIN = f"{HOME}/lengths.git"
EXAMPLES = "/usr/share/agent-loops/examples"

# The test's scripted model, as the server sees it. It can reach nothing else.
MODEL_HOST = "10.0.2.100"

ENGINE_PACKAGES = ["docker.io", "podman", "crun", "catatonit", "rootlesskit", "fuse-overlayfs", "uidmap",
                   "slirp4netns", "sudo", "git-lfs"]

NO_ROOT_DOCKER = "systemctl mask --now docker.socket docker.service containerd.service"
USE_ROOTLESS = "/usr/libexec/agent-loops/use-rootless"
USER_DOCKER = "docker --host unix://$XDG_RUNTIME_DIR/docker.sock"

# For each engine: what root runs to choose it, and its client for the service's user.
ENGINES = {
    "docker": ("true", "docker"),
    "rootless-podman": (f"{NO_ROOT_DOCKER}; {USE_ROOTLESS} podman", "podman"),
    "rootless-docker": (f"{NO_ROOT_DOCKER}; {USE_ROOTLESS} docker", USER_DOCKER),
}

MAKE_ORIGIN = f"""
git init --quiet --bare --initial-branch=main {ORIGIN}
export GIT_DIR={ORIGIN} GIT_WORK_TREE={EXAMPLES}/lengths
git add --all
git -c user.name=Example -c user.email=example@localhost commit --quiet --message "Convert between lengths"
cp {EXAMPLES}/roles/* roles/
"""


def as_service_user(script):
    return ("cd /; runuser -u agent-loops -- env XDG_RUNTIME_DIR=/run/user/$(id -u agent-loops) "
            f"sh -ec {shlex.quote(f'cd {HOME}; {script}')}")


def newest_package():
    built = list(LOOPS.parent.glob("agent-loops_*.deb"))
    assert built, f"there is no package in {LOOPS.parent}: run ./run package"
    return max(built, key=lambda file: file.stat().st_mtime)


def dependencies(package):
    listed = subprocess.run(["dpkg-deb", "--field", package, "Depends"], check=True, capture_output=True,
                            text=True).stdout
    return [entry.split()[0] for entry in listed.split(",")]


def base_image():
    """The files of the sandboxes' image, which a server with no network cannot build."""
    dockerfile = (SOURCE / "images/base/Dockerfile").read_text().replace("\\\n", "")
    packages = ",".join(re.search(r'ARG PACKAGES="(.*)"', dockerfile)[1].split())

    def build(folder):
        subprocess.run(["mmdebstrap", "--quiet", "--variant=apt", f"--include={packages}",
                        "--dpkgopt=force-unsafe-io", "--dpkgopt=path-exclude=/usr/share/doc/*",
                        "--dpkgopt=path-exclude=/usr/share/locale/*", release(), folder / "image.tar", "-"],
                       input=package_sources(), text=True, check=True)

    return cached("base-image", [release(), packages], build) / "image.tar"


def installed_disk(engine):
    """A server with the package installed, the engine chosen, and the example's repository."""
    package = newest_package()
    choose, client = ENGINES[engine]
    load = f"{client} import --change 'ENV LANG=C.UTF-8' - docker.io/agent-loops/base"
    steps = ["systemctl mask podman-auto-update.service podman-auto-update.timer podman-restart.service",
             "dpkg --install /root/agent-loops.deb", choose, f"cat /dev/vdb | ({as_service_user(load)})",
             as_service_user(MAKE_ORIGIN)]

    def install(machine):
        machine.copy(package, "/root/agent-loops.deb")
        machine.run("systemctl is-system-running --wait")
        for step in steps:
            machine.run(step)

    image = base_image()
    return prepared_disk(engine, server_disk("server", ENGINE_PACKAGES + dependencies(package)), install,
                         [hashlib.sha256(package.read_bytes()).hexdigest(), str(image), steps],
                         options=["-drive", f"file={image},format=raw,if=virtio,readonly=on"])


class Server(Machine):
    def __init__(self, engine, folder, model):
        to_model = f"guestfwd=tcp:{MODEL_HOST}:80-cmd:busybox nc 127.0.0.1 {model.server_port}"
        super().__init__(installed_disk(engine), folder, network=[to_model])
        self.client = ENGINES[engine][1]

    def boot(self):
        super().boot()
        self.wait_until(lambda: self.succeeds("systemctl is-active agent-loops"), "the service runs", pause=3)

    def user(self, script, **keys):
        """Runs shell in the home as the service's user, and gives its output."""
        return self.run(as_service_user(script), **keys).stdout

    def put(self, name, text):
        """Puts a file of the home in place at once, and on the disk."""
        self.user(f"folder=$(dirname {name}); mkdir -p $folder; cat > .draft; sync .draft; mv .draft {name}; "
                  "sync $folder", stdin=text.encode())

    def use_scripts(self):
        """Sets up the scripted model, and the role `shell`."""
        role = {"description": "A script", "agent": "command",
                "command": ["python3", "-IS", "-c", RUN_THE_BODY]}
        self.put("roles/shell.yaml", json.dumps(role))
        provider = {"api": "anthropic", "base_url": f"http://{MODEL_HOST}", "key_env": "ANTHROPIC_API_KEY"}
        settings = {"model": "anthropic/scripted", "providers": {"anthropic": provider},
                    "retry_backoff": "50ms", "max_parallel": 2}
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
        self.user(f"echo ANTHROPIC_API_KEY={KEYS['ANTHROPIC_API_KEY']} >> config/.env; "
                  "echo 'anthropic/scripted: {input: 2, output: 10}' > config/prices.yaml; "
                  "cat >> config/loops.yaml; sync", stdin=lines.encode())

    def status(self):
        return json.loads(self.user("loops status --all --json"))

    def show(self, card):
        return json.loads(self.user(f"loops show {card} --json"))

    def run_job(self, spec):
        """Gives the job's card once it has ended or needs a person."""
        job = self.user("loops submit -", stdin=json.dumps(spec).encode()).strip()
        self.user(f"loops wait {job}", code=None)
        return next(card for card in self.status()["jobs"] if card["id"] == job)

    def git(self, words):
        return self.user(f"git --git-dir={ORIGIN} {words}")

    def containers(self):
        return self.user(f"{self.client} ps --all --quiet").split()

    def evidence(self):
        """Titled texts that explain a failure."""
        scripts = ["journalctl --no-pager --lines=60 --unit=agent-loops", f"cat {HOME}/BOARD.md",
                   f"tail -n 5 {HOME}/results/*/tasks/*/*/stderr.log"]
        return [(script, self.run(script, code=None).stdout[-6000:]) for script in scripts if self.qemu]
