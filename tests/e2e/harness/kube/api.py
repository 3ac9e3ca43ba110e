"""The HTTP API for pods: who may ask, and what is answered."""

import contextlib
import json
import re
import socket
from urllib.parse import parse_qs, unquote, urlsplit

from harness.kube import admission, credentials, schema, websocket
from harness.kube.status import Refusal
from harness.kube.stream import Stream
from harness.server import Handler

ROUTE = re.compile(r"/api/v1/namespaces/([^/]+)/pods(?:/([^/]+)(/exec|/log)?)?")
VERBS = {("GET", False): "list", ("POST", False): "create", ("GET", True): "get", ("DELETE", True): "delete"}


def selects(selector, labels):
    for term in filter(None, selector.split(",")):
        key, operator, value = re.fullmatch(r"([^=!]*)(!=|==|=|)(.*)", term).groups()
        if not re.fullmatch(admission.KEY, key) or not re.fullmatch(admission.VALUE, value):
            raise Refusal(400, f"unable to parse requirement: {term}")
        if not ((labels.get(key) == value) == (operator != "!=") if operator else key in labels):
            return False
    return True


class Api(Handler):
    disable_nagle_algorithm = True

    def serve(self):
        self.cluster = self.server.cluster
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        self.query = parse_qs(url.query, keep_blank_values=True)
        try:
            self.route(self.user(), unquote(url.path))
        except Refusal as refusal:
            self.cluster.refusals.append(refusal)
            self.send_json(refusal.code, refusal.document)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def parameter(self, name, default=""):
        return self.query.get(name, [default])[0]

    def number(self, name):
        if not re.fullmatch(r"\d*", text := self.parameter(name)):
            raise Refusal(400, f'{name}: strconv.ParseInt: parsing "{text}": invalid syntax')
        return int(text) if text else None

    def user(self):
        if self.connection.getpeercert():
            return credentials.CLIENT
        if self.headers.get("Authorization") != f"Bearer {self.cluster.token}":
            raise Refusal(401, "Unauthorized")
        return f"system:serviceaccount:{self.cluster.namespace}:agent-loops"

    def authorize(self, user, verb, resource, namespace):
        if namespace != self.cluster.namespace or (verb, resource) not in self.cluster.rights:
            raise Refusal(403, f'pods is forbidden: User "{user}" cannot {verb} resource "{resource}" in API '
                               f'group "" in the namespace "{namespace}"', kind="pods")

    def route(self, user, path):
        if not (found := ROUTE.fullmatch(path)):
            raise Refusal(404, "the server could not find the requested resource")
        namespace, name, part = found.groups("")
        verb = VERBS.get((self.command, bool(name)), self.command.lower())
        verb = "watch" if self.parameter("watch") else verb
        self.authorize(user, verb, f"pods{part}", namespace)
        if part == "/exec":
            # Since Kubernetes 1.35, an exec over WebSocket takes both verbs.
            self.authorize(user, "create", "pods/exec", namespace)
        self.cluster.calls[verb, f"pods{part}"] += 1
        self.cluster.before(verb, f"pods{part}")
        if not name:
            return self.create() if verb == "create" else self.list()
        if not (pod := self.cluster.pods.get(name)):
            raise Refusal(404, f'pods "{name}" not found', name=name, kind="pods")
        if part:
            return self.execute(pod) if part == "/exec" else self.log(pod)
        if verb == "delete":
            pod.delete(json.loads(self.body or "{}").get("gracePeriodSeconds",
                                                         self.number("gracePeriodSeconds")))
        self.send_json(200, pod.document())

    def list(self):
        selector = self.parameter("labelSelector")
        selects(selector, {})
        pods = [pod for _, pod in sorted(self.cluster.pods.copy().items())
                if selects(selector, pod.metadata.get("labels", {}))]
        page = pods[:self.number("limit") or None]
        self.send_json(200, {"kind": "PodList", "apiVersion": "v1", "items": [pod.document() for pod in page],
                             "metadata": {"continue": "more"} if len(page) < len(pods) else {}})

    def create(self):
        if self.headers.get_content_type() != "application/json":
            raise Refusal(415, "the body of the request was in an unknown format")
        try:
            document = schema.decoded(json.loads(self.body))
        except ValueError as error:
            raise Refusal(400, f"couldn't get version/kind; json parse error: {error}") from error
        admission.admit(document, self.cluster.security_level)
        if document["metadata"].get("namespace", self.cluster.namespace) != self.cluster.namespace:
            raise Refusal(400, "the namespace of the provided object does not match the namespace sent")
        self.send_json(201, self.cluster.create(document))

    def container_of(self, pod):
        name = self.parameter("container", pod.main[0].name if len(pod.main) == 1 else "")
        if name not in pod.containers:
            raise Refusal(400, f"container {name} is not valid for pod {pod.name}")
        if not pod.node:
            raise Refusal(400, f"pod {pod.name} does not have a host assigned")
        return pod.containers[name]

    def log(self, pod):
        container = self.container_of(pod)
        if pod.node.is_lost:
            raise unreachable(pod.node)
        if waiting := container.state.get("waiting"):
            raise Refusal(400, f'container "{container.name}" in pod "{pod.name}" is waiting to start: '
                               + waiting["reason"])
        lines = container.log.read_bytes().splitlines(keepends=True)
        tail = self.number("tailLines")
        text = b"".join(lines if tail is None else lines[max(0, len(lines) - tail):])
        text = text[:self.number("limitBytes")]
        self.begin(200, {"Content-Type": "text/plain", "Content-Length": len(text)})
        self.wfile.write(text)

    def execute(self, pod):
        container = self.container_of(pod)
        wanted = {name for name in ("stdin", "stdout", "stderr") if self.parameter(name) in ("true", "1")}
        if self.headers.get("Upgrade", "").lower() != "websocket" or "Sec-WebSocket-Key" not in self.headers:
            raise Refusal(400, "Upgrade request required")
        if not wanted or "command" not in self.query or self.parameter("tty") in ("true", "1"):
            raise Refusal(400, "you must specify a command, at least 1 of stdin, stdout, stderr, and no tty")
        offered = re.split(r",\s*", ",".join(self.headers.get_all("Sec-WebSocket-Protocol", [])))
        if not (protocol := next((each for each in offered if each in self.cluster.protocols), None)):
            raise Refusal(400, f"requested protocol(s) are not supported: {offered}")
        refusal = unreachable(pod.node) if pod.node.is_lost else None
        if not refusal and "running" not in container.state:
            refusal = Refusal(500, f'unable to upgrade connection: container not found ("{container.name}")')
        # Version 4 is passed through to the kubelet. For version 5 the API server upgrades before it asks.
        if refusal and protocol.startswith("v4"):
            raise refusal
        self.begin(101, {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Protocol": protocol,
                         "Sec-WebSocket-Accept": websocket.accept_key(self.headers["Sec-WebSocket-Key"])})
        self.close_connection = True
        stream = Stream(container, self.query["command"], self.connection, protocol)
        if refusal:
            return stream.fail(refusal)
        stream.fault = self.cluster.fault_for(stream)
        self.cluster.streams.append(stream)
        stream.serve(wanted)
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self.connection, socket.SHUT_WR)
        stream.clean_up()


def unreachable(node):
    return Refusal(500, f"error dialing backend: dial tcp {node.address}:10250: connect: no route to host")
