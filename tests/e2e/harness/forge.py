"""A small forge: one repository over HTTP behind a token, and its pull requests."""

import base64
import os
import re
import subprocess
from urllib.parse import parse_qs, unquote, urlsplit

from harness.origin import GIT_ENVIRONMENT
from harness.server import Server

TOKEN = "forge-token-93d1e6b4a7"
PULLS = {
    "github": "/api/v3/repos/team/shelf/pulls",
    "gitlab": "/api/v4/projects/team%2Fshelf/merge_requests",
    "gitea": "/api/v1/repos/team/shelf/pulls",
}
DRAFT_PREFIXES = {"gitlab": ("draft:", "[draft]", "(draft)"), "gitea": ("wip:", "[wip]")}
MUTATION = re.compile(r"mutation\(\$id: ID!\) \{ (convertPullRequestToDraft|markPullRequestReadyForReview)"
                      r"\(input: \{pullRequestId: \$id\}\) \{ clientMutationId \} \}")


class Forge(Server):
    def __init__(self, kind, origin, has_drafts=True):
        super().__init__()
        self.kind = kind
        self.origin = origin
        self.repo = f"{self.url}/team/shelf.git"
        self.has_drafts = has_drafts  # Some of GitHub's plans have none.
        self.pulls = []  # Each as the client last described it.
        self.closed = set()  # Indexes into `pulls`.

    def answer(self, request, handler):
        address = urlsplit(request.path)
        scheme, _, proof = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "basic":
            proof = base64.b64decode(proof).decode()
        if TOKEN not in [*proof.split(":"), request.headers.get("PRIVATE-TOKEN")]:
            handler.send_json(401, {"message": "Who are you?"}, {"WWW-Authenticate": 'Basic realm="forge"'})
        elif address.path.startswith("/team/shelf.git/"):
            self.serve_git(request, address, handler)
        elif address.path.startswith(PULLS[self.kind]):
            handler.send_json(*self.serve_pulls(request, address))
        elif (self.kind, request.method, address.path) == ("github", "POST", "/api/graphql"):
            handler.send_json(200, self.mutate(request.body))
        else:
            handler.send_json(404, {"message": "Not found"})

    def serve_git(self, request, address, handler):
        reply = subprocess.run(["git", "http-backend"], input=request.data, capture_output=True, env={
            **GIT_ENVIRONMENT, "PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": self.origin.url,
            "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "loops", "REQUEST_METHOD": request.method,
            "PATH_INFO": unquote(address.path.removeprefix("/team/shelf.git")), "QUERY_STRING": address.query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", "")}).stdout
        head, _, body = reply.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        handler.begin(int(headers.pop("Status", "200")[:3]), headers | {"Content-Length": len(body)})
        handler.wfile.write(body)

    def serve_pulls(self, request, address):
        if request.method == "GET":
            later_page = parse_qs(address.query).get("page", ["1"]) != ["1"]
            listed = [self.described(index) for index in range(len(self.pulls)) if index not in self.closed]
            return 200, [] if later_page else listed
        if len(request.body.get("title", "")) > 255:
            return 422, {"message": "The title is too long"}
        if request.method == "POST":
            if self.kind == "github" and request.body.get("draft") and not self.has_drafts:
                refusal = {"message": "Draft pull requests are not supported in this repository."}
                return 422, {"message": "Validation Failed", "errors": [refusal]}
            self.pulls.append(request.body)
            return 201, self.described(len(self.pulls) - 1)
        index = int(address.path.rsplit("/", 1)[1]) - 1
        # No forge takes `draft` in an update.
        self.pulls[index] |= {key: value for key, value in request.body.items() if key != "draft"}
        return 200, self.described(index)

    def mutate(self, body):
        """GraphQL refuses in the body of a reply whose status is 200."""
        mutation = MUTATION.fullmatch(body["query"])
        pull = {f"PR_{index}": pull for index, pull in enumerate(self.pulls)}.get(body["variables"]["id"])
        if not mutation or not pull:
            return {"errors": [{"type": "NOT_FOUND", "message": "No such mutation or node"}]}
        to_draft = mutation[1] == "convertPullRequestToDraft"
        if to_draft and not self.has_drafts:
            return {"errors": [{"type": "FORBIDDEN", "message": "No permission to convert it to a draft"}]}
        pull["draft"] = to_draft
        return {"data": {mutation[1]: {"clientMutationId": None}}}

    def described(self, index):
        pull, url = self.pulls[index], f"{self.url}/team/shelf/pulls/{index + 1}"
        if self.kind == "github":
            pull = {"draft": False, "node_id": f"PR_{index}"} | pull
        else:
            pull = pull | {"draft": pull["title"].lower().startswith(DRAFT_PREFIXES[self.kind])}
        if self.kind == "gitlab":
            return pull | {"iid": index + 1, "web_url": url, "state": "opened",
                           "source_project_id": 1, "target_project_id": 1}
        ends = {end: {"ref": pull[end], "repo_id": 1, "repo": {"full_name": "team/shelf"}}
                for end in ("head", "base")}
        return pull | ends | {"number": index + 1, "html_url": url, "state": "open"}
