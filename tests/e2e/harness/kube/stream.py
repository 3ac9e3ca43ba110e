"""One exec: a command in a container, joined to a WebSocket by the channel protocol."""

import contextlib
import json
import os
import select
import ssl
import subprocess

from harness.kube import websocket
from harness.kube.faults import Harm, Way

V5, V4 = "v5.channel.k8s.io", "v4.channel.k8s.io"
STDIN, STDOUT, STDERR, ERROR, CLOSE = 0, 1, 2, 3, 255
CHUNK = 32 * 1024
BACKLOG = 8 * CHUNK


def exit_status(code):
    if code == 0:
        return {"metadata": {}, "status": "Success"}
    code = code if code > 0 else 128 - code
    return {"metadata": {}, "status": "Failure", "reason": "NonZeroExitCode",
            "message": f"command terminated with non-zero exit code: exit code {code}",
            "details": {"causes": [{"reason": "ExitCode", "message": str(code)}]}}


class Stream:
    """One thread serves both ways, since a TLS connection cannot be shared by two."""

    def __init__(self, container, command, connection, protocol):
        self.container, self.command = container, command
        self.connection, self.protocol = connection, protocol
        self.passed = {Way.DOWN: 0, Way.UP: 0}
        self.fault = self.process = None
        self.reader = websocket.Reader()
        self.outputs = {}
        self.errors = b""
        self.to_command, self.to_client = bytearray(), bytearray()
        self.input_has_ended = self.is_ending = False

    def send(self, channel, data):
        self.to_client += websocket.frame(websocket.BINARY, bytes([channel]) + data)

    def end(self, status=None):
        if status:
            self.send(ERROR, json.dumps(status).encode())
            self.to_client += websocket.frame(websocket.CLOSE, (1000).to_bytes(2, "big"))
        self.is_ending = True

    def carry(self, way, data, deliver):
        fault = self.fault
        at = fault.after - self.passed[way] if fault and fault.way is way else -1
        strikes = 0 <= at < len(data)
        if strikes:
            fault.has_struck = True
            data = data[:at] + (bytes([data[at] ^ 1]) + data[at + 1:] if fault.harm is Harm.CORRUPT else b"")
        self.passed[way] += len(data)
        deliver(data)
        if strikes and fault.harm is not Harm.CORRUPT:
            self.end(exit_status(0) if fault.harm is Harm.SUCCESS else None)

    def read_client(self):
        if not (received := self.connection.recv(CHUNK)):
            raise ConnectionError("the client has gone")
        for opcode, data in self.reader.messages(received):
            if self.is_ending:
                break
            if opcode == websocket.CLOSE:
                self.to_client += websocket.frame(websocket.CLOSE, data[:2])
                self.end()
            elif opcode == websocket.PING:
                self.to_client += websocket.frame(websocket.PONG, data)
            elif opcode == websocket.BINARY and data[:1] == bytes([STDIN]) and self.process.stdin:
                self.carry(Way.DOWN, data[1:], self.to_command.extend)
            elif opcode == websocket.BINARY and data == bytes([CLOSE, STDIN]) and self.protocol == V5:
                self.input_has_ended = True

    def read_command(self, pipe):
        channel = self.outputs[pipe]
        if not (data := pipe.read(CHUNK)):
            del self.outputs[pipe]
        elif channel == STDOUT:
            self.carry(Way.UP, data, lambda data: self.send(STDOUT, data))
        else:
            self.errors += data
            self.send(channel, data)

    def write_command(self):
        stdin = self.process.stdin
        if self.to_command and not stdin.closed:
            try:
                del self.to_command[:stdin.write(self.to_command) or 0]
            except BrokenPipeError:
                stdin.close()
        if stdin and (stdin.closed or (self.input_has_ended and not self.to_command)):
            self.to_command.clear()
            stdin.close()

    def step(self):
        poll = select.poll()
        # The way to a lost node is silent: nothing comes, and nothing says so.
        is_reachable = not self.container.pod.node.is_lost
        reads = len(self.to_command) < BACKLOG
        poll.register(self.connection, select.POLLRDHUP | (select.POLLIN if reads else 0)
                      | (select.POLLOUT if self.to_client else 0))
        for pipe in self.outputs if len(self.to_client) < BACKLOG and is_reachable else []:
            poll.register(pipe, select.POLLIN)
        if self.to_command and is_reachable:
            poll.register(self.process.stdin, select.POLLOUT)
        is_pending = reads and self.connection.pending()
        ready = dict(poll.poll(0 if is_pending else 1000 if self.outputs else 10))
        with contextlib.suppress(ssl.SSLWantReadError, ssl.SSLWantWriteError):
            if is_pending or ready.get(self.connection.fileno(), 0) & ~select.POLLOUT:
                self.read_client()
        if not self.container.pod.node.is_lost:
            self.write_command()
            for pipe in list(self.outputs):
                if pipe.fileno() in ready and not self.is_ending:
                    self.read_command(pipe)
            if not self.outputs and not self.is_ending and self.process.poll() is not None:
                self.end(exit_status(self.process.returncode))
        with contextlib.suppress(ssl.SSLWantReadError, ssl.SSLWantWriteError):
            while self.to_client:
                del self.to_client[:self.connection.send(self.to_client[:CHUNK])]

    def fail(self, refusal):
        self.end(refusal.document)
        self.connection.sendall(self.to_client)

    def serve(self, wanted):
        """`wanted` holds the names of the streams that the client has asked for."""
        self.process = process = self.container.execute(self.command, **{
            name: subprocess.PIPE if name in wanted else subprocess.DEVNULL
            for name in ("stdin", "stdout", "stderr")})
        self.outputs = {pipe: at for at, pipe in [(STDOUT, process.stdout), (STDERR, process.stderr)] if pipe}
        if process.stdin:
            os.set_blocking(process.stdin.fileno(), False)
        self.send(min(self.outputs.values(), default=ERROR), b"")
        self.connection.setblocking(False)
        with contextlib.suppress(OSError):
            while not self.is_ending:
                self.step()
            self.connection.setblocking(True)
            self.connection.sendall(self.to_client)

    def clean_up(self):
        """As on a real node, the command is not killed. It only loses its input and its output."""
        for pipe in filter(None, [self.process.stdin, self.process.stdout, self.process.stderr]):
            pipe.close()
        self.process.wait()
