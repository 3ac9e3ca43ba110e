"""A small forge: one repository over HTTP behind a token, and the API of GitHub, GitLab or Gitea for it."""

import base64
import hashlib
import json
import math
import os
import subprocess
import time
from urllib.parse import parse_qsl, unquote, urlsplit

from harness.forge_api import Answer, Call
from harness.forge_project import Project
from harness.gitea import Gitea
from harness.github import GitHub
from harness.gitlab import GitLab
from harness.origin import GIT_ENVIRONMENT
from harness.server import Server

TOKEN = "forge-token-93d1e6b4a7"
TOKENS = {"bot": TOKEN, "owner": "forge-token-5c08f2d9e1", "stranger": "forge-token-7be4410ac3"}
APIS = {"github": GitHub, "gitlab": GitLab, "gitea": Gitea}
PULLS = {
    "github": "/api/v3/repos/team/shelf/pulls",
    "gitlab": "/api/v4/projects/team%2Fshelf/merge_requests",
    "gitea": "/api/v1/repos/team/shelf/pulls",
}


def user_of(request):
    scheme, _, proof = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        proof = base64.b64decode(proof).decode()
    offered = [*proof.split(":"), request.headers.get("PRIVATE-TOKEN")]
    return next((user for user, token in TOKENS.items() if token in offered), None)


class Forge(Server, Project):
    def __init__(self, kind, origin, has_drafts=True):
        Server.__init__(self)
        Project.__init__(self, origin, numbers_apart=kind == "gitlab")
        self.kind = kind
        self.api = APIS[kind](self)
        self.repo = f"{self.url}/team/shelf.git"
        self.has_drafts = has_drafts  # Some of GitHub's plans have none.
        self.may_use_statuses = True  # A token can lack that right.
        self.log_host = None  # The server on which GitHub keeps logs.
        self.is_down = False
        self.limit_lasts = 0  # In seconds, from the next call.
        self.limit_ends = 0
        self.served = []  # Of (method, path, status), for the API.
        self.complaints = []  # What a client that keeps to the documentation would not have sent.

    def described(self, index):
        return self.api.pull(index)

    def answer(self, request, handler):
        address = urlsplit(request.path)
        user = user_of(request)
        if not user:
            handler.send_json(401, {"message": "Who are you?"}, {"WWW-Authenticate": 'Basic realm="forge"'})
        elif address.path.startswith("/api/"):
            self.serve_api(request, user, handler)
        elif address.path.startswith(("/team/shelf.git/", f"/{self.name}.git/")):
            self.serve_git(request, address.path.partition(".git")[2], handler)
        else:
            handler.send_json(404, {"message": "Not found"})

    def serve_git(self, request, path, handler):
        reply = subprocess.run(["git", "http-backend"], input=request.data, capture_output=True, env={
            **GIT_ENVIRONMENT, "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": self.origin.url,
            "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "loops", "REQUEST_METHOD": request.method,
            "PATH_INFO": unquote(path), "QUERY_STRING": urlsplit(request.path).query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", "")}).stdout
        head, _, body = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        handler.begin(int(headers.pop("Status", "200")[:3]), headers | {"Content-Length": len(body)})
        handler.wfile.write(body)

    def serve_api(self, request, user, handler):
        with self.lock:
            answer = self.api_answer(request, user)
            is_text = isinstance(answer.document, bytes)
            data = answer.document if is_text else json.dumps(answer.document).encode()
            status = answer.status
            headers = answer.headers | {"Content-Type": "text/plain" if is_text else "application/json",
                                        "Content-Length": len(data)}
            if (request.method, status) == ("GET", 200) and self.kind != "gitea":
                tag = headers["ETag"] = f'W/"{hashlib.sha256(data).hexdigest()}"'
                if request.headers.get("If-None-Match") == tag:
                    # GitHub does not promise a link in a 304.
                    links = answer.headers if self.kind == "gitlab" else {}
                    status, data, headers = 304, b"", links | {"ETag": tag}
            self.served.append((request.method, request.path, status))
        handler.begin(status, headers)
        handler.wfile.write(data)

    def api_answer(self, request, user):
        if self.is_down:
            return Answer(502, b"<html><h1>502 Bad Gateway</h1></html>")
        if self.limit_lasts:
            self.limit_ends, self.limit_lasts = time.time() + self.limit_lasts, 0
        if time.time() < self.limit_ends:
            return self.api.rate_limit(math.ceil(self.limit_ends), math.ceil(self.limit_ends - time.time()))
        address = urlsplit(request.path)
        call = Call(user, request.method, self.url + address.path, dict(parse_qsl(address.query)),
                    request.body if request.data else {})
        try:
            answer = self.api.dispatch(call, self.api.located(request, address.path))
        except Answer as refusal:
            answer = refusal
        answer = answer if isinstance(answer, Answer) else Answer(200, answer)
        if answer.status in (400, 405, 409, 422):
            self.complaints.append(f"{request.method} {request.path}: {answer.document}")
        return answer
