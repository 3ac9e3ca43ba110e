"""A client of a home's HTTP API."""

import http.client
import json
import re


class Api:
    """Starts the home's daemon on a free port."""

    def __init__(self, home):
        home.configure(web={"listen": "127.0.0.1:0"})
        home.start()
        log = home.daemon_log.read_text()
        self.port = int(re.findall(r"dashboard is at http://127.0.0.1:(\d+)/", log)[-1])
        self.token = home.secrets.get("LOOPS_TOKEN") or (home.root / "state/token").read_text().strip()

    def open(self, method, path, body=None, **headers):
        """A header that is None is left out. A dict or list is sent as JSON."""
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, json.dumps(body) if isinstance(body, (dict, list)) else body,
                           {name.replace("_", "-"): text for name, text in headers.items() if text})
        return connection.getresponse()

    def call(self, method, path, body=None, status=200, **headers):
        with self.open(method, path, body, **headers) as response:
            text = response.read().decode()
        assert response.status == status, f"{method} {path}: {response.status} {text}"
        return json.loads(text) if response.getheader("Content-Type") == "application/json" else text

    def get(self, path, status=200, **headers):
        return self.call("GET", path, None, status, **headers)

    def post(self, path, body=None, status=200, **headers):
        return self.call("POST", path, body, status, **headers)

    def put(self, path, text, status=200, **keys):
        return self.call("PUT", path, {"text": text} | keys, status)
