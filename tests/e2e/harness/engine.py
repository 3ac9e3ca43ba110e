"""Just enough of the Docker Engine API to see and clean up a home's containers."""

import functools
import http.client
import json
import os
import shutil
import socket
import subprocess
from urllib.parse import quote


class Connection(http.client.HTTPConnection):
    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(60)
        self.sock.connect((os.environ.get("DOCKER_HOST") or "/var/run/docker.sock").removeprefix("unix://"))


def request(method, path):
    connection = Connection("docker")
    try:
        connection.request(method, path)
        reply = connection.getresponse()
        return reply.status, reply.read()
    finally:
        connection.close()


def answers():
    try:
        return request("GET", "/_ping")[0] == 200
    except OSError:
        return False


def bubblewrap_works():
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(trial, capture_output=True).returncode == 0


@functools.cache
def runtime():
    return "docker" if answers() else "local" if bubblewrap_works() else None


def containers(root):
    """The containers, running or not, of the home in the folder `root`."""
    filters = quote(json.dumps({"label": ["agent-loops.home"]}))
    found = json.loads(request("GET", f"/containers/json?all=1&filters={filters}")[1])
    return [each for each in found
            if any(mount.get("Source", "").startswith(f"{root}/") for mount in each["Mounts"])]


def inspect(container):
    return json.loads(request("GET", f"/containers/{container['Id']}/json")[1])


def remove(container):
    request("DELETE", f"/containers/{container['Id']}?force=1&v=1")
    for mount in container["Mounts"]:
        if mount["Type"] == "volume":
            request("DELETE", f"/volumes/{mount['Name']}")


def has_volume(name):
    return request("GET", f"/volumes/{name}")[0] == 200


def remove_image(name):
    """Also removes the images that were built onto it."""
    status, body = request("GET", f"/images/{name}/json")
    if status == 200:
        own = json.loads(body)["Id"]
        for image in json.loads(request("GET", "/images/json")[1]):
            history = json.loads(request("GET", f"/images/{image['Id']}/history")[1])
            if own in [step["Id"] for step in history]:
                request("DELETE", f"/images/{image['Id']}?force=1")
