"""An HTTP server on loopback that records its requests."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    data: bytes

    @property
    def text(self):
        return self.data.decode(errors="replace")

    @property
    def body(self):
        return json.loads(self.text)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, data)
        self.server.requests.append(request)
        try:
            self.server.answer(request, self)
        except ConnectionError:
            self.close_connection = True

    do_GET = do_POST = do_PUT = do_PATCH = serve

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, status, document, headers=None):
        data = json.dumps(document).encode()
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        self.begin(status, usual | (headers or {}))
        self.wfile.write(data)

    def send_events(self, events):
        self.begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in [*events, ""]:
            data = event.encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves while it is used as a context manager. Subclasses give `answer`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def answer(self, request, handler):
        handler.send_json(200, {"path": request.path})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
