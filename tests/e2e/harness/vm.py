"""A server in qemu, reached by SSH, whose power can be cut."""

import functools
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from harness.vm_disk import Disk, cached

# Only a failing test waits this long. An emulated machine is many times slower than a real one.
PATIENCE = float(os.environ.get("LOOPS_TEST_VM_PATIENCE", 900))

QEMU = ["qemu-system-x86_64", "-machine", "q35", "-nodefaults", "-display", "none", "-no-reboot"]
KVM = ["-accel", "kvm", "-cpu", "host"]
EMULATION = ["-accel", "tcg"]

KERNEL_OPTIONS = ("root=/dev/vda rootfstype=ext4 rw console=ttyS0 quiet panic=-1 net.ifnames=0 "
                  "mitigations=off clocksource=tsc tsc=reliable no_timer_check nowatchdog "
                  "systemd.default_timeout_start_sec=600")


@functools.cache
def accelerator(kernel):
    """KVM if it really boots the kernel. Inside another virtual machine it may exist and still hang."""
    if chosen := os.environ.get("LOOPS_TEST_VM_ACCEL"):
        return {"kvm": KVM, "tcg": EMULATION}[chosen]
    trial = [*QEMU, *KVM, "-m", "256", "-serial", "stdio", "-kernel", kernel,
             "-append", "console=ttyS0 panic=-1"]
    try:
        said = subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout
    except subprocess.TimeoutExpired:
        return EMULATION
    return KVM if b"Unable to mount root fs" in said else EMULATION


def free_port(address):
    with socket.create_server((address, 0)) as listener:
        return listener.getsockname()[1]


class Machine:
    """Runs while it is used as a context manager. Inside it is 10.0.2.15, and can reach nothing.

    Machines that run at once each take their own loopback `address`. `network` has further options for
    qemu's `-netdev user`, such as `hostfwd=` and `guestfwd=`, and `options` has further arguments for qemu.
    """

    def __init__(self, disk, folder, address="127.0.0.11", memory_mb=2048, cpus=1, network=(), options=()):
        self.disk = disk
        self.folder = Path(folder)
        self.address = address
        self.options = ["-m", str(memory_mb), "-smp", str(cpus), *options]
        self.network = list(network)
        self.console = self.folder / "console.log"
        self.qemu = None
        self.connection = None
        self.folder.mkdir(parents=True, exist_ok=True)
        disk.overlay(self.folder / "disk")

    def __enter__(self):
        # The path of a socket must be short.
        self.sockets = Path(tempfile.mkdtemp(prefix="vm-"))
        try:
            self.boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.cut_power()
        shutil.rmtree(self.sockets)

    # Power

    def boot(self):
        """Switches it on, and waits until SSH answers. Other services may still be starting."""
        self.port = free_port(self.address)
        network = ["user", "id=net", "restrict=on", f"hostfwd=tcp:{self.address}:{self.port}-:22"]
        kernel = self.disk.folder / "kernel"
        with open(self.console, "a") as console:
            self.qemu = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *QEMU, *accelerator(kernel), "-serial", "stdio",
                 "-kernel", kernel, "-initrd", self.disk.folder / "initrd", "-append", KERNEL_OPTIONS,
                 # What the guest has flushed need only outlive qemu, and not this machine.
                 "-drive", f"file={self.folder / 'disk'},format=qcow2,if=virtio,cache=unsafe",
                 "-netdev", ",".join(network + self.network), "-device", "virtio-net-pci,netdev=net,romfile=",
                 *self.options], stdin=subprocess.DEVNULL, stdout=console, stderr=console,
                # Linux shares the CPU out by session, and two machines should not have to split one share.
                start_new_session=True)
        self.wait_until(self.connect, "SSH answers")

    def cut_power(self):
        """Whatever the guest has not written to its disk is lost."""
        for process in filter(None, (self.qemu, self.connection)):
            process.kill()
            process.wait()
        self.qemu = self.connection = None
        (self.sockets / "ssh").unlink(missing_ok=True)

    def shut_down(self):
        self.run("systemctl poweroff", code=None)
        self.qemu.wait(PATIENCE)
        self.cut_power()

    # Commands and files

    def ssh(self, *options):
        settings = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR",
                    "BatchMode=yes", "IdentitiesOnly=yes", "ConnectTimeout=10",
                    "KexAlgorithms=curve25519-sha256", f"ControlPath={self.sockets / 'ssh'}"]
        return ["ssh", "-F", "/dev/null", "-i", self.disk.folder / "key", "-p", str(self.port),
                *(f"-o{setting}" for setting in settings), *options, f"root@{self.address}"]

    def connect(self):
        """Keeps one connection open for all commands, since a login takes seconds under emulation."""
        if not self.connection or self.connection.poll() is not None:
            self.connection = subprocess.Popen(self.ssh("-M", "-N"), stdin=subprocess.DEVNULL,
                                               stderr=subprocess.DEVNULL)
        return (self.sockets / "ssh").exists()

    def run(self, script, code=0, stdin=b""):
        """Runs shell as root, and checks its exit code unless `code` is None. `stdin` may be an open file."""
        source = {"input": stdin} if isinstance(stdin, bytes) else {"stdin": stdin}
        done = subprocess.run([*self.ssh(), f"set -e; {script}"], capture_output=True, timeout=PATIENCE,
                              **source)
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        assert code in (None, done.returncode), f"{script}: {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def succeeds(self, script):
        return self.run(script, code=None).returncode == 0

    def write(self, path, text, mode=0o644):
        self.run(f"install -D -m {mode:o} /dev/stdin {shlex.quote(path)}", stdin=text.encode())

    def copy(self, file, path):
        """Copies a file of this machine to `path`, with its mode."""
        mode = Path(file).stat().st_mode & 0o777
        with open(file, "rb") as content:
            self.run(f"install -D -m {mode:o} /dev/stdin {shlex.quote(path)}", stdin=content)

    def wait_until(self, condition, what, pause=1):
        """Gives the first true value of `condition()`."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert self.qemu.poll() is None, f"the machine ended before {what}:\n{self.last_words()}"
            assert time.monotonic() < deadline, f"gave up waiting until {what}:\n{self.last_words()}"
            time.sleep(pause)
        return value

    def last_words(self):
        return self.console.read_text(errors="replace")[-3000:]


def prepared_disk(name, disk, prepare, inputs=(), **hardware):
    """`disk` as `prepare(machine)` leaves it. It is kept in the cache until `inputs` or `disk` change."""
    def fill(folder):
        for part in ("kernel", "initrd", "key"):
            shutil.copy(disk.folder / part, folder)
        with Machine(disk, folder, **hardware) as machine:
            prepare(machine)
            machine.shut_down()

    built = (disk.folder / "complete").stat().st_mtime_ns
    return Disk(cached(name, [str(disk.folder), built, *inputs], fill), "qcow2")
