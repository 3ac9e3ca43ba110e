"""A pod's own user and network namespaces. Its eth0 leads nowhere, so no packet leaves them."""

import subprocess

SERVICE_HOST, SERVICE_PORT = "10.96.0.1", 443
NAMESERVER = "10.96.0.10"
POD_ADDRESS = "10.244.0.2"

# A bridge without ports takes packets and drops them, and more kernels have it than `dummy`.
LINKS = f"""link set lo up
link add eth0 type bridge
link set eth0 arp off up
address add {POD_ADDRESS}/24 dev eth0
route add default dev eth0
"""
API_SERVER_ADDRESS = f"address add {SERVICE_HOST}/32 dev eth0\n"

# The kernel completes connections that nobody accepts.
LISTEN = ("import _socket, os; listener = _socket.socket(); "
          f"listener.bind(('{SERVICE_HOST}', {SERVICE_PORT})); listener.listen(4096); "
          "os.set_inheritable(listener.fileno(), True); os.execv('/bin/cat', ['cat'])")


class Network:
    """`policy` is how a NetworkPolicy is enforced: None, "drop" or "reject"."""

    def __init__(self, policy):
        links = LINKS + ("" if policy == "drop" else API_SERVER_ADDRESS)
        holder = ["cat"] if policy else ["/usr/bin/python3", "-IS", "-c", LISTEN]
        self.holder = subprocess.Popen(
            ["unshare", "--map-root-user", "--net", "sh", "-ec",
             'printf %s "$0" | ip -batch -; exec "$@"', links, *holder],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            bufsize=0)
        self.holder.stdin.write(b"\n")
        assert self.holder.stdout.read(1), "the pod's network could not be made"
        self.holder.stdout.close()
        self.entry = ["/usr/bin/nsenter", f"--target={self.holder.pid}", "--user", "--net",
                      "--preserve-credentials", "--"]

    def close(self):
        self.holder.stdin.close()
        self.holder.wait()
