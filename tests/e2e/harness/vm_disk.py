"""Disks for virtual machines: a server of this machine's own release, built once and kept in a cache."""

import fcntl
import functools
import hashlib
import json
import os
import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "agent-loops-vm"

SERVER = ["linux-image-cloud-amd64", "tiny-initramfs", "systemd-sysv", "udev", "dbus", "dbus-user-session",
          "libpam-systemd", "apparmor", "openssh-server", "iproute2", "procps", "ca-certificates"]

# Under emulation each of these costs seconds at every boot, and no test needs it.
MASKED = ["apt-daily.timer", "apt-daily-upgrade.timer", "dpkg-db-backup.timer", "e2scrub_all.timer",
          "e2scrub_reap.service", "fstrim.timer", "getty.target", "systemd-tmpfiles-clean.timer",
          "systemd-pstore.service", "systemd-update-utmp.service", "systemd-update-utmp-runlevel.service",
          "modprobe@drm.service", "modprobe@efi_pstore.service", "modprobe@dm_mod.service",
          "modprobe@loop.service", "dev-hugepages.mount", "sys-kernel-debug.mount",
          "sys-kernel-tracing.mount", "systemd-udev-trigger.service"]

NETWORK_UNIT = """\
[Unit]
Before=network.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=sh -c 'ip address add 10.0.2.15/24 dev eth0 && ip link set eth0 up'
[Install]
WantedBy=multi-user.target
"""

FILES = {
    "etc/hostname": "server\n",
    "etc/hosts": "127.0.0.1 localhost server\n",
    "etc/resolv.conf": "",
    "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
    "etc/systemd/system/network.service": NETWORK_UNIT,
    "etc/ssh/sshd_config.d/tests.conf": "UsePAM no\nMaxSessions 100\n",
}

# It runs as root, or as the root of a user namespace, in the folder of the new disk.
BUILD = """
release=$1 packages=$2 masked=$3
mmdebstrap --quiet --mode=root --variant=apt --include="$packages" --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/locale/*' "$release" root sources.list
trap 'rm -rf root' EXIT
cp -R files/. root
install -D -m 600 key.pub root/root/.ssh/authorized_keys
systemctl --quiet --root=root mask $masked
systemctl --quiet --root=root enable network.service
chroot root sh -ec 'mktirfs -o /initrd -m no -M no --include-modules=virtio_pci,virtio_blk,virtio_net \
    "$(ls /lib/modules)"'
mv root/initrd initrd
cp root/boot/vmlinuz-* kernel
mke2fs -q -t ext4 -E lazy_itable_init=0 -d root disk 16G
"""


@dataclass(frozen=True)
class Disk:
    """A file system that machines boot from and never write, with its kernel and root's SSH key."""

    folder: Path
    format: str

    def overlay(self, path):
        """Makes a disk at `path` that starts with this one's content."""
        subprocess.run(["qemu-img", "create", "-q", "-f", "qcow2", "-b", self.folder / "disk",
                        "-F", self.format, path], check=True)


def cached(name, inputs, fill):
    """The folder that `fill(folder)` has filled for these inputs. It replaces an older one of that name."""
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:12]
    folder = CACHE / name / digest
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder.parent, ignore_errors=True)
            folder.mkdir(parents=True)
            fill(folder)
            (folder / "complete").touch()
    return folder


@functools.cache
def release():
    system = platform.freedesktop_os_release()
    assert (system["ID"], platform.machine()) == ("debian", "x86_64"), "virtual machines need Debian on amd64"
    return system["VERSION_CODENAME"]


def package_sources():
    listed = subprocess.run(["apt-get", "indextargets", "--format", "$(ORIGIN) $(REPO_URI) $(RELEASE)",
                             "Created-By: Packages"], check=True, capture_output=True, text=True).stdout
    sources = set()
    for origin, uri, suite in (line.rsplit(" ", 2) for line in listed.splitlines()):
        if origin == "Debian":
            # Cloud machines name a file that lists their mirrors.
            if uri.startswith("mirror+file:"):
                mirrors = Path(uri.removeprefix("mirror+file:")).read_text().split()
                uri = next(word for word in mirrors if word.startswith("http"))
            sources.add(f"deb {uri} {suite} main\n")
    assert sources, "apt knows no Debian archive: run apt-get update"
    return "".join(sorted(sources))


def server_disk(name, packages=(), files=None):
    """A server with systemd, cgroup v2, AppArmor and sshd, and with these packages and {path: text} too."""
    packages = sorted({*SERVER, *packages})
    files = FILES | (files or {})

    def build(folder):
        for path, text in files.items():
            file = folder / "files" / path.lstrip("/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        (folder / "sources.list").write_text(package_sources())
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / "key"], check=True)
        as_root = [] if os.getuid() == 0 else ["unshare", "--map-auto", "--map-root-user", "--mount"]
        subprocess.run([*as_root, "sh", "-ec", BUILD, "sh", release(), ",".join(packages), " ".join(MASKED)],
                       cwd=folder, check=True, env=os.environ | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"})

    return Disk(cached(name, [release(), packages, files, MASKED, BUILD], build), "raw")
