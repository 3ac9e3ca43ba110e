"""A server for all the repositories in one folder, with Git LFS, and with or without a token."""

import base64
import hashlib
from types import SimpleNamespace
from urllib.parse import urlsplit

from harness.forge import TOKEN, Forge

LFS_TYPE = {"Content-Type": "application/vnd.git-lfs+json"}


def pointer(content):
    oid = hashlib.sha256(content).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"


class GitHost(Forge):
    def __init__(self, folder, token=TOKEN):
        super().__init__("gitea", SimpleNamespace(url=str(folder)))
        self.token = token
        self.objects = {}  # Of Git LFS, by their names.

    def entrust(self, home, origin):
        """Gives the home this host's token, and makes `repo` the address of `origin` here."""
        home.configure(forges={self.host: {"kind": self.kind}})
        home.keep_secrets(GITEA_TOKEN=self.token)
        self.repo = f"{self.url}/{origin.path.name}"

    def add_object(self, content):
        self.objects[hashlib.sha256(content).hexdigest()] = content
        return pointer(content)

    def logins(self):
        sent = [request.headers["Authorization"] for request in self.requests]
        return {base64.b64decode(login.split()[1]).decode().split(":")[1] for login in sent if login}

    def answer(self, request, handler):
        address = urlsplit(request.path)
        login = base64.b64decode(request.headers.get("Authorization", " ").split(" ")[1]).decode()
        if self.token and not login.endswith(f":{self.token}"):
            handler.send_json(401, {"message": "Who are you?"}, {"WWW-Authenticate": 'Basic realm="host"'})
        elif address.path.endswith("/objects/batch"):
            listed = [self.offer(request, wanted) for wanted in request.body["objects"]]
            handler.send_json(200, {"objects": listed}, LFS_TYPE)
        elif address.path.startswith("/content/"):
            self.transfer(request, address.path.removeprefix("/content/"), handler)
        else:
            self.serve_git(request, address.path, handler)

    def offer(self, request, wanted):
        operation, is_here = request.body["operation"], wanted["oid"] in self.objects
        if is_here == (operation == "download"):
            return wanted | {"actions": {operation: {"href": f"{self.url}/content/{wanted['oid']}"}}}
        return wanted if is_here else wanted | {"error": {"code": 404, "message": "Object does not exist"}}

    def transfer(self, request, oid, handler):
        if request.method == "GET":
            handler.begin(200, {"Content-Length": len(self.objects[oid])})
            handler.wfile.write(self.objects[oid])
        elif hashlib.sha256(request.data).hexdigest() == oid:
            self.add_object(request.data)
            handler.send_json(200, {})
        else:
            handler.send_json(422, {"message": "The content does not match its name"})
