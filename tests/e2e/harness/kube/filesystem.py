"""What a container sees, as arguments for bubblewrap."""

from pathlib import Path

from harness.kube.network import NAMESERVER, POD_ADDRESS

SOFTWARE = ["/usr", "/bin", "/sbin", "/lib", "/lib64"]
SETTINGS = ["alternatives", "ld.so.cache", "os-release", "ssl/certs", "protocols", "services"]
TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"


def make_pod_folder(folder, spec, hostname):
    for volume in spec.get("volumes", []):
        (folder / "volumes" / volume["name"]).mkdir(parents=True)
        (folder / "volumes" / volume["name"]).chmod(0o777)
    aliases = "".join(f"{each['ip']} {' '.join(each['hostnames'])}\n" for each in spec.get("hostAliases", []))
    (folder / "etc").mkdir(parents=True)
    for name, text in {"hosts": f"127.0.0.1 localhost\n{POD_ADDRESS} {hostname}\n{aliases}",
                       "resolv.conf": f"search cluster.local\nnameserver {NAMESERVER}\noptions ndots:5\n",
                       "passwd": "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n",
                       "group": "root:x:0:\nnogroup:x:65534:\n"}.items():
        (folder / "etc" / name).write_text(text)
    (folder / "token").write_text("the token of the pod's service account")


def image_arguments(folder, spec):
    words = []
    for path in map(Path, SOFTWARE):
        words += ["--symlink", path.readlink(), path] if path.is_symlink() else ["--ro-bind-try", path, path]
    for name in SETTINGS:
        words += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    for file in (folder / "etc").iterdir():
        words += ["--ro-bind", file, f"/etc/{file.name}"]
    if spec.get("automountServiceAccountToken", True):
        words += ["--ro-bind", folder / "token", TOKEN]
    return words + ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm", "--dir", "/var/tmp"]


def volume_arguments(folder, container):
    """Raises a ValueError for a subPath that leaves its volume."""
    words = []
    for mount in sorted(container.get("volumeMounts", []), key=lambda mount: mount["mountPath"].count("/")):
        volume = (folder / "volumes" / mount["name"]).resolve()
        source = (volume / mount.get("subPath", "")).resolve()
        if not source.is_relative_to(volume):
            raise ValueError(f'failed to prepare subPath for volumeMount "{mount["name"]}"')
        if not source.exists():
            source.mkdir(parents=True)
        words += ["--ro-bind" if mount.get("readOnly") else "--bind", source, mount["mountPath"]]
    return words
