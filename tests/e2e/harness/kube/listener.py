"""The TLS port of the API server, which can go away and come back."""

import contextlib
import socket
import threading

from harness.kube.api import Api


def bound(port):
    made = socket.socket()
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    made.bind(("127.0.0.1", port))
    return made


class Listener:
    def __init__(self, cluster, context):
        self.cluster, self.context = cluster, context
        self.reservation = bound(0)  # It keeps the port ours while nothing listens.
        self.port = self.reservation.getsockname()[1]
        self.connections = set()
        self.socket = self.thread = None

    def open(self):
        self.socket = bound(self.port)
        self.socket.listen(1024)
        self.thread = threading.Thread(target=self.accept, daemon=True)
        self.thread.start()

    def accept(self):
        with contextlib.suppress(OSError), self.socket:
            while True:
                plain, address = self.socket.accept()
                with contextlib.suppress(OSError):
                    secure = self.context.wrap_socket(plain, server_side=True, do_handshake_on_connect=False)
                    self.connections.add(secure)
                    threading.Thread(target=self.serve, args=(secure, address), daemon=True).start()

    def serve(self, connection, address):
        self.cluster.calls["connect", ""] += 1
        with contextlib.suppress(OSError), connection:
            connection.do_handshake()
            Api(connection, address, self)
        self.connections.discard(connection)

    def close(self):
        if self.thread.is_alive():
            self.socket.shutdown(socket.SHUT_RDWR)
            self.thread.join()
        for connection in self.connections.copy():
            with contextlib.suppress(OSError):
                # The TLS socket's own method would pull its state from under the thread that serves it.
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
